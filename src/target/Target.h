// The machine that one function is compiled for.
#pragma once

#include "target/Features.h"
#include "target/Profile.h"
#include "llvm/IR/Intrinsics.h"
#include <optional>

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace lanewise {

/// Each x86 level includes the ones before it. Every AArch64 CPU is Neon.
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
  bool HasByteCompress = false;
  /// A CPU with only a part of AVX-512 counts as AVX2.
  bool HasSomeAvx512 = false;
  /// Whether an assembler will expect Intel's syntax around inline code.
  bool WritesIntelSyntax = false;
  /// Unwind tables for Windows on Arm need a function's length before layout.
  bool MayAlignLoops = true;
  /// sdot and udot; usdot or vpdpbusd.
  bool HasDotProduct = false;
  bool HasMixedDotProduct = false;
  /// Unless its length is known, SVE only adds masks to NEON's registers.
  bool HasSve = false;
  bool HasSve2 = false;
  /// What vscale is, or is expected to be, in LLVM's own SVE code.
  unsigned VScale = 1;
  /// Emit nothing that only AVX-512 can run, so that tests can run the plan
  /// anywhere.
  bool AvoidsWideIntrinsics = false;
  const Profile *Cpu = nullptr;

  bool isAArch64() const { return Level == Isa::Neon; }
  bool isX86() const { return !isAArch64(); }
  bool has(Feature What) const;
  /// The one that does \p What in a vector of \p Bits, if the table has one.
  llvm::Intrinsic::ID intrinsicFor(Feature What, unsigned Bits,
                                   unsigned LaneBits = 0) const;
  bool suffers(Fault What) const;

  /// The widest integer vector that an intrinsic or an instruction may have.
  unsigned widestIntegerBits() const;
  unsigned integerRegisters() const { return isAArch64() ? 29 : 15; }
  unsigned vectorRegisters() const {
    return Level == Isa::Neon || Level == Isa::Avx512 ? 32 : 16;
  }
  bool hasMaskedAccess(unsigned ElementBits) const {
    return HasSve || Level == Isa::Avx512 ||
           (Level == Isa::Avx2 && ElementBits >= 32);
  }
  /// Whether the back end keeps vectors of over 128 bits in SVE registers.
  bool hasWideSve() const { return HasSve && VectorBits > BlockBits; }

  /// Nothing, for an architecture that is left to LLVM.
  static std::optional<Target> of(const llvm::Function &F,
                                  const llvm::TargetTransformInfo &TTI);
};

} // namespace lanewise
