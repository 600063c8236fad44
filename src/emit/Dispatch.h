// Keeps an arm beside its region while LLVM's vectorizers work on the region.
//
//   preheader: br (call @lanewise.choose(count)), ours, stock
//   ours:      call @lanewise.arm(inputs), then a switch to the exits
//   stock:     the region, for LLVM to do as it likes
#pragma once

#include "emit/Arm.h"

namespace lanewise {

class Dispatch {
public:
  /// Keeps the analyses in \p A true. \p Count, if any, is kept for resolve().
  Dispatch(const Analyses &A, const Region &R, std::unique_ptr<Arm> Candidate,
           const llvm::SCEV *Count);

  /// The edge into LLVM's arm. Nothing if the region has been deleted.
  std::optional<llvm::BasicBlockEdge> stockEdge() const;
  /// Whether \p Block is reached only through that edge. It needs no analysis,
  /// so it can be asked while a pass is at work.
  bool isInStockArm(const llvm::BasicBlock *Block) const;
  /// Whether the original region stays even if the arm wins.
  bool mayDecline() const { return Code->declining() != nullptr; }

  /// Folds the branch. If the arm is kept, it is moved into the function, and
  /// this returns its blocks. With a \p LeastCount, the branch stays, and tests
  /// that.
  llvm::SmallVector<llvm::BasicBlock *> resolve(bool KeepOurs,
                                                uint64_t LeastCount);

private:
  llvm::SmallVector<llvm::BasicBlock *> splice(llvm::CallInst &Call);

  std::unique_ptr<Arm> Code;
  llvm::WeakVH Choice;
};

/// Deletes the losing arms, and hoists what is invariant in \p Spliced out of
/// the enclosing loops: no LICM runs after us.
void tidyAfterDispatch(llvm::Function &F, llvm::ArrayRef<llvm::WeakVH> Spliced);

} // namespace lanewise
