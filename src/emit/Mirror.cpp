#include "emit/Mirror.h"
#include "emit/Lanes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

bool runsBackward(const Plan &P) {
  int Lead = 0;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess() && P.isContiguous(Id))
      Lead += smallConstant(P[Id].Form.Step) < 0 ? 1 : -1;
  return Lead > 0;
}

/// If \p V is a reversal, of what.
static Value *reversed(Value *V) {
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  return Shuffle && Shuffle->isReverse() &&
                 isa<PoisonValue>(Shuffle->getOperand(1)) &&
                 !is_contained(Shuffle->getShuffleMask(), PoisonMaskElem)
             ? Shuffle->getOperand(0)
             : nullptr;
}

/// \p V with its lanes reversed, if that costs nothing.
static Value *freelyMirrored(Builder &B, Value *V) {
  if (!V->getType()->isVectorTy() || (isa<Instruction>(V) && isSplatValue(V)))
    return V;
  return isa<Constant>(V) ? reverseLanes(B, V) : reversed(V);
}

static bool worksLaneByLane(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) ||
           Call->getIntrinsicID() == Intrinsic::arithmetic_fence;
  if (I.isCast())
    return lanesOf(&I) == lanesOf(I.getOperand(0));
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst>(I);
}

static bool ignoresOrder(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         Call->getCalledFunction()->getName().starts_with(
             "llvm.vector.reduce") &&
         (Call->arg_size() == 1 || Call->hasAllowReassoc());
}

/// The mask that does to mirrored operands what \p Shuffle does to its own.
static SmallVector<int> mirroredMask(const ShuffleVectorInst &Shuffle) {
  auto Lanes = static_cast<int>(lanesOf(Shuffle.getOperand(0)));
  return map_to_vector<12>(reverse(Shuffle.getShuffleMask()), [&](int Index) {
    return Index < 0 ? Index
                     : (Index / Lanes * Lanes) + (Lanes - 1 - (Index % Lanes));
  });
}

/// An operation that returns several vectors, such as a sum and its overflow.
static void sinkPastParts(WithOverflowInst &Call) {
  Builder B(&Call);
  Value *Left = freelyMirrored(B, Call.getLHS()),
        *Right = freelyMirrored(B, Call.getRHS());
  if (!Left || !Right || none_of(Call.args(), reversed))
    return;
  Value *Mirror = B.CreateBinaryIntrinsic(Call.getIntrinsicID(), Left, Right);
  for (User *U : Call.users())
    if (auto *Part = dyn_cast<ExtractValueInst>(U))
      Part->replaceAllUsesWith(
          reverseLanes(B, B.CreateExtractValue(Mirror, Part->getIndices())));
}

static void sinkPast(Instruction &I) {
  if (auto *Checked = dyn_cast<WithOverflowInst>(&I))
    return sinkPastParts(*Checked);
  if (Value *Inner = reversed(&I)) {
    if (Value *Original = reversed(Inner))
      I.replaceAllUsesWith(Original);
    return;
  }
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  bool HasLanes = I.getType()->isVectorTy() && (Shuffle || worksLaneByLane(I));
  if (!(HasLanes || ignoresOrder(I)) || none_of(I.operands(), reversed))
    return;
  Builder B(&I);
  auto Operands = map_to_vector(I.operands(),
                                [&](Value *V) { return freelyMirrored(B, V); });
  if (is_contained(Operands, nullptr))
    return;
  Instruction *Mirror = B.Insert(I.clone());
  for (auto [Index, V] : enumerate(Operands))
    Mirror->setOperand(Index, V);
  if (Shuffle)
    cast<ShuffleVectorInst>(Mirror)->setShuffleMask(mirroredMask(*Shuffle));
  I.replaceAllUsesWith(reverseLanes(B, Mirror));
}

void sinkReversals(Function &F) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      sinkPast(I);
}

} // namespace lanewise
