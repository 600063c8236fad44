// What sets one instruction set apart from another. Code outside this folder
// asks by these names, and the tables in x86/ and aarch64/ have the answers.
#pragma once

#include <cstdint>

namespace lanewise {

/// What a machine may do in one instruction.
enum class Feature : uint8_t {
  /// Picks the bytes of a block by a vector of indices; and from four blocks.
  ByteShuffle,
  LongByteShuffle,
  /// Picks 32-bit lanes from a whole register by a vector of indices.
  WordPermute,
  /// Picks lanes of 16 bits or more from two whole registers.
  AnyPermute,
  Blend,
  /// Takes a window on two registers.
  Slide,
  Compress,

  Extend,
  /// Narrows 32 bits to 16, with unsigned saturation; with signed.
  UnsignedPack,
  SignedPack,
  /// The same from 16 bits to 8.
  UnsignedBytePack,
  SignedBytePack,
  /// Narrows one register to any width.
  Truncate,
  Round,
  UnsignedConversion,

  /// Integer arithmetic in more than one block.
  WideIntegers,
  /// Of signed 32-bit lanes, in 32 bits or in 64.
  WordProduct,
  /// Adds up the distances of eight bytes; the products of two words.
  ByteDistanceSum,
  PairProductSum,
  /// Of two unsigned bytes and two signed ones.
  BytePairProductSum,
  /// Of four of each, in 32 bits.
  ByteQuadProductSum,
  /// The upper half of the product of two words; all but its top bit, rounded.
  HighProduct,
  UnsignedHighProduct,
  RoundedProduct,
  /// Half the sum of two bytes or words, rounded down; rounded up.
  HalfSum,
  UnsignedHalfSum,
  Average,
  UnsignedAverage,
  LongCompare,
  UnsignedCompare,
  /// A mask is a bit for each lane, and any operation can have one.
  MaskRegisters,
  /// Counts the bits of an integer register.
  BitCount,

  /// Arithmetic takes an operand from memory; an unaligned vector; a vector
  /// that it shifts.
  MemoryOperand,
  VectorMemoryOperand,
  ShiftedMemoryOperand,
  /// Moves any one lane to or from memory.
  LaneAccess,
  SplatLoad,
  /// Loads or stores the fields of records, each in its own register.
  StructuredAccess,
  Gather,
  Scatter,
};

/// What the back end or the hardware does badly, and plans must stay clear of.
enum class Fault : uint8_t {
  // emit/Workarounds.cpp rewrites an arm for these. Each rewrite's header
  // explains its fault.
  SveForms,
  ShortDistanceSums,
  ChainedSignExtensions,
  NarrowingStores,
  BlendedStores,
  ShiftedMasks,
  ByteSplats,

  /// A load that spans two recent stores waits until both are in the cache.
  StraddledLoads,
  /// Zeros are shifted in with an instruction that waits for its destination.
  ExpandsToShift,
  /// A mask with more lanes than a register has bytes goes to another block of
  /// code bit by bit.
  SplitsLongMasks,
  /// Floats become bytes half a register at a time.
  SlowFloatsToBytes,
  /// A select on a carried scalar may become a branch.
  SelectsBranch,

  /// A lane that is masked off, in a page that is absent, takes some 200 ns.
  MaskAssists,
  /// Masked loads stream badly from memory.
  SlowMaskedStreams,
  /// A write to a part of an integer register waits for the rest.
  PartialRegisters,
  /// Memory may be protected 16 bytes at a time.
  MemoryTags,
};

} // namespace lanewise
