#include "emit/Balance.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

static void balance(const Loop &L, const Profile &Cpu) {
  double Adds = 0, Multiplies = 0, Loads = 0;
  SmallPtrSet<const Value *, 16> Carried;
  SmallVector<Instruction *> Movable;
  for (Instruction &I : *L.getHeader()) {
    if (!I.getType()->isVectorTy() || !I.getType()->isFPOrFPVectorTy())
      continue;
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    Intrinsic::ID Callee = Call ? Call->getIntrinsicID() : 0;
    bool IsAdd =
        is_contained({Instruction::FAdd, Instruction::FSub}, I.getOpcode());
    // A multiply-add takes longer, which a carried chain would feel.
    if (isa<PHINode>(I) ||
        any_of(I.operands(), [&](Value *V) { return Carried.contains(V); }))
      Carried.insert(&I);
    else if (IsAdd)
      Movable.push_back(&I);
    Loads += isa<LoadInst>(I);
    Adds += IsAdd || isa<SelectInst>(I) ||
            is_contained({Intrinsic::minnum, Intrinsic::maxnum,
                          Intrinsic::minimum, Intrinsic::maximum},
                         Callee);
    Multiplies += I.getOpcode() == Instruction::FMul ||
                  Callee == Intrinsic::fmuladd || Callee == Intrinsic::fma;
  }
  // An addition that takes in a product is a multiply-add already.
  erase_if(Movable, [](Instruction *I) {
    return I->hasAllowContract() && any_of(I->operands(), [](Value *V) {
             return isa<Instruction>(V) &&
                    cast<Instruction>(V)->getOpcode() == Instruction::FMul;
           });
  });
  // Loads that are folded into a multiply-add need a copy of the other operand.
  double Fewest = std::max((Adds + Multiplies) / 2 * 1.2,
                           Loads / Cpu.VectorLoads * Cpu.FloatAddPipes);
  auto Moved = static_cast<size_t>(std::max(0.0, Adds - Fewest));
  if (std::min(Moved, Movable.size()) < 2)
    return;

  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  SmallDenseMap<Type *, Value *, 2> Ones;
  for (Instruction *I : ArrayRef(Movable).take_front(Moved)) {
    Value *&One = Ones[I->getType()];
    if (!One) { // The fence keeps the back end from undoing this.
      B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
      One = B.CreateArithmeticFence(ConstantFP::get(I->getType(), 1),
                                    I->getType());
    }
    B.SetInsertPoint(I);
    Value *Second = I->getOperand(1);
    Value *Fused = B.CreateIntrinsic(
        Intrinsic::fma, I->getType(),
        {I->getOpcode() == Instruction::FSub ? B.CreateFNeg(Second) : Second,
         One, I->getOperand(0)});
    I->replaceAllUsesWith(Fused);
    I->eraseFromParent();
  }
}

void balancePipes(Function &Code, const Target &Machine) {
  const Profile &Cpu = *Machine.Cpu;
  if (!Machine.HasFma || Machine.isAArch64() ||
      Cpu.FloatAddPipes + Cpu.MultiplyPipes > std::ceil(Cpu.VectorPipes))
    return;
  DominatorTree DT(Code);
  LoopInfo LI(DT);
  for (const Loop *L : LI.getLoopsInPreorder())
    if (L->isInnermost() && L->getLoopPreheader())
      balance(*L, Cpu);
}

} // namespace lanewise
