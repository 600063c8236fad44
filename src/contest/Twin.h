// A copy of a small function that is left to LLVM, and takes what an arm
// declines.
//
//   long keep(int *out, const int *in, long n) {
//     if (n < 64) return keep.stock(out, in, n);   // A jump.
//     ...
//
// Strips and nests need many registers, and the back end saves those at the
// function's entry, on every path that has a loop. For a call of a few cycles,
// that is a third more. The jump comes before it. Where the back end
// cannot put off saving them, as in a loop with several exits, the rest of the
// function becomes keep.lanewise.
#pragma once

#include "compat/Branches.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

bool isTwin(const llvm::Function &F);

/// Whether \p F could end by jumping to a copy of itself.
bool mayJumpToCopy(const llvm::Function &F);
/// Ends the block at \p B, which is in \p From, with such a jump.
void emitJump(llvm::IRBuilder<> &B, llvm::Function &From, llvm::Function &To);
/// Makes \p Part private, to be kept and dropped with \p F.
void makePartOf(llvm::Function &F, llvm::Function &Part, bool IsBeforeLto);
/// Lets \p F use \p Other, which does the same, in place of a new twin.
void nameTwin(llvm::Function &F, const llvm::Function &Other);
/// The name must not reach a linker, which renames private functions.
void forgetNamedTwin(llvm::Function &F);

class Twin {
public:
  /// Whether \p F, which has not been changed yet, could have one.
  static bool suits(const llvm::Function &F);

  Twin(llvm::Function &F, bool IsBeforeLto);
  /// Deletes the copy if nothing calls it.
  ~Twin();
  Twin(const Twin &) = delete;
  Twin &operator=(const Twin &) = delete;

  /// Gives the copy what \p Tests decline, as far as the arguments tell.
  /// Returns the function that then has the arms.
  llvm::Function &takeOver(llvm::ArrayRef<CondBrInst *> Tests,
                           bool HasOneWayOut);

private:
  llvm::Function &F;
  llvm::Function *Copy;
};

} // namespace lanewise
