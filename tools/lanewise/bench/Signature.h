// A function's parameters as numbers and arrays of numbers, if that is all they
// are. Debug information has their names, and what the pointers point to.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

namespace lanewise {

struct NumberType {
  /// Ours, as in "u16", and C's.
  llvm::StringLiteral Name, InC;
  unsigned Bits;
  bool IsFloat = false, IsSigned = false;

  static llvm::Expected<const NumberType *> named(llvm::StringRef Name);
  bool holds(double Number) const;
};

/// What holds an array's elements.
enum class Holder : uint8_t {
  Pointer,
  Span,
  /// A std::span whose type gives its length.
  FixedSpan,
  Vector,
  /// A std::vector of them.
  Rows
};

struct Parameter {
  std::string Name;
  /// For an array, that of its elements, or null if it is not known.
  const NumberType *Type = nullptr;
  bool IsArray = false;
  /// The numbers in one element: it may be a row, or a record of one type.
  uint64_t Width = 1;
  Holder HeldBy = Holder::Pointer;
  /// The length of a FixedSpan.
  uint64_t Extent = 0;
  /// Whether the function gets a container's address, and whether that is
  /// const.
  bool IsIndirect = false, IsConst = false;
  /// Whether a vector is the function's own, and so no output.
  bool IsConsumed = false;

  bool isContainer() const { return HeldBy != Holder::Pointer; }
};

struct Signature {
  std::string Symbol;
  std::vector<Parameter> Parameters;
  /// Null for void. A pointer is a u64.
  const NumberType *Result = nullptr;
  /// Pointer, unless the result is a vector of such numbers.
  Holder ResultHeldBy = Holder::Pointer;

  /// The error says what stands in the way.
  static llvm::Expected<Signature> of(const llvm::Function &F);
};

} // namespace lanewise
