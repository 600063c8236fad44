#include "analysis/Evolution.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise {

/// Larger expressions would cost more to compute than the loop can gain.
constexpr unsigned LargestExpression = 64;

bool Evolution::isInvariant(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || !L.contains(I) || Invariants.contains(I);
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
  return Varies ? nullptr : S;
}

std::optional<Affine> Evolution::affine(Value *V, Assumptions *Assumed,
                                        InnerIteration At) const {
  if (!A.SE.isSCEVable(V->getType()) ||
      A.SE.getTypeSizeInBits(V->getType()) > 64)
    return std::nullopt;
  Assumptions Needed;
  std::optional<Affine> Form =
      affine(A.SE.getSCEV(V), Assumed ? &Needed : nullptr, At);
  for (const NoWrap &Assumption : Needed)
    if (Form && !is_contained(*Assumed, Assumption))
      Assumed->push_back(Assumption);
  return Form;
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
    if (auto Argument = A.Identities.addressArgument(Leaf->getValue())) {
      Value *Address = cast<CallInst>(Leaf->getValue())->getOperand(*Argument);
      return affine(SE.getSCEV(Address), Assumed, At);
    }
    return std::nullopt;
  }
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(S))
    return ofCast(Cast, Assumed, At);
  if (isa<SCEVAddExpr, SCEVMulExpr>(S))
    return ofSumOrProduct(cast<SCEVNAryExpr>(S), Assumed, At);
  return std::nullopt;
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
  if (!Form->Step->isZero()) {
    // SCEV spells "i % 8" and "i & 7" as the extension of an odd-sized type,
    // which is meant to wrap.
    unsigned Bits = SE.getTypeSizeInBits(Form->Start->getType());
    if (!Assumed || Bits != 32)
      return std::nullopt;
    Assumed->push_back({*Form, Signed});
  }
  return Affine{Signed ? SE.getSignExtendExpr(Form->Start, To)
                       : SE.getZeroExtendExpr(Form->Start, To),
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
