// The affine forms of a nest's values.
#include "analysis/Nest.h"
#include "compat/Containers.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

bool require(const Analyses &A, SmallVectorImpl<Condition> &All,
             Condition Needed) {
  // Not isKnownPredicate(): it trusts flags that hold only where code runs.
  auto RangeOf = [&](const SCEV *S) {
    return ICmpInst::isSigned(Needed.Holds) ? A.SE.getSignedRange(S)
                                            : A.SE.getUnsignedRange(S);
  };
  ConstantRange Left = RangeOf(Needed.Left), Right = RangeOf(Needed.Right);
  if (Left.icmp(CmpInst::getInversePredicate(Needed.Holds), Right))
    return false;
  if (!Left.icmp(Needed.Holds, Right) && !is_contained(All, Needed))
    All.push_back(Needed);
  return true;
}

bool Nest::isInvariant(const Value *V) const {
  return top().isLoopInvariant(V) || Invariants.contains(V);
}

unsigned Nest::levelOf(const BasicBlock *Block) const {
  const Loop *Owner = A.LI.getLoopFor(Block);
  return find_if(Loops, [&](auto &L) { return L.Source == Owner; }) -
         Loops.begin();
}

bool Nest::isFixed(const SCEV *S) const {
  return !isa<SCEVCouldNotCompute>(S) &&
         !SCEVExprContains(S, [&](const SCEV *Part) {
           if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
             return Recurrence->getLoop() == &top() ||
                    !Recurrence->isAffine() ||
                    !Recurrence->getLoop()->contains(&top());
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           return Leaf ? !isInvariant(Leaf->getValue()) : isa<SCEVVScale>(Part);
         });
}

std::optional<Interval>
Nest::reachOf(const NestForm &Form, SmallVectorImpl<Condition> &Assumed) const {
  constexpr int64_t LargestStep = int64_t{1} << 30;
  ScalarEvolution &SE = A.SE;
  const SCEV *Zero = A.constant(0);
  Interval Reach{Zero, Zero};
  for (auto [Step, L] : zip(Form.Steps, Loops)) {
    if (Step->isZero())
      continue;
    if (!L.Last ||
        !require(A, Assumed,
                 {CmpInst::ICMP_ULE, L.Last, A.constant(LongestLoop)}) ||
        !require(A, Assumed,
                 {CmpInst::ICMP_ULE,
                  SE.getAddExpr(Step, A.constant(LargestStep)),
                  A.constant(2 * LargestStep)}))
      return std::nullopt;
    Reach = {SE.getAddExpr(Reach.Low,
                           SE.getMulExpr(SE.getSMinExpr(Step, Zero), L.Last)),
             SE.getAddExpr(Reach.High,
                           SE.getMulExpr(SE.getSMaxExpr(Step, Zero), L.Last))};
  }
  // In a triangle that narrows, no row gets further than the first.
  const auto *Narrows = find_if(Loops, [](auto &L) { return L.Growth < 0; });
  const SCEV *Down = Form.Steps[0],
             *Along = Narrows == Loops.end()
                          ? Zero
                          : Form.Steps[Narrows - Loops.begin()];
  if (Down->isZero() || Along->isZero())
    return Reach;
  auto Excess = [&](SCEVTypes Extreme) {
    auto Clamp = [&](const SCEV *Step) {
      SmallVector<const SCEV *, 2> Both{Step, Zero};
      return SE.getMinMaxExpr(Extreme, Both);
    };
    return SE.getMulExpr(Clamp(SE.getMinusSCEV(
                             Clamp(Down), Clamp(SE.getMinusSCEV(Down, Along)))),
                         Loops[0].Last);
  };
  Reach = {SE.getMinusSCEV(Reach.Low, Excess(scSMinExpr)),
           SE.getMinusSCEV(Reach.High, Excess(scSMaxExpr))};
  return Reach;
}

/// A wide number with the low bits of \p S, extended term by term. That keeps
/// a[i * n + j] and a[(i + 1) * n + j + 1] a known way apart.
static const SCEV *widened(ScalarEvolution &SE, const SCEV *S, Type *To) {
  const auto *Product = dyn_cast<SCEVMulExpr>(S);
  bool IsScaled =
      Product && Product->getNumOperands() == 2 &&
      std::abs(smallConstant(Product->getOperand(0)).value_or(INT32_MAX)) < 256;
  if (!isa<SCEVAddExpr>(S) && !IsScaled)
    return SE.getSignExtendExpr(S, To);
  auto Parts = map_to_vector(
      S->operands(), [&](const SCEV *Part) { return widened(SE, Part, To); });
  return IsScaled ? SE.getMulExpr(Parts) : SE.getAddExpr(Parts);
}

/// Any wide form with the right low bits will do, if it stays in the range of
/// the narrow type.
std::optional<NestForm>
Nest::ofExtension(const SCEVCastExpr *Cast, const NestForm &Narrow,
                  SmallVectorImpl<Condition> *Assumed) const {
  ScalarEvolution &SE = A.SE;
  unsigned Bits = SE.getTypeSizeInBits(Narrow.Base->getType());
  if (!Assumed || !isIndexWidth(Bits) || Cast->getType() != A.indexType())
    return std::nullopt;
  NestForm Wide{widened(SE, Narrow.Base, A.indexType())};
  for (const SCEV *Step : Narrow.Steps)
    Wide.Steps.push_back(widened(SE, Step, A.indexType()));
  std::optional<Interval> Reach = reachOf(Wide, *Assumed);
  const SCEV *AboveLeast = SE.getMinusSCEV(
      Wide.Base, A.constant(isa<SCEVSignExtendExpr>(Cast) ? minIntN(Bits) : 0));
  auto Fits = [&](const SCEV *Offset) {
    return require(A, *Assumed,
                   {CmpInst::ICMP_ULE, SE.getAddExpr(AboveLeast, Offset),
                    A.constant(static_cast<int64_t>(maxUIntN(Bits)))});
  };
  if (!Reach || !Fits(Reach->Low) || !Fits(Reach->High))
    return std::nullopt;
  return Wide;
}

std::optional<NestForm>
Nest::formOf(const SCEV *S, const BasicBlock *At,
             SmallVectorImpl<Condition> *Assumed) const {
  ScalarEvolution &SE = A.SE;
  if (isFixed(S))
    return NestForm{S, SmallVector<const SCEV *, 4>(
                           Loops.size(),
                           SE.getZero(SE.getEffectiveSCEVType(S->getType())))};
  if (!isa<SCEVAddRecExpr, SCEVAddExpr, SCEVMulExpr, SCEVIntegralCastExpr>(S))
    return std::nullopt;
  std::optional<NestForm> Form = formOf(S->operands()[0], At, Assumed);
  if (!Form)
    return std::nullopt;

  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S)) {
    const Loop *L = Recurrence->getLoop();
    const SCEV *Step = Recurrence->getStepRecurrence(SE);
    if (!top().contains(L) || !L->contains(At) || !isFixed(Step))
      return std::nullopt;
    Form->Steps[levelOf(L->getHeader())] = Step;
    return Form;
  }
  if (isa<SCEVTruncateExpr>(S)) {
    Form->Base = SE.getTruncateExpr(Form->Base, S->getType());
    for (const SCEV *&Step : Form->Steps)
      Step = SE.getTruncateExpr(Step, S->getType());
    return Form;
  }
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(S))
    return ofExtension(Cast, *Form, Assumed);

  auto StandsStill = [](const NestForm &Some) {
    return all_of(Some.Steps, [](const SCEV *Step) { return Step->isZero(); });
  };
  for (const SCEV *Operand : S->operands().drop_front()) {
    std::optional<NestForm> Next = formOf(Operand, At, Assumed);
    bool Adds = isa<SCEVAddExpr>(S);
    if (!Next || !(Adds || StandsStill(*Form) || StandsStill(*Next)))
      return std::nullopt;
    for (auto [Step, Other] : zip(Form->Steps, Next->Steps))
      Step = Adds ? SE.getAddExpr(Step, Other)
                  : SE.getAddExpr(SE.getMulExpr(Step, Next->Base),
                                  SE.getMulExpr(Other, Form->Base));
    Form->Base = Adds ? SE.getAddExpr(Form->Base, Next->Base)
                      : SE.getMulExpr(Form->Base, Next->Base);
  }
  return Form;
}

namespace {

/// One size is often extended both ways, which hides that two steps are equal.
/// A number that is zero-extended anywhere is taken not to be negative.
struct SizeUnifier : SCEVRewriteVisitor<SizeUnifier> {
  SizeUnifier(const Analyses &A, const Nest &N,
              SmallVectorImpl<Condition> &Assumed)
      : SCEVRewriteVisitor(A.SE), A(A), N(N), Assumed(Assumed) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): LLVM's CRTP.
  const SCEV *visitUnknown(const SCEVUnknown *S) {
    return lookupOr(N.UnitStrides, S, S);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): LLVM's CRTP.
  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *S) {
    const auto *Size = dyn_cast<SCEVUnknown>(S->getOperand());
    if (Size && !isa<Constant>(Size->getValue()) &&
        any_of(Size->getValue()->users(), IsaPred<ZExtInst>) &&
        require(A, Assumed,
                {CmpInst::ICMP_SGE, Size, SE.getZero(Size->getType())}))
      return SE.getZeroExtendExpr(Size, S->getType());
    return S;
  }

  const Analyses &A;
  const Nest &N;
  SmallVectorImpl<Condition> &Assumed;
};

} // namespace

std::optional<NestForm>
Nest::formOf(Value *V, const Instruction &At,
             SmallVectorImpl<Condition> *Assumed) const {
  if (!A.SE.isSCEVable(V->getType()) ||
      A.SE.getTypeSizeInBits(V->getType()) > 64)
    return std::nullopt;
  const SCEV *S = A.SE.getSCEVAtScope(V, A.LI.getLoopFor(At.getParent()));
  if (S->getExpressionSize() > LargestExpression)
    return std::nullopt;
  SmallVector<Condition> Needed;
  std::optional<NestForm> Form =
      formOf(S, At.getParent(), Assumed ? &Needed : nullptr);
  if (!Form || !Assumed)
    return Form;
  SizeUnifier Sizes(A, *this, Needed);
  Form->Base = Sizes.visit(Form->Base);
  for (const SCEV *&Step : Form->Steps)
    Step = Sizes.visit(Step);
  for (const Condition &One : Needed)
    require(A, *Assumed, One);
  return Form;
}

/// An array's descriptor has a stride in bytes for each dimension, and the
/// first is most likely one element.
void Nest::findUnitStrides() {
  auto PlaceOf = [&](const SCEV *Step) -> std::pair<const Value *, int64_t> {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Step);
    const auto *Load = Leaf ? dyn_cast<LoadInst>(Leaf->getValue()) : nullptr;
    int64_t Offset = 0;
    const Value *Descriptor =
        Load ? GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                Offset, Load->getDataLayout())
             : nullptr;
    return {Descriptor, Offset};
  };
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      SmallVector<Condition> Unused;
      Value *Address = getLoadStorePointerOperand(&I);
      std::optional<NestForm> Form =
          Address ? formOf(Address, I, &Unused) : std::nullopt;
      if (!Form)
        continue;
      erase_if(Form->Steps, [](const SCEV *Step) { return Step->isZero(); });
      auto Places = map_to_vector(Form->Steps, PlaceOf);
      if (Places.size() < 2 || !Places[0].first ||
          !all_equal(make_first_range(Places)))
        continue;
      auto *First = min_element(Places, less_second());
      // The first dimension may be that of a loop around the nest.
      if (SCEVExprContains(Form->Base, [&](const SCEV *Part) {
            if (!isa<SCEVAddRecExpr>(Part))
              return false;
            auto [Descriptor, Offset] = PlaceOf(Part->operands()[1]);
            return Descriptor == First->first && Offset < First->second;
          }))
        continue;
      const SCEV *Stride = Form->Steps[First - Places.begin()],
                 *Bytes = A.SE.getStoreSizeOfExpr(Stride->getType(),
                                                  getLoadStoreType(&I));
      if (require(A, Conditions,
                  {CmpInst::ICMP_EQ, Stride, Bytes, /*IsBet=*/true}))
        UnitStrides.try_emplace(Stride, Bytes);
    }
}

} // namespace lanewise
