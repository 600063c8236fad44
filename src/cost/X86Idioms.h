// Groups of IR instructions that x86's back end turns into few, and what it
// makes of the bits that it knows.
#pragma once

#include "target/Target.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

/// An operation on extended lanes that is done on the narrow ones.
struct NarrowOperation {
  enum class Kind : uint8_t {
    /// abs(ext(a) - ext(b)) is max(a, b) - min(a, b), extended.
    Distance,
    /// a[2i] * b[2i] + a[2i+1] * b[2i+1] is pmaddwd.
    PairedProducts,
  };
  Kind What;
  const llvm::Instruction *Result;
  /// The width of the operands.
  unsigned Bits;

  /// The one that \p I is the result of, or a part of.
  static std::optional<NarrowOperation> around(const llvm::Instruction &I);
};

/// Whether \p I is a product of signed numbers that fit half a lane.
bool multipliesHalves(const llvm::Instruction &I);

/// Whether the high half of such a factor is zero, or is made so at no cost.
/// Then pmaddwd gives the product.
bool hasNoHighHalf(const llvm::Value *Factor, const llvm::DataLayout &DL);

/// Whether packing, which saturates, leaves the lanes of \p Trunc as they are.
bool fitsItsPacks(const llvm::Instruction &Trunc, const Target &Machine);

/// Whether \p V takes one member of each record, only to extend it to the
/// record's size. That is a mask or a shift where it lies.
bool isExtendedInPlace(const llvm::Value *V);

/// The width of the lanes that were compared to make \p Mask, if that is near.
std::optional<unsigned> comparedBits(const llvm::Value *Mask);

/// If \p I helps to join neighbouring bytes in memory into a number, the last
/// step of that. One load and a byte swap do it all.
const llvm::Instruction *joinedBytesAround(const llvm::Instruction &I);

/// Whether \p Store puts a narrow constant just after another, so that the two
/// are merged.
bool continuesConstant(const llvm::StoreInst &Store);

/// Whether the select \p V is a minps or a maxps.
bool isFloatExtremum(const llvm::Value *V);

} // namespace lanewise
