// Lane-wise operations on narrow integers that IR has no name for.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The opcode of x0 * w0 + x1 * w1 + ..., whose operands come in that order and
/// are half as wide as it. It wraps. All are signed, except for an x of 8 bits.
constexpr unsigned DotProduct = llvm::Instruction::UserOp1;

/// The magnitudes of weights of 8 bits add up to no more than this, so that no
/// part of their sum leaves 16 bits.
constexpr int64_t MostByteGain = 127;

} // namespace lanewise
