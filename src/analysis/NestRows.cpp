// Addresses that are affine but for the start of a row, which one loop picks in
// some other way: rows[k][x], or image[clamp(y + k) * width + x].
#include "analysis/Nest.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// Whether \p S can be computed for any iteration of \p L, before the nest. It
/// is an operand of \p Depth instructions that SCEV does not see through.
bool Nest::followsOnly(const SCEV *S, const Loop &L, unsigned Depth) const {
  constexpr unsigned Deepest = 5;
  if (isFixed(S))
    return true;
  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
    return Recurrence->getLoop() == &L && Recurrence->isAffine() &&
           all_of(S->operands(), [&](const SCEV *In) { return isFixed(In); });
  const auto *Leaf = dyn_cast<SCEVUnknown>(S);
  if (!Leaf)
    return !isa<SCEVVScale>(S) && A.SE.getTypeSizeInBits(S->getType()) <= 64 &&
           all_of(S->operands(),
                  [&](const SCEV *In) { return followsOnly(In, L, Depth); });
  auto *I = cast<Instruction>(Leaf->getValue());
  auto *Load = dyn_cast<LoadInst>(I);
  // Until the guards have passed, what is loaded may be stale. So it leads to
  // no other load.
  bool MayRunEarly = Load ? Depth == 0 && Load->isSimple() &&
                                Certain.contains(Load->getParent())
                          : Depth < Deepest &&
                                isa<SelectInst, ICmpInst, BinaryOperator>(I) &&
                                isSafeToSpeculativelyExecute(I);
  return MayRunEarly && L.contains(I) && all_of(I->operands(), [&](Value *V) {
           return A.SE.isSCEVable(V->getType()) &&
                  followsOnly(A.SE.getSCEV(V), L, Depth + 1);
         });
}

/// \p V, sign-extended term by term as far as its flags allow.
static const SCEV *extendedTerms(const Analyses &A, Value *V, const Loop *Scope,
                                 unsigned Depth = 4) {
  ScalarEvolution &SE = A.SE;
  auto Of = [&](Value *Part) {
    return extendedTerms(A, Part, Scope, Depth - 1);
  };
  Value *Left = nullptr, *Right = nullptr;
  const APInt *Factor = nullptr;
  if (Depth > 0 && match(V, m_SExtLike(m_Value(Left))))
    return Of(Left);
  if (Depth > 0 && match(V, m_NSWAddLike(m_Value(Left), m_Value(Right))))
    return SE.getAddExpr(Of(Left), Of(Right));
  if (Depth > 0 && match(V, m_NSWMul(m_Value(Left), m_APInt(Factor))))
    return SE.getMulExpr(Of(Left), SE.getConstant(Factor->sextOrTrunc(64)));
  return SE.getTruncateOrSignExtend(SE.getSCEVAtScope(V, Scope), A.indexType());
}

/// The address of an access that runs. It is not poison, so an index such as
/// row * width + x has not wrapped, and falls into its terms.
static const SCEV *accessedTerms(const Analyses &A, Value *Pointer,
                                 const Loop *Scope) {
  auto *Step = dyn_cast<GetElementPtrInst>(Pointer);
  if (!Step || Step->getNumIndices() != 1)
    return A.SE.getSCEVAtScope(Pointer, Scope);
  return A.SE.getAddExpr(
      accessedTerms(A, Step->getPointerOperand(), Scope),
      A.SE.getMulExpr(
          extendedTerms(A, Step->getOperand(1), Scope),
          A.SE.getSizeOfExpr(A.indexType(), Step->getSourceElementType())));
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
Nest::addressOf(Value *Pointer, const Instruction &Access,
                SmallVectorImpl<Condition> &Assumed) const {
  if (std::optional<NestForm> Form = formOf(Pointer, Access, &Assumed))
    return Form;
  ScalarEvolution &SE = A.SE;
  const BasicBlock *At = Access.getParent();
  if (Pointer->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  const SCEV *Address = accessedTerms(A, Pointer, A.LI.getLoopFor(At));
  if (Address->getExpressionSize() > LargestExpression)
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
    const SCEV *Own = std::exchange(Form->Steps[Level], A.constant(0));
    Form->Picker = Level;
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
