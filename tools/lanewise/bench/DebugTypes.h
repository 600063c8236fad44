// What debug information says of a function's types.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"

namespace lanewise {

/// Without typedefs and qualifiers. Null is void.
const llvm::DIType *unqualified(const llvm::DIType *Ty);
/// The same, and an enumeration is its integer type.
const llvm::DIType *bare(const llvm::DIType *Ty);
/// Whether \p Ty has the qualifier const, perhaps through typedefs.
bool isConst(const llvm::DIType *Ty);

/// \p Ty, if it is a pointer or a reference.
const llvm::DIDerivedType *asPointer(const llvm::DIType *Ty);
/// \p Ty, if it is an instance of the template std::\p Name.
const llvm::DICompositeType *asStandard(const llvm::DIType *Ty,
                                        llvm::StringRef Name);
/// The template argument of \p Instance at \p Index, if that is a type.
const llvm::DIType *typeArgument(const llvm::DICompositeType &Instance,
                                 unsigned Index);
/// The size that a std::array or a std::span has in its type.
std::optional<uint64_t> fixedExtent(const llvm::DICompositeType &Instance);

struct DeclaredParameter {
  /// An identifier, even if the source has none.
  std::string Name;
  const llvm::DIType *Type;
};
/// Starts with `this`, if there is one. Nothing without full debug information.
std::optional<std::vector<DeclaredParameter>>
declaredParameters(const llvm::Function &F);
const llvm::DIType *declaredResult(const llvm::Function &F);

} // namespace lanewise
