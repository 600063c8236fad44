#include "emit/arm/Arm.h"
#include "compat/Branches.h"
#include "compat/Intrinsics.h"
#include "emit/arm/Attributes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

/// A private function that is compiled as \p Parent is.
static Function *createLike(Function &Parent, FunctionType *Ty) {
  Function *F = Function::Create(Ty, GlobalValue::PrivateLinkage,
                                 "lanewise.arm", Parent.getParent());
  inheritAttributes(*F, Parent);
  return F;
}

Arm::Arm(const Region &R) : Where(R) {
  LLVMContext &Context = R.Preheader->getContext();
  F = createLike(*R.Preheader->getParent(),
                 FunctionType::get(Type::getVoidTy(Context), false));
  addBlock("lw.setup");
  Return = addBlock("lw.exit");
  IRBuilder<> B(Return);
  Outputs.emplace_back(nullptr, B.CreatePHI(B.getInt32Ty(), 2));
  for (BasicBlock *Exit : R.Exits)
    for (PHINode &Phi : Exit->phis())
      Outputs.emplace_back(&Phi, B.CreatePHI(Phi.getType(), 2));
}

Arm::~Arm() {
  Originals.clear();
  F->eraseFromParent();
}

BasicBlock *Arm::addBlock(const Twine &Name) const {
  return BasicBlock::Create(F->getContext(), Name, F, Return);
}

AllocaInst *Arm::addSlot(Type *Ty) const {
  return IRBuilder<>(&F->getEntryBlock(), F->getEntryBlock().begin())
      .CreateAlloca(Ty);
}

AllocaInst *Arm::addScratch(int64_t Bytes) const {
  AllocaInst *Scratch =
      addSlot(ArrayType::get(Type::getInt8Ty(F->getContext()), Bytes));
  Scratch->setAlignment(Align(16)); // More would realign the stack.
  return Scratch;
}

Value *Arm::presentPlace(int64_t Bytes, bool ForStores) {
  AllocaInst *&Place = Present[ForStores];
  if (!Place)
    Place = addScratch(Bytes);
  else if (std::cmp_less(Place->getAllocatedType()->getArrayNumElements(),
                         Bytes))
    Place->setAllocatedType(
        ArrayType::get(Type::getInt8Ty(F->getContext()), Bytes));
  return Place;
}

Value *Arm::input(Input Outside) {
  auto *V = dyn_cast<Value *>(Outside);
  if (V && !isa<Instruction, Argument>(V))
    return V;
  Instruction *&Placeholder = Placeholders[Outside];
  if (!Placeholder) {
    Type *Ty = V ? V->getType() : cast<const SCEV *>(Outside)->getType();
    Placeholder = new FreezeInst(PoisonValue::get(Ty));
    Placeholder->insertInto(&F->getEntryBlock(), F->getEntryBlock().begin());
  }
  return Placeholder;
}

void Arm::leave(BasicBlock *From, BasicBlock *Exit, PhiValues Values) {
  for (auto [Outside, Inside] : Outputs) {
    Value *V = PoisonValue::get(Inside->getType());
    if (!Outside)
      V = ConstantInt::get(Inside->getType(),
                           find(Where.Exits, Exit) - Where.Exits.begin() +
                               (Exit == Where.Blocks.front()));
    else if (Outside->getParent() == Exit)
      V = Values(*Outside);
    Inside->addIncoming(V, From);
  }
  createJump(Return, From);
}

void markAsDone(Instruction *Latch, MDNode *OriginalId, bool MayUnroll) {
  LLVMContext &Context = Latch->getContext();
  SmallVector<MDNode *, 2> Added{
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.isvectorized"),
                            ConstantAsMetadata::get(ConstantInt::get(
                                Type::getInt32Ty(Context), 1))})};
  SmallVector<StringRef> Dropped{
      "llvm.loop.vectorize.", "llvm.loop.interleave.", "llvm.loop.isvectorized",
      "llvm.loop.parallel_accesses"};
  if (!MayUnroll) {
    Dropped.push_back("llvm.loop.unroll.");
    Added.push_back(MDNode::get(
        Context, MDString::get(Context, "llvm.loop.unroll.disable")));
  }
  Latch->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(Context, OriginalId, Dropped, Added));
}

/// An array whose life is within the region would be dead in the copy, as far
/// as the function's markers say. So the copy has one of its own.
void Arm::copyLocalArrays(ValueToValueMapTy &Copies) const {
  SmallDenseMap<const Value *, Instruction *, 2> Own;
  for (BasicBlock *Block : Where.Blocks)
    for (Instruction &I : *Block)
      if (auto *Array = dyn_cast_or_null<AllocaInst>(lifetimeSlot(I));
          Array && !Own.contains(Array)) {
        Own[Array] = Array->clone();
        Own[Array]->setDebugLoc({});
        Own[Array]->dropUnknownNonDebugMetadata();
        Own[Array]->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
        Own[Array]->insertBefore(F->getEntryBlock(),
                                 F->getEntryBlock().begin());
      }
  for (BasicBlock *Block :
       Own.empty() ? ArrayRef<BasicBlock *>() : Where.Blocks)
    for (Instruction &I : *Block)
      for (Value *V : I.operand_values()) {
        int64_t Offset = 0;
        if (Instruction *Array =
                V->getType()->isPointerTy() && !Copies.count(V)
                    ? Own.lookup(GetPointerBaseWithConstantOffset(
                          V, Offset, I.getDataLayout()))
                    : nullptr) {
          IRBuilder<> B(Array->getParent(), std::next(Array->getIterator()));
          Copies[V] = B.CreatePtrAdd(Array, B.getInt64(Offset));
        }
      }
}

void Arm::copyBlocks(ValueToValueMapTy &Copies) {
  for (BasicBlock *Block : Where.Blocks) {
    BasicBlock *Copy = CloneBasicBlock(Block, Copies, "", F);
    Copy->moveBefore(Return);
    Copies[Block] = Copy;
  }
  copyLocalArrays(Copies);
  auto CopyOf = [&](Value *V) -> Value * {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : input(V);
  };

  for (BasicBlock *Block : Where.Blocks)
    for (Instruction &I : *Block) {
      auto *Copy = cast<Instruction>(Copies[&I]);
      if (I.isLifetimeStartOrEnd()) {
        Copy->eraseFromParent();
        continue;
      }
      Copy->dropDbgRecords();
      Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      for (Use &U : Copy->operands()) {
        auto *To = dyn_cast<BasicBlock>(U);
        U.set(To && !Where.contains(To) ? addBlock("lw.scalar.exit")
                                        : CopyOf(U));
        if (To && !Where.contains(To))
          leave(cast<BasicBlock>(U), To, [&](PHINode &Phi) {
            return CopyOf(Phi.getIncomingValueForBlock(Block));
          });
      }
      if (auto *Phi = dyn_cast<PHINode>(Copy))
        for (unsigned Index : seq(Phi->getNumIncomingValues()))
          Phi->setIncomingBlock(
              Index, cast<BasicBlock>(Copies[Phi->getIncomingBlock(Index)]));
      if (isa<LoadInst>(I) || (I.getType()->isIntOrPtrTy() && !isa<PHINode>(I)))
        Originals[Copy] = &I;
      if (&I == Where.Call)
        Copy->setMetadata(LongCallTag, MDNode::get(I.getContext(), {}));
    }
}

void Arm::copyRegion(ValueToValueMapTy &Copies) {
  FromStart = addBlock("lw.fallback");
  ScalarPreheader = addBlock("lw.scalar.ph");
  Copies[Where.Preheader] = ScalarPreheader;
  copyBlocks(Copies);
  if (Where.TheLoop)
    for (Loop *L : Where.TheLoop->getLoopsInPreorder())
      markAsDone(cast<Instruction>(Copies[L->getLoopLatch()->getTerminator()]),
                 L->getLoopID(), /*MayUnroll=*/true);

  // Each header phi starts from a phi here, which resume() can add to.
  auto *Header = cast<BasicBlock>(Copies[Where.Blocks.front()]);
  IRBuilder<> B(ScalarPreheader);
  for (PHINode &Phi : Header->phis()) {
    PHINode *Start = B.CreatePHI(Phi.getType(), 2);
    Start->addIncoming(Phi.getIncomingValueForBlock(ScalarPreheader),
                       FromStart);
    Phi.setIncomingValueForBlock(ScalarPreheader, Start);
  }
  B.CreateBr(Header);
  createJump(ScalarPreheader, FromStart);
}

BasicBlock *Arm::scalarCode() {
  if (ValueToValueMapTy Copies; !FromStart)
    copyRegion(Copies);
  return FromStart;
}

void Arm::startAnotherCopy(
    const Loop &Inner,
    function_ref<Value *(IRBuilder<> &, PHINode &, Value *)> Start) {
  ValueToValueMapTy Copies;
  copyRegion(Copies);
  auto *Before = cast<BasicBlock>(Copies[Inner.getLoopPreheader()]);
  IRBuilder<> B(Before->getTerminator());
  for (PHINode &Original : Inner.getHeader()->phis()) {
    auto *Phi = cast<PHINode>(Copies[&Original]);
    Phi->setIncomingValueForBlock(
        Before, Start(B, Original, Phi->getIncomingValueForBlock(Before)));
  }
}

BasicBlock *Arm::declined() {
  if (!Declined) {
    Declined = addBlock("lw.declined");
    leave(cast<BasicBlock>(Declined), nullptr, nullptr);
  }
  return cast<BasicBlock>(Declined);
}

void Arm::handOver(BasicBlock *From, PhiValues Values) {
  BasicBlock *Header = Where.Blocks.front();
  if (!std::exchange(HandsOver, true))
    for (PHINode &Phi : Header->phis()) {
      PHINode *Start = IRBuilder<>(Return).CreatePHI(Phi.getType(), 2);
      for (BasicBlock *Other : predecessors(Return))
        Start->addIncoming(PoisonValue::get(Phi.getType()), Other);
      Outputs.emplace_back(&Phi, Start);
    }
  leave(From, Header, Values);
}

void Arm::resume(BasicBlock *From, PhiValues Values) {
  scalarCode();
  for (auto [Original, Start] :
       zip(Where.Blocks.front()->phis(), ScalarPreheader->phis()))
    Start.addIncoming(Values(Original), From);
  createJump(ScalarPreheader, From);
}

Arm::Interruption Arm::interruptScalarCode(Value *Iterations) {
  DeleteDeadBlock(std::exchange(FromStart, ScalarPreheader), nullptr,
                  /*KeepOneInputPHIs=*/true);
  BasicBlock *Header = ScalarPreheader->getSingleSuccessor();
  BasicBlock *Latch = *find_if(predecessors(Header), [&](BasicBlock *From) {
    return From != ScalarPreheader;
  });
  BasicBlock *Counting = addBlock("lw.budget");
  Interruption Result;
  Result.Block = addBlock("lw.handback");
  Latch->getTerminator()->replaceSuccessorWith(Header, Counting);
  for (auto [Original, Phi] :
       zip(Where.Blocks.front()->phis(), Header->phis())) {
    Value *Next = Result.Next[&Original] = Phi.getIncomingValueForBlock(Latch);
    Phi.removeIncomingValueIf([&Phi, Latch](unsigned Index) {
      return Phi.getIncomingBlock(Index) == Latch;
    });
    Phi.addIncoming(Next, Counting);
  }
  IRBuilder<> B(Counting);
  B.SetCurrentDebugLocation(Where.location());
  PHINode *Left =
      PHINode::Create(B.getInt64Ty(), 2, "lw.left", Header->begin());
  Value *Fewer = B.CreateSub(Left, B.getInt64(1));
  Left->addIncoming(Iterations, ScalarPreheader);
  Left->addIncoming(Fewer, Counting);
  markAsDone(B.CreateCondBr(B.CreateIsNull(Fewer), Result.Block, Header),
             Where.TheLoop->getLoopID(), /*MayUnroll=*/false);
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  return Result;
}

void Arm::seal() {
  Placeholders.remove_if([](auto &Entry) {
    bool Unused = Entry.second->use_empty();
    if (Unused)
      Entry.second->eraseFromParent();
    return Unused;
  });
  auto *Results = StructType::get(
      F->getContext(),
      map_to_vector(Outputs, [](auto &O) { return O.second->getType(); }));
  IRBuilder<> B(Return);
  Value *All = PoisonValue::get(Results);
  for (auto [Field, Output] : enumerate(Outputs))
    All = B.CreateInsertValue(All, Output.second, Field);
  B.CreateRet(All);

  auto Parameters =
      map_to_vector(Placeholders, [](auto &P) { return P.second->getType(); });
  Function *Sealed =
      createLike(*F, FunctionType::get(Results, Parameters, false));
  Sealed->splice(Sealed->end(), F);
  std::exchange(F, Sealed)->eraseFromParent();
  for (auto [Entry, Parameter] : zip(Placeholders, F->args())) {
    Entry.second->replaceAllUsesWith(&Parameter);
    std::exchange(Entry.second, nullptr)->eraseFromParent();
  }
}

} // namespace lanewise
