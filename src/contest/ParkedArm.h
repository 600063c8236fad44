// Keeps an arm beside its region while LLVM's vectorizers work on the region.
//
//   preheader: br (call @lanewise.choose()), ours, stock
//   ours:      call @lanewise.arm(inputs), then a switch to the exits
//   stock:     the region, for LLVM to do as it likes
#pragma once

#include "compat/Branches.h"
#include "emit/arm/Arm.h"

namespace lanewise {

/// The blocks of an arm that has been moved into its function.
struct Spliced {
  /// The entry comes first.
  llvm::SmallVector<llvm::WeakVH, 0> Blocks;
  /// The one that goes to LLVM's code, if any.
  llvm::WeakVH Declined;

  /// Null if the arm is gone.
  llvm::BasicBlock *entry() const {
    return Blocks.empty() ? nullptr
                          : llvm::cast_or_null<llvm::BasicBlock>(Blocks[0]);
  }
  /// The branches at its start that decline.
  llvm::SmallVector<CondBrInst *> tests() const;
};

class ParkedArm {
public:
  /// Keeps the analyses in \p A true.
  ParkedArm(const Analyses &A, const Region &R, std::unique_ptr<Arm> Candidate);

  /// The edge into LLVM's arm. Nothing if the region has been deleted.
  std::optional<llvm::BasicBlockEdge> stockEdge() const;
  /// Whether \p Block is reached only through that edge. It needs no analysis,
  /// so it can be asked while a pass is at work.
  bool isInStockArm(const llvm::BasicBlock *Block) const;
  /// Whether the original region stays even if the arm wins.
  bool mayDecline() const { return Code->declining() != nullptr; }
  bool handsOver() const { return Code->handsOver(); }

  /// Folds the branch. If the arm is kept, it is moved into the function.
  Spliced resolve(bool KeepOurs);

private:
  llvm::SmallVector<llvm::BasicBlock *> splice(llvm::CallInst &Call);

  std::unique_ptr<Arm> Code;
  llvm::WeakVH Choice;
};

/// Deletes the code that resolve() has cut off.
void removeLosers(llvm::Function &F);
/// Deletes the declaration of lanewise.choose, once nothing calls it.
void forgetChoiceMarker(llvm::Module &M);

} // namespace lanewise
