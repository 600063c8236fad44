#include "emit/arm/Scratch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

bool makesCalls(const Function &F) {
  return any_of(instructions(F), [](auto &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
           !Call->doesNotReturn() &&
           !Call->getCalledOperand()->getName().starts_with("lanewise.");
  });
}

void moveScratch(AllocaInst &Scratch, Function &Into) {
  constexpr uint64_t MostInFrame = 128;
  SmallVector<User *> Markers(Scratch.users());
  erase_if(Markers, std::not_fn(IsaPred<LifetimeIntrinsic>));
  auto *Start = find_if(Markers, [](User *U) {
    return cast<CallInst>(U)->getIntrinsicID() == Intrinsic::lifetime_start;
  });
  if (Start == Markers.end() || Into.doesNotRecurse() || !makesCalls(Into) ||
      Scratch.getAllocationSize(Into.getDataLayout())->getFixedValue() <=
          MostInFrame) {
    Scratch.moveBefore(Into.getEntryBlock(), Into.getEntryBlock().begin());
    return;
  }
  IRBuilder<> B(cast<Instruction>(*Start));
  Value *Top = B.CreateStackSave();
  Scratch.moveBefore(B.GetInsertPoint());
  for (User *Marker : Markers) {
    B.SetInsertPoint(cast<Instruction>(Marker));
    if (Marker != *Start)
      B.CreateStackRestore(Top);
    cast<Instruction>(Marker)->eraseFromParent();
  }
}

} // namespace lanewise
