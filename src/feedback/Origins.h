// Where in the source a region comes from. Inlining, unrolling and unswitching
// make many regions of one loop, and the user thinks of them as one.
#pragma once

#include <cstdint>

namespace llvm {
class DILocation;
} // namespace llvm

namespace lanewise {

/// A hash that the copies of the code at \p At share. A library's loop does
/// other work for each caller, so each call of it is an origin of its own.
uint64_t originOf(const llvm::DILocation &At);

} // namespace lanewise
