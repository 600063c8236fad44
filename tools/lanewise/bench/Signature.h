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

struct Parameter {
  std::string Name;
  /// For an array, that of its elements, or null if it is not known.
  const NumberType *Type = nullptr;
  bool IsArray = false;
  /// The numbers in one element: it may be a row, or a record of one type.
  uint64_t Width = 1;
};

struct Signature {
  std::string Symbol;
  std::vector<Parameter> Parameters;
  /// Null for void. A pointer is a u64.
  const NumberType *Result = nullptr;

  /// The error says what stands in the way.
  static llvm::Expected<Signature> of(const llvm::Function &F);
};

} // namespace lanewise
