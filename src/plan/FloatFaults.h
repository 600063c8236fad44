// Which floating-point operations can raise an exception on harmless operands.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Whether some finite operands are outside the domain of an operation on
/// floats.
bool isPartial(unsigned Opcode, llvm::Intrinsic::ID Which);
/// The same for a node, which may be of any kind.
bool isPartial(const Plan &P, const Node &N);

} // namespace lanewise
