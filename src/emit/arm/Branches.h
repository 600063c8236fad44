// Structured control flow inside an arm. Each leaves the builder after it.
#pragma once

#include "emit/Lanes.h"
#include "emit/arm/Arm.h"

namespace lanewise {

/// Runs \p Then if \p Test holds, and goes on after it unless it branched.
void emitIf(Builder &B, Arm &Code, llvm::Value *Test, const llvm::Twine &Name,
            llvm::function_ref<void()> Then);

/// The iterations from Begin, in steps of Step, while they are below End. There
/// is at least one.
struct Counter {
  llvm::Value *Begin;
  /// Null if only the trips can end the loop.
  llvm::Value *End;
  llvm::Value *Step;
};

/// Runs \p Trip for each of \p Range. It may return whether to go on, or null.
void emitCounted(Builder &B, Arm &Code, Counter Range, const llvm::Twine &Name,
                 llvm::function_ref<llvm::Value *(llvm::Value *)> Trip);

} // namespace lanewise
