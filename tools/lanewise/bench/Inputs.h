// Writes the driver for a function of pointers and scalars. It is plain C, so
// that a user who outgrows the flags can start from it.
#pragma once

#include "bench/Signature.h"
#include "bench/Sweep.h"

namespace lanewise {

/// The items of --size, --values and --type, each ARRAY=TEXT.
struct ArrayFlags {
  std::vector<std::string> Sizes, Values, Types;
};

struct GeneratedInputs {
  struct Input {
    std::string Name, Type, Values;
    /// Empty for a scalar.
    std::string Size;
  };

  std::string Driver;
  std::vector<Input> Inputs;
  /// How often run() calls the function.
  uint64_t Calls = 1;
  /// What each call of buffer(), and each result, is for.
  std::vector<std::string> Buffers, Results;
};

llvm::Expected<GeneratedInputs> generateInputs(Signature Of,
                                               llvm::ArrayRef<Setting> Settings,
                                               const ArrayFlags &Arrays);

} // namespace lanewise
