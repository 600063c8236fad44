// Addresses that are affine but for the start of a row, which one loop picks in
// some other way: rows[k][x], or image[clamp(y + k) * width + x].
#include "analysis/Nest.h"

using namespace llvm;

namespace lanewise {

std::optional<unsigned> rowLevel(ArrayRef<const SCEV *> Steps) {
  const auto *Found = find_if(Steps, IsaPred<SCEVCouldNotCompute>);
  if (Found == Steps.end())
    return std::nullopt;
  return Found - Steps.begin();
}

/// Whether \p S can be computed for any iteration of \p L, before the nest.
bool Nest::followsOnly(const SCEV *S, const Loop &L) const {
  if (isFixed(S))
    return true;
  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
    return Recurrence->getLoop() == &L && Recurrence->isAffine() &&
           all_of(S->operands(), [&](const SCEV *In) { return isFixed(In); });
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    auto *Load = dyn_cast<LoadInst>(Leaf->getValue());
    return Load && Load->isSimple() && Certain.contains(Load->getParent()) &&
           A.LI.getLoopFor(Load->getParent()) == &L &&
           formOf(Load->getPointerOperand(), *Load) &&
           followsOnly(A.SE.getSCEV(Load->getPointerOperand()), L);
  }
  return !isa<SCEVVScale>(S) && A.SE.getTypeSizeInBits(S->getType()) <= 64 &&
         all_of(S->operands(),
                [&](const SCEV *In) { return followsOnly(In, L); });
}

std::optional<NestForm>
Nest::rowFormOf(const SCEV *S, const BasicBlock *At, unsigned Level,
                SmallVectorImpl<Condition> &Assumed) const {
  ScalarEvolution &SE = A.SE;
  if (followsOnly(S, *Loops[Level].Source))
    return NestForm{S,
                    SmallVector<const SCEV *, 4>(Loops.size(), A.constant(0))};
  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S)) {
    const Loop *L = Recurrence->getLoop();
    const SCEV *Step = Recurrence->getStepRecurrence(SE);
    std::optional<NestForm> Form =
        top().contains(L) && L->contains(At) && isFixed(Step)
            ? rowFormOf(Recurrence->getStart(), At, Level, Assumed)
            : std::nullopt;
    if (Form)
      Form->Steps[levelOf(L->getHeader())] = Step;
    return Form;
  }
  bool IsScaled = isa<SCEVMulExpr>(S) && S->operands().size() == 2 &&
                  isa<SCEVConstant>(S->operands()[0]);
  if (!isa<SCEVAddExpr>(S) && !IsScaled)
    return formOf(S, At, &Assumed);
  std::optional<NestForm> Form =
      rowFormOf(S->operands().back(), At, Level, Assumed);
  for (const SCEV *Operand : S->operands().drop_back()) {
    std::optional<NestForm> Next = rowFormOf(Operand, At, Level, Assumed);
    if (!Form || !Next)
      return std::nullopt;
    for (auto [Step, Other] : zip(Form->Steps, Next->Steps))
      Step =
          IsScaled ? SE.getMulExpr(Step, Operand) : SE.getAddExpr(Step, Other);
    Form->Base = IsScaled ? SE.getMulExpr(Form->Base, Operand)
                          : SE.getAddExpr(Form->Base, Next->Base);
  }
  return Form;
}

std::optional<NestForm>
Nest::rowFormOf(LoadInst &Load, SmallVectorImpl<Condition> &Assumed) const {
  ScalarEvolution &SE = A.SE;
  const BasicBlock *At = Load.getParent();
  const SCEV *Address =
      SE.getSCEVAtScope(Load.getPointerOperand(), A.LI.getLoopFor(At));
  if (Load.getPointerAddressSpace() != 0 ||
      Address->getExpressionSize() > LargestExpression)
    return std::nullopt;
  for (auto [Level, L] : enumerate(Loops)) {
    // The count of a loop that may be skipped could be anything.
    bool VisitsEachRow =
        L.Count && !L.Diverges && Certain.contains(L.Source->getHeader());
    SmallVector<Condition> Needed;
    std::optional<NestForm> Form = VisitsEachRow && L.Source->contains(At)
                                       ? rowFormOf(Address, At, Level, Needed)
                                       : std::nullopt;
    if (!Form)
      continue;
    const SCEV *Own =
        std::exchange(Form->Steps[Level], SE.getCouldNotCompute());
    Form->Base =
        SE.getAddExpr(Form->Base, SE.getAddRecExpr(A.constant(0), Own, L.Source,
                                                   SCEV::FlagAnyWrap));
    if (!followsOnly(Form->Base, *L.Source))
      continue;
    for (const Condition &One : Needed)
      require(A, Assumed, One);
    return Form;
  }
  return std::nullopt;
}

} // namespace lanewise
