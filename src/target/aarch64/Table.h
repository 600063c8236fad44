// What AArch64 has, and what goes wrong on it. Its sums and tables take several
// instructions, which emit/AArch64Primitives.cpp chooses.
#pragma once

#include "target/Rows.h"
#include "llvm/IR/IntrinsicsAArch64.h"

namespace lanewise::aarch64 {

using enum Feature;
using enum Fault;
namespace call = llvm::Intrinsic;
constexpr Machines All{Isa::Neon, Isa::Neon};
constexpr Machines WithSve{Isa::Neon, Isa::Neon, &Target::HasSve};

constexpr FeatureRow Features[] = {
    {RoundedProduct, All, 128, call::aarch64_neon_sqrdmulh},
    {HalfSum, All, 128, call::aarch64_neon_shadd},
    {UnsignedHalfSum, All, 128, call::aarch64_neon_uhadd},
    {Average, All, 128, call::aarch64_neon_srhadd},
    {UnsignedAverage, All, 128, call::aarch64_neon_urhadd},

    {ByteShuffle, All},        // tbl
    {LongByteShuffle, All},    // tbl of four registers
    {Blend, All},              // bsl
    {Slide, All},              // ext
    {Extend, All},             // sxtl, uxtl
    {UnsignedPack, All},       // sqxtun
    {Round, All},              // frintz
    {UnsignedConversion, All}, // ucvtf
    {WordProduct, All},        // mul, smull
    {LongCompare, All},        // cmgt
    {UnsignedCompare, All},    // cmhi
    {LaneAccess, All},         // ld1, st1
    {SplatLoad, All},          // ld1r
    {StructuredAccess, All},   // ld2 to ld4, st2 to st4
    {Gather, WithSve},         // ld1w
    {Scatter, WithSve},        // st1w
};

constexpr FaultRow Faults[] = {
    {SveForms, WithSve},
    {ShortDistanceSums, All},
    {MemoryTags, All},
};

} // namespace lanewise::aarch64
