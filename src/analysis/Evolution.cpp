#include "analysis/Evolution.h"
#include "analysis/ExitCount.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise {

/// Larger expressions would cost more to compute than the loop can gain.
constexpr unsigned LargestExpression = 64;

bool Evolution::isInvariant(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || !L.contains(I) || Invariants.contains(I);
}

void Evolution::setCopy(const Instruction *I, Value *Original) {
  setInvariant(I);
  if (A.SE.isSCEVable(I->getType()))
    Copies[I] = A.SE.getUnknown(originalOf(Original));
}

Value *Evolution::originalOf(Value *V) const {
  const SCEV *Original = Copies.lookup(V);
  return Original ? cast<SCEVUnknown>(Original)->getValue() : V;
}

const SCEV *Evolution::fixed(const SCEV *S) const {
  if (isa<SCEVCouldNotCompute>(S) || S->getExpressionSize() > LargestExpression)
    return nullptr;
  // This turns an earlier loop's induction into its final value.
  S = A.SE.getSCEVAtScope(S, &L);
  bool Varies = SCEVExprContains(S, [&](const SCEV *Part) {
    if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
      return Recurrence->getLoop() == &L || !Recurrence->isAffine() ||
             !Recurrence->getLoop()->contains(&L);
    if (const auto *Leaf = dyn_cast<SCEVUnknown>(Part))
      return !isInvariant(Leaf->getValue()) ||
             (!L.isLoopInvariant(Leaf->getValue()) &&
              A.Identities.addressArgument(Leaf->getValue()));
    return isa<SCEVVScale>(Part);
  });
  if (Varies || Copies.empty())
    return Varies ? nullptr : S;
  return SCEVParameterRewriter::rewrite(S, A.SE, Copies);
}

std::optional<Affine> Evolution::affine(Value *V, Assumptions *Assumed,
                                        InnerIteration At) const {
  if (!A.SE.isSCEVable(V->getType()) ||
      A.SE.getTypeSizeInBits(V->getType()) > 64)
    return std::nullopt;
  Assumptions Needed = Assumed ? *Assumed : Assumptions();
  std::optional<Affine> Form =
      affine(A.SE.getSCEV(V), Assumed ? &Needed : nullptr, At);
  if (Form && isPiecewise(Form->Start) &&
      (Form->Step->isZero() || isPiecewise(Form->Step)))
    return std::nullopt;
  if (Form && Assumed)
    *Assumed = Needed;
  return Form;
}

/// With arithmetic on it, an integer could have moved to another object.
static bool isCopiedPointer(const Value *V) {
  const auto *Phi = dyn_cast<PHINode>(V);
  return Phi && all_of(Phi->incoming_values(), IsaPred<PtrToIntInst>);
}

/// The pointer that the integer \p Form was made of. Iterators that are copied
/// as integers come back this way.
static std::optional<Affine> asPointer(ScalarEvolution &SE,
                                       std::optional<Affine> Form, Type *Ty) {
  if (!Form)
    return std::nullopt;
  SmallVector<const SCEV *> Terms{Form->Start};
  if (isa<SCEVAddExpr>(Form->Start))
    Terms = to_vector(Form->Start->operands());
  auto HasPointer = [](const SCEV *S) {
    return SCEVExprContains(S, IsaPred<SCEVPtrToIntExpr>);
  };
  const SCEV **Base = find_if(Terms, IsaPred<SCEVPtrToIntExpr>);
  if (Base == Terms.end() || count_if(Terms, HasPointer) != 1 ||
      HasPointer(Form->Step) || (*Base)->operands()[0]->getType() != Ty)
    return std::nullopt;
  *Base = (*Base)->operands()[0];
  return Affine{SE.getAddExpr(Terms), Form->Step};
}

std::optional<Affine> Evolution::affine(const SCEV *S, Assumptions *Assumed,
                                        InnerIteration At) const {
  ScalarEvolution &SE = A.SE;
  if (S->getExpressionSize() > LargestExpression)
    return std::nullopt;
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S);
  if (Recurrence && Recurrence->getLoop() == At.Inner)
    return affine(Recurrence->evaluateAtIteration(A.constant(At.Number), SE),
                  Assumed, At);
  if (Recurrence && Recurrence->getLoop() == &L) {
    Affine Form{fixed(Recurrence->getStart()),
                fixed(Recurrence->getStepRecurrence(SE))};
    return Form.Start && Form.Step ? std::optional(Form) : std::nullopt;
  }
  // Inside an inner loop, fixed() would give a value's final state.
  bool InInner = At.Inner && !SE.isLoopInvariant(S, At.Inner);
  if (const SCEV *Start = InInner ? nullptr : fixed(S))
    return Affine{Start, SE.getZero(SE.getEffectiveSCEVType(S->getType()))};
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    if (isCounter(Leaf->getValue()))
      return Counters.at(Leaf->getValue());
    if (auto Argument = A.Identities.addressArgument(Leaf->getValue())) {
      Value *Address = cast<CallInst>(Leaf->getValue())->getOperand(*Argument);
      return affine(SE.getSCEV(Address), Assumed, At);
    }
    if (auto *Cast = dyn_cast<IntToPtrInst>(Leaf->getValue());
        Cast && isCopiedPointer(Cast->getOperand(0)))
      return asPointer(SE, affine(Cast->getOperand(0), Assumed, At),
                       S->getType());
    return Assumed && !At.Inner ? ofFixUp(Leaf->getValue(), *Assumed)
                                : std::nullopt;
  }
  if (const auto *Clamp = dyn_cast<SCEVMinMaxExpr>(S);
      Clamp && Assumed && !At.Inner)
    return ofClamp(Clamp, *Assumed);
  if (const auto *Quotient = dyn_cast<SCEVUDivExpr>(S);
      Quotient && Assumed && !At.Inner) {
    std::optional<Affine> Dividend = affine(Quotient->getLHS(), Assumed, At);
    const SCEV *Divisor = fixed(Quotient->getRHS());
    return Dividend && Divisor ? ofQuotient(*Dividend, Divisor, *Assumed)
                               : std::nullopt;
  }
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(S))
    return ofCast(Cast, Assumed, At);
  if (isa<SCEVAddExpr, SCEVMulExpr>(S))
    return ofSumOrProduct(cast<SCEVNAryExpr>(S), Assumed, At);
  return std::nullopt;
}

/// What is true of an index in the middle of an array: it is above any small
/// constant, and below any other bound.
static bool isLikely(ICmpInst::Predicate Holds, const SCEV *Bound) {
  constexpr int64_t Small = 16;
  if (ICmpInst::isEquality(Holds))
    return Holds == ICmpInst::ICMP_NE;
  std::optional<int64_t> Known = smallConstant(Bound);
  return (Known && *Known <= Small) ==
         (ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds));
}

bool Evolution::bet(const Bet &Wager, Assumptions &Assumed) const {
  if (isPiecewise(Wager.Moving.Start))
    return endPieceWith(Wager, Assumed);
  Assumed.Bets.push_back(Wager);
  return true;
}

std::optional<Affine> Evolution::ofClamp(const SCEVMinMaxExpr *Clamp,
                                         Assumptions &Assumed) const {
  bool Signed = isa<SCEVSMinExpr, SCEVSMaxExpr>(Clamp);
  auto Holds = Signed ? ICmpInst::ICMP_SGE : ICmpInst::ICMP_UGE;
  if (isa<SCEVSMinExpr, SCEVUMinExpr>(Clamp))
    Holds = ICmpInst::getSwappedPredicate(Holds);
  SmallVector<const SCEV *> Bounds, Others;
  for (const SCEV *Operand : Clamp->operands())
    (fixed(Operand) ? Bounds : Others).push_back(Operand);
  std::optional<Affine> Moving =
      Others.size() == 1 ? affine(Others[0], &Assumed, {}) : std::nullopt;
  if (!Moving || !smallConstant(Moving->Step) || Moving->Step->isZero() ||
      !Clamp->getType()->isIntegerTy() ||
      Clamp->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  for (const SCEV *Bound : Bounds)
    if (!bet({Holds, *Moving, fixed(Bound)}, Assumed))
      return std::nullopt;
  Assumed.Peels = true;
  return Moving;
}

/// "previous = i" is "i - 1", except in the first iteration.
std::optional<Affine> Evolution::ofPrevious(PHINode &Phi,
                                            Assumptions &Assumed) const {
  size_t Earlier = Assumed.Bets.size();
  std::optional<Affine> Next =
      affine(Phi.getIncomingValueForBlock(L.getLoopLatch()), &Assumed);
  if (!Next || Next->Start->getType() != Phi.getType() ||
      isPiecewise(Next->Start))
    return std::nullopt;
  auto StepBack = [&](Affine &Form) {
    Form.Start = A.SE.getMinusSCEV(Form.Start, Form.Step);
  };
  StepBack(*Next);
  for (Bet &Wager : drop_begin(Assumed.Bets, Earlier))
    StepBack(Wager.Moving);
  Assumed.Phis.emplace_back(&Phi, *Next);
  return Next;
}

std::optional<Bet> Evolution::asComparison(Value *Test,
                                           Assumptions &Assumed) const {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare)
    return std::nullopt;
  std::optional<Affine> Moving = affine(Compare->getOperand(0), &Assumed);
  std::optional<Affine> Bound = affine(Compare->getOperand(1), &Assumed);
  if (!Moving || !Bound)
    return std::nullopt;
  ICmpInst::Predicate Holds = Compare->getPredicate();
  if (Moving->Step->isZero()) {
    std::swap(Moving, Bound);
    Holds = ICmpInst::getSwappedPredicate(Holds);
  }
  const SCEV *Start = toInteger(A, Moving->Start),
             *Limit = toInteger(A, Bound->Start);
  if (!Start || !Limit || Moving->Step->isZero() || !Bound->Step->isZero())
    return std::nullopt;
  return Bet{Holds, {Start, Moving->Step}, Limit};
}

std::optional<Affine> Evolution::ofSelect(SelectInst &Select,
                                          Assumptions &Assumed) const {
  std::optional<Bet> Test = asComparison(Select.getCondition(), Assumed);
  if (!Test || !smallConstant(Test->Moving.Step))
    return std::nullopt;
  bool Repeats = isPiecewise(Test->Moving.Start);
  if (Repeats || !isAboutAnEnd(A, *Test, exactIterations(A, L, *this))) {
    Assumptions Needed = Assumed;
    std::optional<Affine> Form = ofEitherArm(Select, *Test, Needed);
    if (Form)
      Assumed = Needed;
    if (Form || Repeats)
      return Form;
  }
  bool Taken = isLikely(Test->Holds, Test->Bound);
  if (!Taken)
    Test->Holds = ICmpInst::getInversePredicate(Test->Holds);
  Assumed.Bets.push_back(*Test);
  return affine(Select.getOperand(Taken ? 1 : 2), &Assumed);
}

/// "a[broadcasts ? 0 : i]", in a body too large for LLVM to copy. The bet is on
/// the index that moves.
std::optional<Affine> Evolution::ofBroadcast(SelectInst &Select,
                                             Assumptions &Assumed) const {
  std::optional<Affine> IfTrue = affine(Select.getTrueValue()),
                        IfFalse = affine(Select.getFalseValue());
  if (!IfTrue || !IfFalse || IfTrue->Step->isZero() == IfFalse->Step->isZero())
    return std::nullopt;
  bool Wanted = IfFalse->Step->isZero();
  Condition Moves{CmpInst::ICMP_EQ, A.SE.getUnknown(Select.getCondition()),
                  A.SE.getConstant(APInt(1, Wanted)), /*IsBet=*/true};
  if (!is_contained(Assumed.Conditions, Moves))
    Assumed.Conditions.push_back(Moves);
  return Wanted ? IfTrue : IfFalse;
}

std::optional<Affine> Evolution::ofFixUp(Value *V, Assumptions &Assumed) const {
  constexpr unsigned Deepest = 3;
  for (auto [Phi, Form] : Assumed.Counters)
    if (Phi == V)
      return Form;
  if (auto *Select = dyn_cast<SelectInst>(V);
      Select && L.isInnermost() && L.isLoopInvariant(Select->getCondition()) &&
      A.DT.dominates(Select->getParent(), L.getLoopLatch()))
    return ofBroadcast(*Select, Assumed);
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth > Deepest)
    return std::nullopt;
  Assumed.Peels = true;
  if (auto *Phi = dyn_cast<PHINode>(V);
      Phi && Phi->getParent() == L.getHeader()) {
    Assumptions Needed = Assumed;
    std::optional<Affine> Form = ofCounter(*Phi, Needed);
    if (!Form)
      return ofPrevious(*Phi, Assumed);
    Assumed = Needed;
    return Form;
  }
  if (auto *Select = dyn_cast<SelectInst>(V))
    return ofSelect(*Select, Assumed);
  auto *Operation = dyn_cast<BinaryOperator>(V);
  return Operation ? ofRemainder(*Operation, Assumed) : std::nullopt;
}

std::optional<Affine> Evolution::ofCast(const SCEVCastExpr *Cast,
                                        Assumptions *Assumed,
                                        InnerIteration At) const {
  ScalarEvolution &SE = A.SE;
  std::optional<Affine> Form = affine(Cast->getOperand(), Assumed, At);
  Type *To = Cast->getType();
  if (!Form || isa<SCEVPtrToIntExpr>(Cast))
    return std::nullopt;
  if (isa<SCEVTruncateExpr>(Cast))
    return Affine{SE.getTruncateExpr(Form->Start, To),
                  SE.getTruncateExpr(Form->Step, To)};
  bool Signed = isa<SCEVSignExtendExpr>(Cast);
  const SCEV *Offset = SE.getZero(To);
  if (!Form->Step->isZero()) {
    // SCEV spells "i % 8" and "i & 7" as the extension of an odd-sized type,
    // which is meant to wrap.
    unsigned Bits = SE.getTypeSizeInBits(Form->Start->getType());
    if (!Assumed)
      return std::nullopt;
    if (!isIndexWidth(Bits) || isPiecewise(Form->Start))
      return ofWrappingCast(Cast, *Form, *Assumed);
    // Extending around the constant keeps a[i] and a[i + 5] a known way apart.
    if (const auto *Sum = dyn_cast<SCEVAddExpr>(Form->Start);
        Sum && isa<SCEVConstant>(Sum->getOperand(0))) {
      Offset = SE.getSignExtendExpr(Sum->getOperand(0), To);
      Form->Start = SE.getMinusSCEV(Sum, Sum->getOperand(0));
    }
    NoWrap Needed{*Form, smallConstant(Offset).value(), Signed};
    if (!is_contained(Assumed->Wraps, Needed))
      Assumed->Wraps.push_back(Needed);
  }
  return Affine{
      SE.getAddExpr(Offset, Signed ? SE.getSignExtendExpr(Form->Start, To)
                                   : SE.getZeroExtendExpr(Form->Start, To)),
      SE.getSignExtendExpr(Form->Step, To)};
}

std::optional<Affine> Evolution::ofSumOrProduct(const SCEVNAryExpr *S,
                                                Assumptions *Assumed,
                                                InnerIteration At) const {
  ScalarEvolution &SE = A.SE;
  std::optional<Affine> Total = affine(S->getOperand(0), Assumed, At);
  for (const SCEV *Operand : S->operands().drop_front()) {
    std::optional<Affine> Next = affine(Operand, Assumed, At);
    if (!Total || !Next)
      return std::nullopt;
    if (isa<SCEVAddExpr>(S))
      Total = {SE.getAddExpr(Total->Start, Next->Start),
               SE.getAddExpr(Total->Step, Next->Step)};
    else if (Total->Step->isZero() || Next->Step->isZero())
      Total = {SE.getMulExpr(Total->Start, Next->Start),
               SE.getAddExpr(SE.getMulExpr(Total->Start, Next->Step),
                             SE.getMulExpr(Total->Step, Next->Start))};
    else
      return std::nullopt;
  }
  return Total;
}

} // namespace lanewise
