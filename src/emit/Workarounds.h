// The rewrites of an arm that keep it clear of the back end's faults.
#pragma once

#include "target/Target.h"

namespace lanewise {

enum class ArmStage : uint8_t {
  /// Before the arm is priced, for a rewrite that changes its instructions.
  Emitted,
  /// After its last clean-up, for one that only hides something.
  Finished,
};

/// Makes those of \p Stage that \p Machine needs.
void workAroundFaults(llvm::Function &Code, const Target &Machine,
                      ArmStage Stage);

} // namespace lanewise
