#include "emit/body/SlowMasks.h"
#include "compat/Intrinsics.h"
#include "emit/Primitives.h"
#include "emit/shuffle/GroupCode.h"
#include "legal/Granules.h"
#include "target/SetLanes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace lanewise {

void storeAvoidingMask(Builder &B, Arm &Code, Value *V, Value *Address,
                       Align Alignment, Value *Mask, const Target &Machine) {
  constexpr unsigned FewestInLoop = 8, MostInLoop = 64;
  BasicBlock *Full = Code.addBlock("lw.full"),
             *NotFull = Code.addBlock("lw.notfull"),
             *Some = Code.addBlock("lw.some"),
             *After = Code.addBlock("lw.stored");
  Value *Bits = B.CreateBitCast(Mask, B.getIntNTy(lanesOf(Mask)));
  B.CreateCondBr(B.CreateIsNull(B.CreateNot(Bits)), Full, NotFull);
  B.SetInsertPoint(NotFull);
  B.CreateCondBr(B.CreateIsNull(Bits), After, Some);
  for (BasicBlock *Block : {Full, Some}) {
    B.SetInsertPoint(Block);
    storeLanes(B, V, Address, Alignment, Block == Full ? nullptr : Mask);
    B.CreateBr(After);
  }
  if (lanesOf(V) >= FewestInLoop && lanesOf(V) <= MostInLoop &&
      !V->getType()->isPtrOrPtrVectorTy() &&
      !Machine.hasMaskedAccess(V->getType()->getScalarSizeInBits()))
    Some->getTerminator()->getPrevNode()->setMetadata(
        SetLanesTag, MDNode::get(B.getContext(), {}));
  B.SetInsertPoint(After);
}

/// \p Store has at least one lane.
static void loopOverSetLanes(Arm &Code, CallInst &Store) {
  Value *V = Store.getArgOperand(0), *Mask = maskOfAccess(Store);
  Type *Element = V->getType()->getScalarType();
  Builder B(&Store);
  AllocaInst *Copy = Code.addScratch(
      static_cast<int64_t>(V->getType()->getPrimitiveSizeInBits() / 8));
  B.CreateLifetimeStart(Copy);
  B.CreateAlignedStore(V, Copy, Copy->getAlign());
  Value *All = B.CreateZExt(B.CreateBitCast(Mask, B.getIntNTy(lanesOf(Mask))),
                            B.getInt64Ty());
  // Clearing a bit may take two cycles, so each half has a chain of its own.
  // One that has run out stores the last lane again.
  uint64_t Lower = maskTrailingOnes<uint64_t>(lanesOf(Mask) / 2);
  Value *Halves[] = {B.CreateAnd(All, Lower), B.CreateAnd(All, ~Lower)};
  Value *Last =
      B.CreateLShr(B.getInt64(uint64_t{1} << 63),
                   B.CreateBinaryIntrinsic(Intrinsic::ctlz, All, B.getTrue()));
  BasicBlock *Before = Store.getParent(),
             *Trip = Before->splitBasicBlock(&Store, "lw.lane"),
             *After = Trip->splitBasicBlock(&Store, "lw.lanes.end");
  Trip->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Trip);
  for (Value *&Half : Halves) {
    PHINode *Left = PHINode::Create(All->getType(), 2, "", Trip->begin());
    Value *Lane = B.CreateBinaryIntrinsic(Intrinsic::cttz,
                                          B.CreateOr(Left, Last), B.getTrue());
    Value *One = B.CreateLoad(Element, B.CreateGEP(Element, Copy, Lane));
    B.CreateAlignedStore(
        One, B.CreateGEP(Element, Store.getArgOperand(1), Lane), Align(1));
    Left->addIncoming(Half, Before);
    Half = B.CreateAnd(Left, B.CreateSub(Left, B.getInt64(1)));
    Left->addIncoming(Half, Trip);
  }
  markAsDone(B.CreateCondBr(B.CreateIsNotNull(B.CreateOr(Halves)), Trip, After),
             nullptr, /*MayUnroll=*/false);
  B.SetInsertPoint(&Store);
  B.CreateLifetimeEnd(Copy);
  Store.eraseFromParent();
}

void expandSetLaneStores(Arm &Code) {
  for (Instruction *Store : filter_to_vector(
           make_pointer_range(instructions(Code.function())),
           [](const Instruction *I) { return storesSetLanes(*I); }))
    loopOverSetLanes(Code, *cast<CallInst>(Store));
}

bool mayLoadAvoidingMask(const Analyses &A, Type *Ty, const Value *Address) {
  constexpr unsigned FewestLanes = 4, MostLanes = 32;
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  return Vector && isPowerOf2_32(Vector->getNumElements()) &&
         Vector->getNumElements() >= FewestLanes &&
         Vector->getNumElements() <= MostLanes && !Ty->isPtrOrPtrVectorTy() &&
         !A.Machine.hasMaskedAccess(Ty->getScalarSizeInBits()) &&
         !A.Machine.suffers(Fault::MemoryTags) && !A.checksReads() &&
         Address->getType()->getPointerAddressSpace() == 0;
}

/// An aligned vector lies in one page. So this loads the two that hold the
/// lanes, each only if \p Bits wants one of its own, and cuts them to fit.
static Value *loadAcrossPages(Builder &B, Arm &Code, Type *Ty, Value *Address,
                              Value *Bits, const Target &Machine) {
  uint64_t Bytes = Ty->getPrimitiveSizeInBits() / 8,
           LaneBytes = Ty->getScalarSizeInBits() / 8;
  Value *Skew =
      B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), Bytes - 1);
  Value *InFirst = B.CreateSub(B.getInt64(Bytes), Skew);
  auto BitsFrom = [&](Value *Byte) {
    return B.CreateShl(B.getInt64(-1), B.CreateLShr(Byte, Log2_64(LaneBytes)));
  };
  // A misaligned lane may be in both.
  Value *Lanes[] = {
      B.CreateNot(BitsFrom(B.CreateAdd(InFirst, B.getInt64(LaneBytes - 1)))),
      BitsFrom(InFirst)};
  Value *Starts[] = {B.CreateNeg(Skew), InFirst};
  AllocaInst *Both = Code.addScratch(static_cast<int64_t>(2 * Bytes));
  B.CreateLifetimeStart(Both);
  for (unsigned Half : {0, 1}) {
    Value *From = B.CreateSelect(
        B.CreateIsNotNull(B.CreateAnd(Bits, Lanes[Half])),
        B.CreatePtrAdd(Address, Starts[Half]), readableZeros(B, Bytes));
    B.CreateAlignedStore(loadAhead(B, Ty, From, Machine),
                         B.CreatePtrAdd(Both, B.getInt64(Half * Bytes)),
                         Align(1));
  }
  Value *Whole = B.CreateAlignedLoad(Ty, B.CreatePtrAdd(Both, Skew), Align(1));
  B.CreateLifetimeEnd(Both);
  return Whole;
}

Value *loadAvoidingMask(Builder &B, Arm &Code, Type *Ty, Value *Address,
                        Value *Mask, const Target &Machine) {
  uint64_t Bytes = Ty->getPrimitiveSizeInBits() / 8;
  Value *InPage =
      B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), PageBytes - 1);
  BasicBlock *Within = Code.addBlock("lw.inpage"),
             *Across = Code.addBlock("lw.across"),
             *After = Code.addBlock("lw.loaded");
  B.CreateCondBr(
      B.CreateICmpULE(InPage, B.getInt64(PageBytes - Bytes)), Within, Across,
      MDBuilder(B.getContext()).createBranchWeights(PageBytes - Bytes, Bytes));
  PHINode *Loaded = PHINode::Create(Ty, 2, "", After);
  B.SetInsertPoint(Within);
  Loaded->addIncoming(loadAhead(B, Ty, Address, Machine), Within);
  B.CreateBr(After);
  B.SetInsertPoint(Across);
  Value *Bits = B.CreateZExt(B.CreateBitCast(Mask, B.getIntNTy(lanesOf(Mask))),
                             B.getInt64Ty());
  Loaded->addIncoming(loadAcrossPages(B, Code, Ty, Address, Bits, Machine),
                      Across);
  B.CreateBr(After);
  B.SetInsertPoint(After);
  // As from a masked load: see DeadLanes.h.
  return Ty->isFPOrFPVectorTy()
             ? B.CreateSelect(Mask, Loaded, Constant::getNullValue(Ty))
             : Loaded;
}

} // namespace lanewise
