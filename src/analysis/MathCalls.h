// Calls of the C math library, and the intrinsics that stand for them.
#pragma once

#include "analysis/Region.h"
#include "target/MathLibrary.h"

namespace lanewise {

enum class MathKind : uint8_t {
  /// A square root that sets errno.
  Root,
  /// lrint and llrint; lround and llround.
  ToNearestEven,
  ToNearestAway,
  /// One of those in MathLibrary.h.
  Other,
};

/// Nothing, unless \p Call is one of those, on floats or doubles.
std::optional<MathKind> mathKindOf(const Analyses &A,
                                   const llvm::CallInst &Call);
/// The same for a call that is known to be one.
MathKind mathKindOf(const llvm::CallInst &Call);

/// Of the source of a node, which may be null.
bool setsErrno(const llvm::Value *Call);

/// Whether some access in \p R may be to the errno that \p Call sets.
bool maySeeErrno(const Analyses &A, const Region &R,
                 const llvm::CallInst &Call);

} // namespace lanewise
