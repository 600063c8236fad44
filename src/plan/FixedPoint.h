// Lane-wise operations on narrow integers that IR has no name for.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The opcode of x0 * w0 + x1 * w1 + ..., whose operands come in that order and
/// are half as wide as it. It wraps. All are signed, except for an x of 8 bits.
constexpr unsigned DotProduct = llvm::Instruction::UserOp1;

/// The opcode of (x << Bits) / y, for uniform unsigned numbers with x < y.
constexpr unsigned BinaryFraction = llvm::Instruction::UserOp2;

/// The magnitudes of weights of 8 bits add up to no more than this, so that no
/// part of their sum leaves 16 bits.
constexpr int64_t MostByteGain = 127;

/// (x Combine y) >> Shift, computed exactly and then cut to the operands' type.
struct Scaled {
  enum Opcode : uint8_t {
    HighProduct = llvm::Instruction::OtherOpsEnd,
    UnsignedHighProduct,
    /// The operands are never both the least number.
    RoundedProduct,
    HalfSum,
    UnsignedHalfSum,
    RoundedHalfSum,
    UnsignedRoundedHalfSum,
  };

  Opcode Own;
  llvm::StringLiteral Name;
  llvm::Instruction::BinaryOps Combine;
  bool IsSigned;
  /// Whether half of the last place that is kept is added first.
  bool Rounds;
  Feature Instruction;

  unsigned shift(unsigned Bits) const {
    return Combine == llvm::Instruction::Add ? 1 : Bits - Rounds;
  }
  uint64_t bias(unsigned Bits) const {
    return uint64_t{Rounds} << (shift(Bits) - 1);
  }
  /// Null unless \p N is one.
  static const Scaled *of(const Node &N);
};

} // namespace lanewise
