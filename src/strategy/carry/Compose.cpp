// best = max(best + gap[i], score[i]);     y = y * decay + x[i];
// run = same[i] ? run + 1 : 0;
//
// Each step is a function s -> Fold(Inner(s, a), b), and two of those in a row
// are one more. So a scan can compose them.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {
namespace {

/// NoNode stands for a part that changes nothing.
struct Step {
  NodeId Factor = NoNode, Offset = NoNode;
};

class Composer {
public:
  Composer(Plan &P, Carry &C, Folding Fold, Operation Inner)
      : P(P), C(C), Ty(P[C.Phi].Ty), Fold(Fold), Inner(Inner),
        Dependent(dependentsOf(P, C.Phi)) {}

  bool compose();

private:
  bool isExtremum() const { return isIdempotent(Fold); }
  NodeId both(Operation What, NodeId X, NodeId Y) {
    return X == NoNode || Y == NoNode ? std::min(X, Y)
                                      : P.compute(What, Ty, {X, Y});
  }
  Constant *neutralFactor() const;
  Step scaled(Step X, NodeId By) {
    return {both(Inner, X.Factor, By),
            X.Offset == NoNode ? NoNode : both(Inner, X.Offset, By)};
  }
  Step moved(Step X, NodeId By) {
    return {X.Factor, both(operationOf(Fold), X.Offset, By)};
  }
  std::optional<Step> ofChoice(const Node &N, unsigned Depth);
  std::optional<Step> of(NodeId Id, unsigned Depth = 0);

  Plan &P;
  Carry &C;
  Type *Ty;
  Folding Fold;
  Operation Inner;
  BitVector Dependent;
};

} // namespace

Constant *Composer::neutralFactor() const {
  return ConstantExpr::getBinOpIdentity(Inner.Opcode, Ty);
}

/// Of integer sums, where a side that forgets the past has the factor 0.
std::optional<Step> Composer::ofChoice(const Node &N, unsigned Depth) {
  if (Fold.Kind != RecurKind::Add || Dependent[N.Operands[0]])
    return std::nullopt;
  SmallVector<Step, 2> Sides;
  NodeId Zero = P.constant(Ty, 0), Neutral = P.input(neutralFactor());
  for (NodeId Side : drop_begin(N.Operands)) {
    std::optional<Step> Own =
        Dependent[Side] ? of(Side, Depth + 1) : Step{Zero, Side};
    if (!Own)
      return std::nullopt;
    Sides.push_back({Own->Factor == NoNode ? Neutral : Own->Factor,
                     Own->Offset == NoNode ? Zero : Own->Offset});
  }
  return Step{P.select(N.Operands[0], Sides[0].Factor, Sides[1].Factor),
              P.select(N.Operands[0], Sides[0].Offset, Sides[1].Offset)};
}

std::optional<Step> Composer::of(NodeId Id, unsigned Depth) {
  constexpr unsigned Deepest = 6;
  if (Id == C.Phi)
    return Step();
  Node N = P[Id];
  auto IsDependent = [&](NodeId In) { return Dependent[In]; };
  if (N.Kind != Op::Compute || N.Ty != Ty || Depth > Deepest)
    return std::nullopt;
  if (N.is(Instruction::Select))
    return ofChoice(N, Depth);
  // Floats may be regrouped only where each step says so.
  if (count_if(N.Operands, IsDependent) != 1 ||
      (Ty->isFloatingPointTy() &&
       !(N.What.Flags.allowReassoc() && N.What.Flags.noSignedZeros())))
    return std::nullopt;
  unsigned Own = find_if(N.Operands, IsDependent) - N.Operands.begin();
  std::optional<Step> X = of(N.Operands[Own], Depth + 1);
  if (!X)
    return X;
  NodeId Other = N.Operands[Own == 0];
  if (N.What.Intrinsic == Intrinsic::fmuladd && Fold.Kind == RecurKind::FAdd)
    return Own == 2 ? moved(*X, both(Inner, N.Operands[0], N.Operands[1]))
                    : moved(scaled(*X, Other), N.Operands[2]);
  if (N.What.isSameAs(operationOf(Fold)))
    return moved(*X, Other);
  // A mask distributes over a sum only if it is all or nothing.
  if (N.What.isSameAs(Inner) && !N.is(Instruction::And))
    return scaled(*X, Other);
  if (Own != 0 || !(N.is(Instruction::Sub) || N.is(Instruction::FSub)))
    return std::nullopt;
  NodeId Negated =
      Ty->isIntegerTy()
          ? P.compute({Instruction::Sub}, Ty, {P.constant(Ty, 0), Other})
          : P.compute({Instruction::FNeg}, Ty, Other);
  return isExtremum() ? scaled(*X, Negated) : moved(*X, Negated);
}

bool Composer::compose() {
  std::optional<Step> Each = of(C.Next);
  if (!Each || Each->Factor == NoNode || Each->Offset == NoNode)
    return false;
  NodeId Written = C.Next;
  NodeId Scan = P.add({.Kind = Op::Scan,
                       .Ty = Ty,
                       .Operands = {Each->Offset, Each->Factor},
                       .Source = P[Written].Source,
                       .Own = Continued{C.Phi, Inner}});
  C.Kind = Carry::Role::Periodic;
  C.Fold = Fold;
  P.replace(Written, Scan);
  // Sums that the source never makes may wrap, and then lose their order. So
  // each lane is checked against the one before it.
  if (isExtremum() && Ty->isIntegerTy()) {
    P.Stops.push_back(P.compare(CmpInst::ICMP_NE, Written, Scan));
    P.runInStrips();
  }
  return true;
}

static std::optional<Plan> compose(const Target &Machine, const Plan &P,
                                   unsigned Index) {
  FastMathFlags Loose;
  Loose.setAllowReassoc();
  Loose.setAllowContract();
  Loose.setNoSignedZeros();
  using Ring = std::pair<RecurKind, unsigned>;
  constexpr Ring OfIntegers[] = {
      {RecurKind::Add, Instruction::And},  {RecurKind::Add, Instruction::Mul},
      {RecurKind::SMax, Instruction::Add}, {RecurKind::SMin, Instruction::Add},
      {RecurKind::UMax, Instruction::Add}, {RecurKind::UMin, Instruction::Add}};
  constexpr Ring OfFloats[] = {{RecurKind::FAdd, Instruction::FMul},
                               {RecurKind::FMax, Instruction::FAdd},
                               {RecurKind::FMin, Instruction::FAdd}};
  const Node &Next = P[P.Carries[Index].Next];
  bool IsFloat = Next.Ty->isFloatingPointTy();
  if (IsFloat ? !Next.What.Flags.noNaNs()
              : !Next.Ty->isIntegerTy() || Next.Ty->isIntegerTy(1))
    return std::nullopt;
  // Without an instruction for it, a maximum of 64 bits is too slow to pay.
  bool HasExtrema =
      !Next.Ty->isIntegerTy(64) || Machine.has(Feature::MaskRegisters);
  Loose.setNoNaNs(IsFloat);
  FastMathFlags Flags = IsFloat ? Loose : FastMathFlags();
  for (auto [Kind, Opcode] :
       IsFloat ? ArrayRef(OfFloats)
               : ArrayRef(OfIntegers).drop_back(HasExtrema ? 0 : 4))
    if (Plan Tried = P; Composer(Tried, Tried.Carries[Index], {Kind, Flags},
                                 {.Opcode = Opcode, .Flags = Flags})
                            .compose())
      return Tried;
  return std::nullopt;
}

std::optional<Plan> composeScans(const Analyses &A, const Plan &Before) {
  std::optional<Plan> P;
  for (auto [Index, C] : enumerate(Before.Carries))
    if (C.Kind == Carry::Role::Serial)
      if (std::optional<Plan> Composed =
              compose(A.Machine, P ? *P : Before, Index))
        P = std::move(Composed);
  if (P)
    P->addWord("compose");
  return P;
}

} // namespace lanewise
