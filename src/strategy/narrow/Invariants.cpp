// if (in[i] > threshold) ...        out[i] = clamp(in[i] + brightness);
//
// An int that meets pixels or samples could have any value, which would keep
// them all in 32 bits. But it is nearly always as small as they are. The code
// around the loop may show that; if not, the plan tests it once.
#include "compat/Containers.h"
#include "plan/Premises.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

static ConstantRange rangeOfType(unsigned Bits, bool Signed, unsigned Width) {
  ConstantRange All = ConstantRange::getFull(Bits);
  return Signed ? All.signExtend(Width) : All.zeroExtend(Width);
}

/// The first of the narrow types' ranges that holds \p Values.
static std::optional<ConstantRange> typeHolding(const ConstantRange &Values) {
  for (auto [Bits, Signed] :
       {std::pair{8, false}, {8, true}, {16, true}, {16, false}})
    if (ConstantRange All = rangeOfType(Bits, Signed, Values.getBitWidth());
        All.contains(Values))
      return All;
  return std::nullopt;
}

/// The most that can be added to \p Values within a word.
static std::optional<ConstantRange> roomBeside(const ConstantRange &Values) {
  for (unsigned Bits : {12, 8})
    if (ConstantRange Room = rangeOfType(Bits, true, Values.getBitWidth());
        Values.add(Room).getMinSignedBits() <= 16)
      return Room;
  return std::nullopt;
}

/// Whether the product \p Id is scaled as if its weight might not fit a byte.
static bool isScaledFar(const Plan &P, NodeId Id,
                        ArrayRef<SmallVector<NodeId, 2>> Users) {
  constexpr uint64_t LongestShift = 6;
  while (Users[Id].size() == 1 && P[Users[Id][0]].is(Instruction::Add))
    Id = Users[Id][0];
  if (Users[Id].size() != 1)
    return true;
  const Node &Next = P[Users[Id][0]];
  if (!Next.is(Instruction::AShr) && !Next.is(Instruction::LShr))
    return true;
  const APInt *Amount = P.constantOf(Next.Operands[1]);
  return Amount && Amount->ugt(LongestShift);
}

/// The range that an invariant is likely to have, if node \p Id combines it
/// with
/// \p Values.
static std::optional<ConstantRange>
likelyRange(const Plan &P, NodeId Id, const ConstantRange &Values,
            ArrayRef<SmallVector<NodeId, 2>> Users) {
  const Node &N = P[Id];
  if (N.is(Instruction::Add) || N.is(Instruction::Sub))
    return roomBeside(Values);
  if (!N.is(Instruction::Mul))
    return typeHolding(Values);
  if (Values.getMinSignedBits() > 16)
    return std::nullopt;
  bool IsByte = Values.getActiveBits() <= 8 && !isScaledFar(P, Id, Users);
  return rangeOfType(IsByte ? 8 : 16, true, Values.getBitWidth());
}

/// The wide invariant that \p N combines with a value that varies, or NoNode.
static NodeId invariantOf(const Plan &P, const Node &N) {
  bool Combines =
      N.is(Instruction::Add) || N.is(Instruction::Sub) ||
      N.is(Instruction::Mul) || N.is(Instruction::ICmp) ||
      is_contained({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin,
                    Intrinsic::umax, Intrinsic::usub_sat},
                   N.What.Intrinsic);
  if (!Combines || N.Kind != Op::Compute || N.Uniform || N.Serial)
    return NoNode;
  for (NodeId Id : N.Operands)
    if (P[Id].Uniform && !P.constantOf(Id) &&
        (P[Id].Ty->isIntegerTy(32) || P[Id].Ty->isIntegerTy(64)))
      return Id;
  return NoNode;
}

/// What assumptions and the tests in front of the loop say of \p N.
static ConstantRange rangeOnEntry(const Analyses &A, const Plan &P,
                                  const Node &N) {
  if (N.Kind != Op::Input || !P.Where->TheLoop)
    return ConstantRange::getFull(N.Ty->getIntegerBitWidth());
  const SCEV *Guarded =
      A.SE.applyLoopGuards(A.SE.getSCEV(N.Source), P.Where->TheLoop);
  return A.SE.getSignedRange(Guarded).intersectWith(
      A.SE.getUnsignedRange(Guarded), ConstantRange::Signed);
}

/// Gives the invariant of node \p Id a small range. Returns whether it is new.
static bool bound(const Analyses &A, Plan &P, NodeId Id,
                  ArrayRef<SmallVector<NodeId, 2>> Users) {
  NodeId Fixed = invariantOf(P, P[Id]);
  Ranges Range(P);
  ConstantRange Values = Range.of(P[Id].Operands[P[Id].Operands[0] == Fixed]),
                Before = Range.of(Fixed);
  const SCEV *Expression = expressionOf(A, P, Fixed);
  // The first use of an invariant decides.
  if (!Expression || !typeHolding(Values) ||
      std::holds_alternative<ConstantRange>(P[Fixed].Own))
    return false;
  ConstantRange Known =
      Before.intersectWith(rangeOnEntry(A, P, P[Fixed]), ConstantRange::Signed);
  if (std::optional<ConstantRange> Likely = likelyRange(P, Id, Values, Users);
      Likely && !typeHolding(Known)) {
    presume(A, P, Expression, Likely->getSignedMin().getSExtValue(),
            Likely->getSignedMax().getSExtValue());
    Known = Known.intersectWith(*Likely, ConstantRange::Signed);
  }
  if (Known == Before || Known.isEmptySet())
    return false;
  P[Fixed].Own = Known;
  return true;
}

std::optional<Plan> narrowWithInvariants(const Analyses &A, const Plan &Wide) {
  constexpr unsigned MostPremises = 4;
  constexpr double WorthATest = 0.8;
  SmallVector<NodeId> Uses = filter_to_vector(Wide.liveNodes(), [&](NodeId Id) {
    return invariantOf(Wide, Wide[Id]) != NoNode;
  });
  if (Uses.empty() || !loadsNarrowIntegers(Wide))
    return std::nullopt;
  Plan P = Wide;
  auto Users = P.users();
  if (count_if(Uses, [&](NodeId Id) { return bound(A, P, Id, Users); }) == 0)
    return std::nullopt;
  size_t Premises = P.Conditions.size() - Wide.Conditions.size();
  std::optional<Plan> Narrow = narrowLanes(std::move(P));
  if (!Narrow || Premises > MostPremises ||
      integerWork(*Narrow) > WorthATest * integerWork(Wide))
    return std::nullopt;
  if (Premises)
    Narrow->addWord("presume");
  return Narrow;
}

} // namespace lanewise
