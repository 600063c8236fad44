// Operations that plain IR cannot express, or that the back end would not find.
// Only this and AArch64Primitives.cpp have target intrinsics and inline
// assembly.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// \p V with \p Lanes lanes: cut off, or padded with zeros.
llvm::Value *resize(Builder &B, llvm::Value *V, unsigned Lanes);

/// A load that may reach past the end of its object, though not into another
/// page. No ordinary load can say that: alias analysis would conclude that it
/// does not touch a smaller object at all, and delete the stores to that.
llvm::Value *loadAhead(Builder &B, llvm::Type *Ty, llvm::Value *Address,
                       const Target &Machine);

/// A place where that many bytes are there to be read.
llvm::Constant *readableZeros(Builder &B, unsigned Bytes);

/// \p Address if \p Mask has a lane and \p Stops, which may be null, has none.
/// Otherwise a place where a \p Ty is there to be read.
llvm::Value *addressIfReached(Builder &B, llvm::Type *Ty, llvm::Value *Address,
                              llvm::Value *Mask, llvm::Value *Stops);

/// How many terms of \p Narrow type go into each lane of a sum.
unsigned termsPerSum(llvm::Type *Narrow, llvm::Type *Sum);
/// On x86, the sums of groups of the terms that \p Kind makes of two vectors.
llvm::Value *sumInGroups(Builder &B, llvm::Value *First, llvm::Value *Second,
                         NarrowTerm::Form Kind, llvm::Type *Sum,
                         const Target &Machine);

/// The instruction \p What, which works within each block, on whole blocks.
llvm::Value *applyInBlocks(Builder &B, Feature What, llvm::Value *First,
                           llvm::Value *Second, const Target &Machine);

/// The most lanes that compress() and expand() take at once.
unsigned lanesToCompress(unsigned Bytes, const Target &Machine);
/// The lanes of \p V that are in \p Mask, moved to the front.
llvm::Value *compress(Builder &B, llvm::Value *V, llvm::Value *Mask,
                      const Target &Machine);
/// Consecutive elements from \p Address, in the lanes of \p Mask.
llvm::Value *expand(Builder &B, llvm::Type *Ty, llvm::Value *Address,
                    llvm::Value *Mask, const Target &Machine);
/// How many lanes \p Mask has set, as an i64.
llvm::Value *countLanes(Builder &B, llvm::Value *Mask, const Target &Machine);

/// On x86, so many \p Bytes that repeat the 16 at \p Address, which are read as
/// by loadAhead().
llvm::Value *repeatBlockAhead(Builder &B, unsigned Bytes, llvm::Value *Address,
                              const Target &Machine);

/// Each 16 bytes of \p Indices pick from the same 16 bytes of \p Table.
llvm::Value *permuteBytes(Builder &B, llvm::Value *Table, llvm::Value *Indices,
                          const Target &Machine);

} // namespace lanewise
