// The machine that one function is compiled for.
#pragma once

#include "machine/Profile.h"
#include <optional>

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace lanewise {

/// Each x86 level includes the ones before it.
enum class Isa : uint8_t { Neon, Sse2, Sse4, Avx2, Avx512 };

/// Most x86 shuffles stay inside blocks of this size.
constexpr unsigned BlockBits = 128;

struct Target {
  Isa Level = Isa::Sse2;
  /// The widest vector that the function's attributes allow.
  unsigned VectorBits = BlockBits;
  bool HasAvx = false;
  bool HasFma = false;
  bool HasBytePermute = false;
  /// Emit nothing that only AVX-512 can run, so that tests can run the plan
  /// anywhere.
  bool AvoidsWideIntrinsics = false;
  const Profile *Cpu = nullptr;

  unsigned vectorRegisters() const {
    return Level == Isa::Neon || Level == Isa::Avx512 ? 32 : 16;
  }
  bool hasMaskedAccess(unsigned ElementBits) const {
    return Level == Isa::Avx512 || (Level == Isa::Avx2 && ElementBits >= 32);
  }

  /// Nothing, for an architecture that is left to LLVM.
  static std::optional<Target> of(const llvm::Function &F,
                                  const llvm::TargetTransformInfo &TTI);
};

} // namespace lanewise
