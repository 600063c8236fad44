// if (valid[i >> 3] >> (i & 7) & 1) total += values[i];
//
// The bits of a few bytes are the mask of a whole vector. However the test is
// spelled, trying it at each position shows which bit it looks at.
#include "compat/Containers.h"
#include "plan/Evaluate.h"
#include "strategy/Strategies.h"
#include "strategy/memory/SlowIndex.h"

using namespace llvm;

namespace lanewise {
namespace {

/// For each bit of a value, the bit of the load that it is, or one of these.
constexpr int Zero = -1, Unknown = -2;
using Provenance = SmallVector<int, 64>;

class BitFinder {
public:
  BitFinder(const Analyses &A, const Plan &P, NodeId Load, Affine Position)
      : A(A), P(P), Load(Load), Position(Position),
        Bits(P[Load].Ty->getIntegerBitWidth()) {}

  /// If \p Id is the iteration's bit in one order or the other, which.
  std::optional<BitOrder> orderOf(NodeId Id, bool IsTest) const;

private:
  bool followPosition(NodeId Id, unsigned Place, Evaluator &At,
                      unsigned Depth) const;
  std::optional<APInt> periodicValue(NodeId Id, unsigned Place) const;
  Provenance trace(NodeId Id, unsigned Place, unsigned Depth = 0) const;

  const Analyses &A;
  const Plan &P;
  NodeId Load;
  Affine Position;
  unsigned Bits;
};

} // namespace

constexpr unsigned Deepest = 8;

/// Tells \p At each "counter & mask" under \p Id, where Position has the low
/// bits \p Place. False if one does not follow from those.
bool BitFinder::followPosition(NodeId Id, unsigned Place, Evaluator &At,
                               unsigned Depth) const {
  const Node &N = P[Id];
  if (N.Kind != Op::Compute || Depth > Deepest)
    return P.constantOf(Id);
  const Node &Counter = P[N.Operands[0]];
  const APInt *Mask =
      N.is(Instruction::And) ? P.constantOf(N.Operands[1]) : nullptr;
  if (!Mask || Counter.Kind != Op::Induction)
    return all_of(N.Operands, [&](NodeId In) {
      return followPosition(In, Place, At, Depth + 1);
    });
  ScalarEvolution &SE = A.SE;
  int64_t Ratio = smallConstant(Counter.Form.Step).value_or(0) *
                  smallConstant(Position.Step).value();
  Type *Low = IntegerType::get(N.Ty->getContext(), Log2_32(Bits));
  if (Mask->uge(Bits) || std::abs(Ratio) != 1)
    return false;
  const SCEV *Start = SE.getTruncateExpr(Position.Start, Low);
  std::optional<int64_t> Offset = smallConstant(
      SE.getMinusSCEV(SE.getTruncateExpr(Counter.Form.Start, Low),
                      Ratio > 0 ? Start : SE.getNegativeSCEV(Start)));
  if (Offset)
    At.set(Id, ConstantInt::get(N.Ty, (*Offset + (Ratio * Place)) &
                                          Mask->getZExtValue()));
  return Offset.has_value();
}

std::optional<APInt> BitFinder::periodicValue(NodeId Id, unsigned Place) const {
  Evaluator At(P);
  Constant *Value = followPosition(Id, Place, At, 0) ? At.valueOf(Id) : nullptr;
  return Value ? std::optional(Value->getUniqueInteger()) : std::nullopt;
}

Provenance BitFinder::trace(NodeId Id, unsigned Place, unsigned Depth) const {
  const Node &N = P[Id];
  int Width = static_cast<int>(N.Ty->getIntegerBitWidth());
  if (Id == Load)
    return to_vector<64>(seq(Width));
  Provenance Own(Width, Unknown);
  if (N.Kind != Op::Compute || Depth > Deepest ||
      !P[N.Operands[0]].Ty->isIntegerTy())
    return Own;
  std::optional<APInt> Fixed = periodicValue(N.Operands.back(), Place);
  NodeId From = N.Operands[0];
  if (!Fixed && N.is(Instruction::And)) {
    Fixed = periodicValue(From, Place);
    From = N.Operands[1];
  }
  if (!Fixed && !Instruction::isCast(N.What.Opcode))
    return Own;
  Provenance X = trace(From, Place, Depth + 1);
  int Amount = Fixed ? static_cast<int>(Fixed->getLimitedValue(Width)) : 0;
  bool IsSigned = N.is(Instruction::SExt) || N.is(Instruction::AShr);
  auto BitOf = [&](int Bit) {
    return Bit < 0                        ? Zero
           : std::cmp_less(Bit, X.size()) ? X[Bit]
           : IsSigned                     ? X.back()
                                          : Zero;
  };
  for (auto [Index, Bit] : enumerate(Own)) {
    int Number = static_cast<int>(Index);
    if (Instruction::isCast(N.What.Opcode))
      Bit = BitOf(Number);
    else if (N.is(Instruction::And))
      Bit = (*Fixed)[Number] ? X[Number] : Zero;
    else if (Instruction::isShift(N.What.Opcode) && Amount < Width)
      Bit = BitOf(N.is(Instruction::Shl) ? Number - Amount : Number + Amount);
  }
  return Own;
}

/// With \p IsTest the bit may be anywhere in \p Id, and else it is the lowest.
std::optional<BitOrder> BitFinder::orderOf(NodeId Id, bool IsTest) const {
  SmallVector<int> Seen;
  for (unsigned Place : seq(Bits)) {
    Provenance Own = trace(Id, Place);
    int Bit = IsTest ? *max_element(Own) : Own[0];
    if (Bit < 0 || count(Own, Zero) + 1 != std::ssize(Own))
      return std::nullopt;
    Seen.push_back(Bit);
  }
  auto Rising = seq(static_cast<int>(Bits));
  if (equal(Seen, Rising))
    return BitOrder{/*HighFirst=*/false};
  if (equal(reverse(Seen), Rising) && Bits == 8)
    return BitOrder{/*HighFirst=*/true};
  return std::nullopt;
}

/// Replaces the users of \p Load that want only the iteration's bit.
static bool findBits(const Analyses &A, Plan &P, NodeId Load, Affine Position) {
  BitFinder Finder(A, P, Load, Position);
  Type *Flag = Type::getInt1Ty(A.F.getContext());
  auto Users = P.users();
  auto Reached = setOf<SmallSetVector<NodeId, 8>>(Users[Load]);
  SmallVector<std::pair<NodeId, NodeId>> Changes;
  for (unsigned Next = 0; Next < Reached.size() && Next < 2 * Deepest; ++Next) {
    NodeId Id = Reached[Next];
    Node N = P[Id];
    if (N.Kind != Op::Compute || !N.Ty->isIntegerTy())
      continue;
    const APInt *Bound = P.constantOf(N.Operands.back());
    bool IsTest = N.is(Instruction::ICmp) &&
                  ICmpInst::isEquality(N.What.Predicate) && Bound &&
                  Bound->isZero();
    std::optional<BitOrder> Order =
        Finder.orderOf(IsTest ? N.Operands[0] : Id, IsTest);
    if (!Order) {
      insertAll(Reached, Users[Id]);
      continue;
    }
    NodeId Bit = P.add({.Kind = Op::Bit,
                        .Ty = Flag,
                        .Operands = {Load},
                        .Source = N.Source,
                        .Own = *Order});
    if (N.Ty != Flag) { // A test of it may do without the number.
      insertAll(Reached, Users[Id]);
      Bit = P.compute({Instruction::ZExt}, N.Ty, Bit, N.Source);
    }
    Changes.emplace_back(
        Id, N.What.Predicate == CmpInst::ICMP_EQ ? P.negate(Bit) : Bit);
  }
  for (auto [Old, New] : Changes)
    P.replace(Old, New);
  auto IsTrue = [&](NodeId Id) {
    return P.constantOf(Id) && P.constantOf(Id)->isOne();
  };
  auto NegatesBit = [&](NodeId Id) {
    return P[Id].is(Instruction::Xor) && P[P[Id].Operands[0]].Kind == Op::Bit &&
           IsTrue(P[Id].Operands[1]);
  };
  // The emitter knows more about a Bit than about its negation.
  for (NodeId Id : P.liveNodes()) {
    Node &N = P[Id];
    if (N.is(Instruction::Select) && NegatesBit(N.Operands[0]))
      N.Operands = {P[N.Operands[0]].Operands[0], N.Operands[2], N.Operands[1]};
    else if (N.is(Instruction::Xor) && NegatesBit(N.Operands[0]) &&
             IsTrue(N.Operands[1]))
      P.replace(Id, P[N.Operands[0]].Operands[0]);
  }
  return !Changes.empty();
}

std::optional<Plan> readBitmaps(const Analyses &A, const Plan &Before) {
  std::optional<Plan> P;
  for (NodeId Id : Before.liveNodes()) {
    const Node &N = Before[Id];
    if (N.Kind != Op::Load || N.Mask != NoNode || !N.Ty->isIntegerTy() ||
        !N.isIndexed() ||
        (Before.Turns.HasDataExits && Before.coneOf(Before.Stops).contains(Id)))
      continue;
    std::optional<SlowIndex> Index = SlowIndex::of(A, Before, Id);
    std::optional<MemoryUse::Repeating> Way =
        Index ? Index->asRepeating(A, Before.bytesOf(Id)) : std::nullopt;
    if (!Way || Way->Stride != 1 ||
        (1U << Way->Shift) != N.Ty->getIntegerBitWidth())
      continue;
    Plan Tried = P.value_or(Before);
    if (!findBits(A, Tried, Id, Way->Position))
      continue;
    Tried[Id].access().Route = *Way;
    Index->addConditions(A, Tried);
    Tried.addWord("bitmap");
    P = std::move(Tried);
  }
  return P;
}

} // namespace lanewise
