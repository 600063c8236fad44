#include "emit/arm/Branches.h"

using namespace llvm;

namespace lanewise {

void emitIf(Builder &B, Arm &Code, Value *Test, const Twine &Name,
            function_ref<void()> Then) {
  if (auto *Known = dyn_cast<ConstantInt>(Test)) {
    if (Known->isOne())
      Then();
    return;
  }
  BasicBlock *Taken = Code.addBlock(Name), *After = Code.addBlock("lw.next");
  B.CreateCondBr(Test, Taken, After);
  B.SetInsertPoint(Taken);
  Then();
  if (!B.GetInsertBlock()->getTerminator())
    B.CreateBr(After);
  After->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(After);
}

void emitCounted(Builder &B, Arm &Code, Counter Range, const Twine &Name,
                 function_ref<Value *(Value *)> Trip) {
  BasicBlock *Before = B.GetInsertBlock(), *Header = Code.addBlock(Name);
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *Number = B.CreatePHI(B.getInt64Ty(), 2, Name + ".index");
  Value *GoesOn = Trip(Number);
  Value *Next = B.CreateNUWAdd(Number, Range.Step);
  if (Range.End) {
    Value *Remains = Range.Step == B.getInt64(1)
                         ? B.CreateICmpNE(Next, Range.End)
                         : B.CreateICmpULT(Next, Range.End);
    GoesOn = GoesOn ? B.CreateAnd(GoesOn, Remains) : Remains;
  }
  Number->addIncoming(Range.Begin, Before);
  Number->addIncoming(Next, B.GetInsertBlock());
  BasicBlock *After = Code.addBlock(Name + ".end");
  Instruction *Latch = B.CreateCondBr(GoesOn, Header, After);
  markAsDone(Latch, nullptr, /*MayUnroll=*/false);
  // Split into two branches, the first would have work sunk below it, and
  // spill.
  if (!isa<CmpInst>(GoesOn))
    Latch->setMetadata(LLVMContext::MD_unpredictable,
                       MDNode::get(B.getContext(), {}));
  B.SetInsertPoint(After);
}

} // namespace lanewise
