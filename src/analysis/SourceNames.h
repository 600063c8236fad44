// Instructions, in the words of the source that they came from.
#pragma once

#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace lanewise {

/// Such as "the store to 'y' on line 12". Names need debug information; without
/// it this says what it can. Empty for null.
std::string describe(const llvm::Instruction *I);

} // namespace lanewise
