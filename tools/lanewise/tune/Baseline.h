// The last step of tune: the result must not be behind plain clang.
//
// The search tries only a few loops, so Lanewise may have slowed others that it
// never looked at. If the program is behind, those go back to LLVM, and if that
// is not enough, all loops do.
#pragma once

#include "tune/UserProgram.h"

namespace lanewise {

/// One plan file, timed against plain clang.
struct BaselineMatch {
  /// The loops that Lanewise may change.
  enum class Scope : uint8_t { AllLoops, TunedLoops, NoLoops };

  Scope Covers;
  /// Only clang's may be a failure.
  Costs Clang, Ours;

  bool isTimed() const { return Clang.Failure.empty(); }
  /// Above 1 if ours is ahead.
  double speedup() const { return Clang.usual() / Ours.usual(); }
};

/// Replaces \p Plans with \p OnlyTuned if it must, or with a file that leaves
/// all of \p Compiled to LLVM. The last match is that of the result.
llvm::Expected<std::vector<BaselineMatch>>
keepUpWithClang(UserProgram &Program, PlanFile &Plans, PlanFile OnlyTuned,
                llvm::ArrayRef<SurveyedRegion> Compiled);

} // namespace lanewise
