// out[x] = (f[0] * in[x] + f[1] * in[x + 1] + ... + 32) >> 6;
//
// One instruction multiplies two pairs of narrow lanes and adds the products.
// So the weighted terms of a sum stay narrow, and become one node.
//
// Weights that are known only at run time may have to be small for that. The
// shift that follows tells what they add up to, and so whether to bet on it.
#include "compat/Containers.h"
#include "plan/FixedPoint.h"
#include "plan/Premises.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/LinearForm.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {
namespace {

using Term = LinearForm::Term;

class DotFinder {
public:
  DotFinder(const Analyses &A, Plan &P, unsigned Bits)
      : A(A), P(P), Range(P), Users(P.users()), Bits(Bits),
        Ty(IntegerType::get(A.F.getContext(), Bits)), Narrow(P, Range, Ty) {}

  bool run();

private:
  /// The bits that are shifted out of \p Sum; nothing if that is not fixed.
  std::optional<uint64_t> shiftAfter(NodeId Sum) const;
  bool hasSmallGain(ArrayRef<Term> Terms, NodeId Root);
  SmallVector<Term> takeBytes(LinearForm &Form, NodeId Root);
  SmallVector<Term> takeWords(LinearForm &Form, NodeId Root);
  bool rewrite(NodeId Root, LinearForm &Form);

  const Analyses &A;
  Plan &P;
  Ranges Range;
  SmallVector<SmallVector<NodeId, 2>, 0> Users;
  unsigned Bits;
  IntegerType *Ty;
  Narrower Narrow;
};

} // namespace

std::optional<uint64_t> DotFinder::shiftAfter(NodeId Sum) const {
  if (Users[Sum].size() != 1)
    return std::nullopt;
  const Node &Next = P[Users[Sum][0]];
  if (!Next.is(Instruction::AShr) && !Next.is(Instruction::LShr))
    return P.bytesOf(Users[Sum][0]) <= 2 ? std::optional(0) : std::nullopt;
  const APInt *Amount = P.constantOf(Next.Operands[1]);
  return Amount ? Amount->tryZExtValue() : std::nullopt;
}

bool DotFinder::hasSmallGain(ArrayRef<Term> Terms, NodeId Root) {
  // Weights that add up to 64 leave room for negative ones.
  constexpr uint64_t LongestShift = 6;
  int64_t Least = 0, Most = 0;
  SmallVector<const SCEV *> Sizes;
  for (Term Some : Terms) {
    ConstantRange Size = Range.of(Some.Weight).signExtend(64).abs();
    Least += Size.getSignedMin().getSExtValue();
    Most += Size.getSignedMax().getSExtValue();
    if (const SCEV *Weight = expressionOf(A, P, Some.Weight))
      Sizes.push_back(A.SE.getAbsExpr(
          A.SE.getSignExtendExpr(Weight, Type::getInt64Ty(Ty->getContext())),
          /*IsNSW=*/false));
  }
  if (Most <= MostByteGain)
    return true;
  if (Least > MostByteGain || Sizes.size() < Terms.size() ||
      shiftAfter(Root).value_or(UINT64_MAX) > LongestShift)
    return false;
  presume(A, P, A.SE.getAddExpr(Sizes), 0, MostByteGain);
  return true;
}

SmallVector<Term> DotFinder::takeBytes(LinearForm &Form, NodeId Root) {
  SmallVector<Term> Taken;
  erase_if(Form.Terms, [&](Term Some) {
    std::optional<NodeId> Byte = Range.fitsUnsigned(Some.Value, Bits)
                                     ? Narrow.narrow(Some.Value, Bits)
                                     : std::nullopt;
    if (Byte && P[Some.Weight].Uniform)
      Taken.push_back({*Byte, Some.Weight});
    return Byte && P[Some.Weight].Uniform;
  });
  // Plain sums and differences need no products.
  auto Multiplies = [&](Term Some) {
    return !Range.of(Some.Weight).abs().getUnsignedMax().ule(2);
  };
  if (Taken.size() < 2 || none_of(Taken, Multiplies) ||
      !hasSmallGain(Taken, Root))
    return {};
  for (Term &Some : Taken)
    Some.Weight = Narrow.narrow(Some.Weight, Bits).value();
  return Taken;
}

SmallVector<Term> DotFinder::takeWords(LinearForm &Form, NodeId Root) {
  constexpr uint64_t LongestShift = 14;
  bool MayBet = shiftAfter(Root).value_or(0) <= LongestShift;
  SmallVector<Term> Taken;
  SmallVector<const SCEV *> Bets;
  erase_if(Form.Terms, [&](Term Some) {
    bool IsFixed = P[Some.Weight].Uniform,
         IsSigned = Range.fitsSigned(Some.Value, Bits),
         Fits = Range.fitsSigned(Some.Weight, Bits);
    const SCEV *Bet = MayBet && !Fits && !P.constantOf(Some.Weight)
                          ? expressionOf(A, P, Some.Weight)
                          : nullptr;
    if (!(IsSigned || (IsFixed && Range.fitsUnsigned(Some.Value, Bits))) ||
        !(Fits || Bet))
      return false;
    std::optional<NodeId> Word = Narrow.narrow(Some.Value, Bits),
                          Weight = Narrow.narrow(Some.Weight, Bits);
    if (!Word || !Weight)
      return false;
    if (!IsSigned) { // An unsigned word is a signed one plus 32768.
      Word =
          P.compute({Instruction::Xor}, Ty, {*Word, P.constant(Ty, INT16_MIN)});
      NodeId Bias = P.constant(P[Root].Ty, -int64_t{INT16_MIN});
      Form.Offset = sumOf(P, Form.Offset, productOf(P, Some.Weight, Bias));
    }
    if (Bet)
      Bets.push_back(Bet);
    Taken.push_back({*Word, *Weight});
    return true;
  });
  for (const SCEV *Bet : Taken.size() < 2 ? ArrayRef<const SCEV *>() : Bets)
    presume(A, P, Bet, INT16_MIN, INT16_MAX);
  return Taken;
}

/// Puts neighbours in memory next to each other.
static void sortByAddress(const Analyses &A, const Plan &P,
                          SmallVectorImpl<Term> &Terms) {
  SmallVector<NodeId> Loads;
  for (Term Some : Terms)
    if (std::optional<NodeId> Load = loadBehind(P, Some.Value))
      Loads.push_back(*Load);
  SmallVector<NodeId> Order;
  for (const Stream &S : streamsOf(A, P, Loads))
    for (const StreamAccess &Access : S.Accesses)
      Order.push_back(Access.Id);
  std::ranges::stable_sort(Terms, {}, [&](Term Some) {
    return find(Order, loadBehind(P, Some.Value).value_or(NoNode));
  });
}

bool DotFinder::rewrite(NodeId Root, LinearForm &Form) {
  // A sum that is carried has ways of its own to stay narrow.
  if (any_of(Form.Terms, [&](Term Some) { return P.carryOf(Some.Value); }) &&
      any_of(P.allCarries(), [&](const Carry *C) { return C->Next == Root; }))
    return false;
  SmallVector<Term> Taken =
      Bits == 8 ? takeBytes(Form, Root) : takeWords(Form, Root);
  if (Taken.size() < 2)
    return false;
  sortByAddress(A, P, Taken);
  SmallVector<NodeId> Operands;
  for (auto [Value, Weight] : Taken)
    Operands.append({Value, Weight});
  NodeId Dot =
      P.compute({DotProduct}, Ty->getExtendedType(), Operands, P[Root].Source);
  if (P[Dot].Ty != P[Root].Ty)
    Dot = P.compute({Instruction::SExt}, P[Root].Ty, Dot);
  P.replace(Root, Form.addTo(P, Dot));
  return true;
}

bool DotFinder::run() {
  bool Changed = false;
  DenseSet<NodeId> Absorbed;
  SmallVector<NodeId> Live = P.liveNodes();
  for (NodeId Id : reverse(Live)) {
    const Node &N = P[Id];
    if (!(N.is(Instruction::Add) || N.is(Instruction::Sub)) || N.Uniform ||
        N.Serial || Absorbed.contains(Id) ||
        !(N.Ty->isIntegerTy(32) || N.Ty->isIntegerTy(2 * Bits)))
      continue;
    LinearForm Form = LinearForm::of(P, Id, Users);
    insertAll(Absorbed, Form.Absorbed);
    Changed |= rewrite(Id, Form);
  }
  return Changed;
}

std::optional<Plan> findDotProducts(const Analyses &A, Plan P, bool MayNarrow) {
  if (P.Strip || !P.WaitsFor.empty() || !loadsNarrowIntegers(P))
    return std::nullopt;
  restoreSigns(P);
  reloadWindows(A, P);
  loadFixedValuesOnce(P);
  bool HasDots = DotFinder(A, P, 8).run();
  if (std::optional<Plan> Narrow = MayNarrow ? narrowLanes(P) : std::nullopt)
    P = std::move(*Narrow);
  HasDots |= DotFinder(A, P, 16).run();
  if (!HasDots)
    return std::nullopt;
  P.addWord("dot");
  return P;
}

} // namespace lanewise
