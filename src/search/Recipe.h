// A winning plan, in terms that also hold in another copy of its function.
#pragma once

#include "emit/skeleton/Skeleton.h"
#include "search/Options.h"
#include "llvm/IR/PassManager.h"

namespace lanewise {

struct Recipe {
  bool IsScalar = true;
  /// The plan's words, and how many with the same are proposed before it.
  llvm::SmallVector<llvm::StringRef, 2> Words;
  unsigned Namesakes = 0;
  Shape S;
  /// Whether it runs in strips, or in a nest.
  bool NeedsManyRegisters = false;
  /// As in Blueprint.
  CountRange Taken;
  std::optional<BreakEvenLanes> Even;

  /// The strategies that did not get to replace a plan.
  llvm::SmallVector<std::string, 0> LeftOut;

  static Recipe of(const Plan &P, llvm::ArrayRef<Plan> Proposed, Shape S);

  /// The finished arm, for which \p R's function has been made ready. Legality
  /// is proved anew, and null means that it could not be.
  std::unique_ptr<Arm> follow(const Analyses &A, const Region &R,
                              const Options &Opts,
                              llvm::FunctionAnalysisManager &FAM) const;
};

/// The two kinds of arm, as they are priced.
std::unique_ptr<Arm> makeScalarArm(const Region &R,
                                   llvm::FunctionAnalysisManager &FAM);
std::unique_ptr<Arm> makeArm(const Analyses &A, const Blueprint &What,
                             llvm::FunctionAnalysisManager &FAM);

} // namespace lanewise
