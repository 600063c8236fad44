// The primitives that take other instructions on AArch64 than on x86.
#pragma once

#include "emit/Lanes.h"
#include "llvm/IR/InlineAsm.h"

namespace lanewise::aarch64 {

/// Loads \p Bits bits, at most 128. Under 64, they come in an i64.
llvm::InlineAsm *loadInstruction(Builder &B, unsigned Bits);

/// \p Total plus the products of \p First and \p Second, each in any lane.
llvm::Value *addProducts(Builder &B, llvm::Value *Total, NarrowTerm::Form Kind,
                         llvm::Value *First, llvm::Value *Second,
                         const Target &Machine);

/// The bytes of \p Table, which has at most 256, at \p Indices.
llvm::Value *lookUpBytes(Builder &B, llvm::Value *Table, llvm::Value *Indices);

} // namespace lanewise::aarch64
