// Conversions of floats to integers that x86's back end does the long way.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// \p From in lanes of type \p To. Null unless \p Opcode is such a conversion.
llvm::Value *convertOnX86(Builder &B, unsigned Opcode, llvm::Value *From,
                          llvm::Type *To, const Target &Machine);

} // namespace lanewise
