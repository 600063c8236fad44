// Calls that a managed runtime erases later, and that return the address that
// they were given.
#pragma once

#include "llvm/ADT/StringMap.h"
#include <optional>

namespace llvm {
class Value;
} // namespace llvm

namespace lanewise {

class PointerIntrinsics {
public:
  PointerIntrinsics() { add("julia.gc_loaded", 1); }

  /// Declares that \p Name returns the address in its argument \p Argument.
  void add(llvm::StringRef Name, unsigned Argument) { Table[Name] = Argument; }

  /// If \p V is a call to such a function, the argument with the address.
  std::optional<unsigned> addressArgument(const llvm::Value *V) const;

private:
  llvm::StringMap<unsigned> Table;
};

} // namespace lanewise
