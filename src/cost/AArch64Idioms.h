// Groups of IR instructions that AArch64's back end turns into one.
#pragma once

#include "target/Target.h"
#include "llvm/IR/IntrinsicInst.h"

namespace lanewise {

/// The N of the ldN or stN that the load or store \p Access becomes, or 0.
unsigned structuredFactor(const llvm::Instruction &Access);
/// Whether such an access does the shuffle \p I.
bool isInsideStructured(const llvm::Instruction &I);

/// The narrow operand that the partial reduction \p Call reads directly, in a
/// dot product or a widening operation; null if it needs its wide terms.
const llvm::Value *narrowSource(const llvm::IntrinsicInst &Call,
                                const Target &Machine);
/// Whether \p I is an extension or a product that only such calls use.
bool isInsidePartialSum(const llvm::Instruction &I, const Target &Machine);

/// Whether \p I can double the width of its operands itself, as smull, uaddl
/// and uaddw do.
bool isLongOperation(const llvm::User &I);

/// Whether the sum \p I is done by the instruction of an operand: mla, uadalp,
/// uabd, or a scalar addition that shifts.
bool isInsideOperand(const llvm::Instruction &I);

/// Whether \p I is a negation that fnmul, fmsub or fmls does.
bool isInsideProduct(const llvm::Instruction &I);

/// Whether \p Mask is only used in the lanes of \p Bits that it was made in.
bool keepsItsWidth(const llvm::Value &Mask, unsigned Bits);

/// Whether \p I only makes addresses that a gather or a scatter can make.
bool isInsideGather(const llvm::Instruction &I);

} // namespace lanewise
