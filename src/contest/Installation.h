// Puts the winners of a contest into the function itself. Their arms are parked
// while LLVM's passes make the code that they can fall back on.
#pragma once

#include "contest/Contest.h"
#include "contest/ParkedArm.h"
#include "contest/Twin.h"

namespace lanewise {

class Installation {
public:
  /// Parks the arms. A decision that cannot be carried out is taken back.
  Installation(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
               const Options &Opts, Outcome &Decided, bool IsBeforeLto);

  /// Moves the arms in, after LLVM's passes. Returns the function that they
  /// end up in.
  llvm::Function &finish();

  /// Whether \p Block is LLVM's code for a region that an arm has won.
  bool replaces(const llvm::BasicBlock *Block) const;

private:
  void markFallbacks() const;

  llvm::Function &F;
  Target Machine;
  llvm::MutableArrayRef<Decision> Decisions;
  llvm::SmallVector<std::pair<size_t, ParkedArm>, 0> Parked;
  std::optional<Twin> Untouched;
  /// The decision whose arm declines to that.
  size_t Twinned = 0;
  bool TwinnedHasOneExit = true;
};

} // namespace lanewise
