// Tables that are read with shuffles.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

bool fitsInRegisters(llvm::Type *Entry, unsigned Entries,
                     const Target &Machine);

/// The lanes of \p Table, which fits in registers, at \p Indices.
llvm::Value *lookUp(Builder &B, llvm::Value *Table, llvm::Value *Indices,
                    const Target &Machine);

/// The same for a longer table of bytes, which is loaded 16 at a time.
llvm::Value *lookUpInBlocks(Builder &B, llvm::Value *Address, const Table &Own,
                            llvm::Value *Indices, const Target &Machine);

} // namespace lanewise
