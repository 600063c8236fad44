// How a generated driver passes a std::vector or a std::span, with the helpers
// of lanewise_containers.h.
#pragma once

#include "bench/Signature.h"

namespace lanewise {

/// A container of the driver, whose elements are in the array arg_NAME.
struct ContainerCode {
  const Parameter &Of;
  /// In C, for one call.
  std::string Length, Rows;
  /// Whether those are the same for every call.
  bool IsSteady;

  /// The parameter's type.
  std::string type() const;
  void writeDeclarations(llvm::raw_ostream &OS) const;
  /// Follows the array's setup. Returns how many buffers it adds.
  unsigned writeSetup(llvm::raw_ostream &OS) const;
  std::string argument() const;

private:
  std::string loan() const;
  bool isLentOnce() const { return IsSteady && Of.IsConst; }
};

/// Whether \p HeldBy owns its elements, so that a call may move them.
inline bool isVector(Holder HeldBy) {
  return HeldBy == Holder::Vector || HeldBy == Holder::Rows;
}

/// A statement that frees what the vector at \p Pointer has allocated.
std::string vectorRelease(llvm::StringRef Pointer, Holder HeldBy);
/// A statement that reports the numbers in it, as one result.
std::string vectorReport(llvm::StringRef Pointer, Holder HeldBy,
                         const NumberType &Type);

} // namespace lanewise
