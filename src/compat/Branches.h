// LLVM 23 splits BranchInst into CondBrInst and UncondBrInst, and deprecates
// it. Nothing outside this file names it.
#pragma once

#include "llvm/IR/Instructions.h"

namespace lanewise {

struct CondBrInst : llvm::BranchInst {
  static bool classof(const llvm::Value *V) {
    const auto *Branch = llvm::dyn_cast<llvm::BranchInst>(V);
    return Branch && Branch->isConditional();
  }
};

inline bool isBranch(const llvm::Value *V) {
  return llvm::isa<llvm::BranchInst>(V);
}

inline bool isBranchOrSwitch(const llvm::Value *V) {
  return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(V);
}

inline llvm::Instruction *createJump(llvm::BasicBlock *To,
                                     llvm::InsertPosition At = nullptr) {
  return llvm::BranchInst::Create(To, At);
}

inline llvm::Instruction *createFork(llvm::Value *Test,
                                     llvm::BasicBlock *IfTrue,
                                     llvm::BasicBlock *IfFalse) {
  return llvm::BranchInst::Create(IfTrue, IfFalse, Test);
}

} // namespace lanewise
