#include "emit/arm/Setup.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace lanewise {

Setup::Setup(const Analyses &A, const Plan &P, Arm &Code)
    : B(&Code.function().getEntryBlock()), A(A), P(P), Code(Code) {
  B.SetCurrentDebugLocation(P.Where->location());
}

Value *Setup::value(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !P.Where->contains(I->getParent()))
    return Code.input(V);
  if (Value *Copy = Known.lookup(I))
    return Copy;
  if (auto *Phi = dyn_cast<PHINode>(I)) // All that it chooses from is equal.
    return value(Phi->getIncomingValue(
        std::max(0, Phi->getBasicBlockIndex(P.Where->Preheader))));
  Instruction *Copy = I->clone();
  for (Use &U : Copy->operands())
    U.set(value(U));
  Copy->dropUBImplyingAttrsAndMetadata();
  Copy->dropPoisonGeneratingAnnotations();
  Code.Originals[Copy] = I;
  return Known[I] = B.Insert(Copy);
}

Value *Setup::uniform(NodeId Id) {
  const Node &N = P[Id];
  if (N.Kind == Op::Input)
    return value(N.Source);
  if (Value *Done = Known.lookup(&N))
    return Done;
  auto Operands =
      map_to_vector(N.Operands, [&](NodeId In) { return uniform(In); });
  if (N.Kind != Op::Relayout)
    return Known[&N] = apply(B, N, Operands, 1, A.Machine);
  return Known[&N] =
             concatenate(B, map_to_vector(N.picks(), [&](unsigned Pick) {
                           return Operands[Pick];
                         }));
}

Value *Setup::expandSum(const SCEVAddExpr *Sum) {
  // SCEV puts constants first. Added last, they fold into addresses.
  SmallVector<const SCEV *> Terms(reverse(Sum->operands()));
  std::ranges::stable_partition(
      Terms, [](const SCEV *S) { return !S->isNonConstantNegative(); });
  std::ranges::stable_partition(
      Terms, [](const SCEV *S) { return S->getType()->isPointerTy(); });
  Value *Total = expand(Terms[0]);
  for (const SCEV *Term : drop_begin(Terms))
    if (Total->getType()->isPointerTy())
      Total = B.CreatePtrAdd(Total, expand(Term));
    else if (Term->isNonConstantNegative())
      Total = B.CreateSub(Total, expand(A.SE.getNegativeSCEV(Term)));
    else
      Total = B.CreateAdd(Total, expand(Term));
  return Total;
}

/// \p S, given its \p Operands. It is no sum.
static Value *operate(Builder &B, const SCEV *S,
                      SmallVector<Value *> Operands) {
  auto Fold = [&](auto Combine) {
    Value *Total = Operands.pop_back_val();
    for (Value *Next : reverse(Operands))
      Total = Combine(Total, Next);
    return Total;
  };
  auto Extremum = [&](Intrinsic::ID Which) {
    return Fold([&](Value *X, Value *Y) {
      if (X->getType()->isIntegerTy())
        return B.CreateBinaryIntrinsic(Which, X, Y);
      return B.CreateSelect(
          B.CreateICmp(MinMaxIntrinsic::getPredicate(Which), X, Y), X, Y);
    });
  };
  switch (S->getSCEVType()) {
  case scTruncate:
    return B.CreateTrunc(Operands[0], S->getType());
  case scZeroExtend:
    return B.CreateZExt(Operands[0], S->getType());
  case scSignExtend:
    return B.CreateSExt(Operands[0], S->getType());
  case scPtrToInt:
    return B.CreateFreeze(B.CreatePtrToInt(Operands[0], S->getType()));
  case scMulExpr:
    return Fold([&](Value *X, Value *Y) { return B.CreateMul(X, Y); });
  case scUDivExpr:
    return B.CreateUDiv(Operands[0], B.CreateBinaryIntrinsic(
                                         Intrinsic::umax, Operands[1],
                                         ConstantInt::get(S->getType(), 1)));
  case scSMaxExpr:
    return Extremum(Intrinsic::smax);
  case scUMaxExpr:
    return Extremum(Intrinsic::umax);
  case scSMinExpr:
    return Extremum(Intrinsic::smin);
  default: // With no poison about, a sequential minimum is a plain one.
    return Extremum(Intrinsic::umin);
  }
}

Value *Setup::expand(const SCEV *S) {
  if (const auto *Constant = dyn_cast<SCEVConstant>(S))
    return Constant->getValue();
  if (Value *Done = Known.lookup(S))
    return Done;
  Value *V = nullptr;
  const auto *Outer = dyn_cast<SCEVAddRecExpr>(S);
  if (Outer && (Outer->getLoop() == P.Where->TheLoop ||
                SCEVExprContains(S, IsaPred<SCEVUDivExpr>))) {
    assert(Outer->isAffine() && "only what Evolution accepts can be expanded");
    // LLVM's expander, which makes the arm's arguments, would divide unguarded.
    const SCEV *Trip = A.SE.getAddRecExpr(A.constant(0), A.constant(1),
                                          Outer->getLoop(), SCEV::FlagAnyWrap);
    V = evaluate(B, {Outer->getStart(), Outer->getOperand(1)}, expand(Trip));
  } else if (isa<SCEVUnknown, SCEVAddRecExpr>(S)) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(S);
    V = Leaf ? value(Leaf->getValue()) : Code.input(S);
    bool IsDefined = Leaf && isa<Argument, Constant>(Leaf->getValue()) &&
                     isGuaranteedNotToBeUndefOrPoison(Leaf->getValue());
    if (V->getType()->isIntegerTy() && !IsDefined)
      V = B.CreateFreeze(V);
  } else if (const auto *Sum = dyn_cast<SCEVAddExpr>(S)) {
    V = expandSum(Sum);
  } else {
    V = operate(B, S, map_to_vector(S->operands(), [&](const SCEV *Op) {
                  return expand(Op);
                }));
  }
  return Known[S] = V;
}

static Value *advance(Builder &At, Value *Start, Value *Step,
                      Value *Iteration) {
  Value *Distance =
      At.CreateMul(At.CreateTrunc(Iteration, Step->getType()), Step);
  return Start->getType()->isPointerTy() ? At.CreatePtrAdd(Start, Distance)
                                         : At.CreateAdd(Start, Distance);
}

Value *Setup::expandAt(Builder &At, const SCEV *S, Value *Iteration) {
  if (P.Nested->Loops.isFixed(S))
    return expand(S);
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    Instruction *V = cast<Instruction>(Leaf->getValue())->clone();
    for (Use &U : V->operands())
      U.set(expandAt(At, A.SE.getSCEV(U), Iteration));
    V->dropUnknownNonDebugMetadata();
    V->dropPoisonGeneratingFlags();
    if (isa<LoadInst>(At.Insert(V)))
      V->setMetadata(LLVMContext::MD_invariant_load,
                     MDNode::get(At.getContext(), {}));
    return V->getType()->isIntegerTy() ? At.CreateFreeze(V) : V;
  }
  auto Operands = map_to_vector(S->operands(), [&](const SCEV *Op) {
    return expandAt(At, Op, Iteration);
  });
  if (isa<SCEVAddRecExpr>(S))
    return advance(At, Operands[0], Operands[1], Iteration);
  if (!isa<SCEVAddExpr>(S))
    return operate(At, S, Operands);
  // SCEV puts constants first. Added last, they fold into addresses.
  std::ranges::stable_partition(
      Operands, [](Value *V) { return !V->getType()->isPointerTy(); });
  Value *Total = Operands.pop_back_val();
  for (Value *Term : reverse(Operands))
    Total = Total->getType()->isPointerTy() ? At.CreatePtrAdd(Total, Term)
                                            : At.CreateAdd(Total, Term);
  return Total;
}

Value *offsetFrom(Builder &B, Value *Origin, Value *Offset) {
  using namespace PatternMatch;
  Value *Base = nullptr;
  ConstantInt *Ahead = nullptr;
  if (match(Offset, m_Add(m_Value(Base), m_ConstantInt(Ahead))))
    return B.CreateAdd(B.CreateAdd(Origin, Base), Ahead);
  return B.CreateAdd(Origin, Offset);
}

Value *Setup::evaluate(Builder &At, Affine Form, Value *Iteration,
                       Value *Drift) {
  auto Drifted = [&](Value *V) {
    return Drift ? advance(At, V, ConstantInt::get(Drift->getType(), 1), Drift)
                 : V;
  };
  if (Form.Step->isZero())
    return Drifted(expand(Form.Start));
  // "i + 8" becomes an offset from "i", which the other copies share.
  using namespace PatternMatch;
  Value *Base = nullptr;
  ConstantInt *Ahead = nullptr;
  Value *Start = expand(Form.Start), *Step = expand(Form.Step);
  if (match(Iteration, m_Add(m_Value(Base), m_ConstantInt(Ahead))))
    return advance(At, evaluate(At, Form, Base, Drift), Step, Ahead);
  return advance(At, Drifted(Start), Step, Iteration);
}

Value *Setup::address(Builder &At, const Node &N, Value *Iteration,
                      function_ref<Value *(NodeId)> Via) {
  if (N.Via == NoNode)
    return evaluate(At, N.Form, Iteration);
  Affine Base = P[N.Via].Form;
  Affine Offset{A.SE.getMinusSCEV(N.Form.Start, Base.Start),
                A.SE.getMinusSCEV(N.Form.Step, Base.Step)};
  Value *Through = Via(N.Via);
  return At.CreatePtrAdd(Through, evaluate(At, Offset, Iteration));
}

Value *Setup::address(Builder &At, const Node &N, Value *Iteration) {
  return address(At, N, Iteration, [&](NodeId Via) {
    return callIdentity(At, P[Via], address(At, P[Via], Iteration));
  });
}

Value *Setup::callIdentity(Builder &At, const Node &N, Value *Address) {
  unsigned Argument = A.Identities.addressArgument(N.Source).value();
  Instruction *Call = cast<Instruction>(N.Source)->clone();
  for (Use &U : Call->operands())
    U.set(U.getOperandNo() == Argument ? Address : value(U));
  return At.Insert(Call);
}

void Setup::loadEarly(Value *Iteration) {
  const SCEV *Passed = nullptr;
  for (const EarlyLoad &Early : P.EarlyLoads) {
    if (Early.Reached && Early.Reached != std::exchange(Passed, Early.Reached))
      bailIf(B.CreateIsNull(expand(Early.Reached)));
    const Node &N = P[Early.Load];
    Value *Load = B.CreateAlignedLoad(N.Ty, address(B, N, B.getInt64(0)),
                                      N.access().Alignment);
    Code.Originals[Load] = N.Source;
    if (Early.Step && Iteration) // Forms count from the loop's first.
      Load =
          advance(B, Load, expand(A.SE.getNegativeSCEV(Early.Step)), Iteration);
    Known[N.Source] = Load;
  }
}

/// Not so rare that the back end stops aligning the loops behind it.
void markUnlikely(Instruction *Branch) {
  Branch->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(Branch->getContext()).createBranchWeights(1, 15));
}

void Setup::bailIf(Value *Fails, BasicBlock *Target) {
  if (Fails == B.getFalse())
    return;
  BasicBlock *Next = Code.addBlock("lw.guarded");
  if (!Target)
    Target = Fallback ? Fallback : Code.declined();
  markUnlikely(B.CreateCondBr(Fails, Target, Next));
  B.SetInsertPoint(Next);
}

void Setup::declineIf(Value *Holds) {
  if (Holds == B.getFalse())
    return;
  BasicBlock *Next = Code.addBlock("lw.taken");
  // Short counts feel a taken branch, and long ones do not.
  B.CreateCondBr(Holds, Code.declined(), Next,
                 MDBuilder(B.getContext()).createBranchWeights(3, 2));
  B.SetInsertPoint(Next);
}

BasicBlock *Setup::finish() {
  BasicBlock *Next = Code.addBlock("lw.vector");
  B.SetInsertPoint(B.CreateBr(Next));
  return Next;
}

} // namespace lanewise
