// What each level of x86 has, and what goes wrong on it.
#pragma once

#include "target/Rows.h"
#include "llvm/IR/IntrinsicsX86.h"

namespace lanewise::x86 {

using enum Isa;
using enum Feature;
using enum Fault;
namespace call = llvm::Intrinsic;

constexpr Machines Vnni{.From = Avx2, .Needs = &Target::HasMixedDotProduct};

constexpr FeatureRow Features[] = {
    {ByteShuffle, {Sse4}, 128, call::x86_ssse3_pshuf_b_128},
    {ByteShuffle, {Avx2}, 256, call::x86_avx2_pshuf_b},
    {ByteShuffle, {Avx512}, 512, call::x86_avx512_pshuf_b_512},
    {WordPermute, {Avx2}, 256, call::x86_avx2_permd},
    {ByteDistanceSum, {Sse2}, 128, call::x86_sse2_psad_bw},
    {ByteDistanceSum, {Avx2}, 256, call::x86_avx2_psad_bw},
    {ByteDistanceSum, {Avx512}, 512, call::x86_avx512_psad_bw_512},
    {PairProductSum, {Sse2}, 128, call::x86_sse2_pmadd_wd},
    {PairProductSum, {Avx2}, 256, call::x86_avx2_pmadd_wd},
    {PairProductSum, {Avx512}, 512, call::x86_avx512_pmaddw_d_512},
    {BytePairProductSum, {Sse4}, 128, call::x86_ssse3_pmadd_ub_sw_128},
    {BytePairProductSum, {Avx2}, 256, call::x86_avx2_pmadd_ub_sw},
    {BytePairProductSum, {Avx512}, 512, call::x86_avx512_pmaddubs_w_512},
    {ByteQuadProductSum, Vnni, 128, call::x86_avx512_vpdpbusd_128},
    {ByteQuadProductSum, Vnni, 256, call::x86_avx512_vpdpbusd_256},
    {ByteQuadProductSum, Vnni, 512, call::x86_avx512_vpdpbusd_512},
    {HighProduct, {Sse2}, 128, call::x86_sse2_pmulh_w},
    {HighProduct, {Avx2}, 256, call::x86_avx2_pmulh_w},
    {HighProduct, {Avx512}, 512, call::x86_avx512_pmulh_w_512},
    {UnsignedHighProduct, {Sse2}, 128, call::x86_sse2_pmulhu_w},
    {UnsignedHighProduct, {Avx2}, 256, call::x86_avx2_pmulhu_w},
    {UnsignedHighProduct, {Avx512}, 512, call::x86_avx512_pmulhu_w_512},
    {RoundedProduct, {Sse4}, 128, call::x86_ssse3_pmul_hr_sw_128},
    {RoundedProduct, {Avx2}, 256, call::x86_avx2_pmul_hr_sw},
    {RoundedProduct, {Avx512}, 512, call::x86_avx512_pmul_hr_sw_512},
    {UnsignedAverage, {Sse2}, 128, call::x86_sse2_pavg_b, 8},
    {UnsignedAverage, {Avx2}, 256, call::x86_avx2_pavg_b, 8},
    {UnsignedAverage, {Avx512}, 512, call::x86_avx512_pavg_b_512, 8},
    {UnsignedAverage, {Sse2}, 128, call::x86_sse2_pavg_w, 16},
    {UnsignedAverage, {Avx2}, 256, call::x86_avx2_pavg_w, 16},
    {UnsignedAverage, {Avx512}, 512, call::x86_avx512_pavg_w_512, 16},
    {UnsignedPack, {Sse4}, 128, call::x86_sse41_packusdw},
    {UnsignedPack, {Avx2}, 256, call::x86_avx2_packusdw},
    {UnsignedPack, {Avx512}, 512, call::x86_avx512_packusdw_512},
    {SignedPack, {Sse2}, 128, call::x86_sse2_packssdw_128},
    {SignedPack, {Avx2}, 256, call::x86_avx2_packssdw},
    {SignedPack, {Avx512}, 512, call::x86_avx512_packssdw_512},
    {UnsignedBytePack, {Sse2}, 128, call::x86_sse2_packuswb_128},
    {UnsignedBytePack, {Avx2}, 256, call::x86_avx2_packuswb},
    {UnsignedBytePack, {Avx512}, 512, call::x86_avx512_packuswb_512},
    {SignedBytePack, {Sse2}, 128, call::x86_sse2_packsswb_128},
    {SignedBytePack, {Avx2}, 256, call::x86_avx2_packsswb},
    {SignedBytePack, {Avx512}, 512, call::x86_avx512_packsswb_512},

    {BitCount, {Sse2}},               // popcnt, or a few shifts and masks
    {MemoryOperand, {Sse2}},          // add, cmp
    {Blend, {Sse4}},                  // pblendw, pblendvb
    {Slide, {Sse4}},                  // palignr
    {Extend, {Sse4}},                 // pmovsx, pmovzx
    {Round, {Sse4}},                  // roundps
    {WordProduct, {Sse4}},            // pmulld, pmuldq
    {LongCompare, {Sse4}},            // pcmpeqq, pcmpgtq
    {LaneAccess, {Sse4}},             // pinsrb, pextrb
    {SplatLoad, {Sse4}},              // movddup, vbroadcastss
    {WideIntegers, {Avx2}},           // vpaddb ymm
    {VectorMemoryOperand, {Avx2}},    // any with a VEX prefix
    {Gather, {Avx2}},                 // vpgatherdd
    {AnyPermute, {Avx512}},           // vpermw, vpermt2w
    {Compress, {Avx512}},             // vpcompressd, vpexpandd
    {Truncate, {Avx512}},             // vpmovdb
    {UnsignedConversion, {Avx512}},   // vcvtudq2ps
    {UnsignedCompare, {Avx512}},      // vpcmpub
    {MaskRegisters, {Avx512}},        // kmov
    {ShiftedMemoryOperand, {Avx512}}, // vpslld
    {Scatter, {Avx512}},              // vpscatterdd
};

constexpr FaultRow Faults[] = {
    {ChainedSignExtensions, {Sse2, Sse2}},
    // Under LTO, code for AVX2 may be inlined into code for AVX-512.
    {NarrowingStores, {Avx2}},
    {BlendedStores, {.From = Sse2, .Needs = &Target::HasAvx}},
    {ShiftedMasks, {.From = Sse2, .Needs = &Target::HasSomeAvx512}},
    {ByteSplats, {Avx512}},
    {StraddledLoads, {Sse2}},
    {ExpandsToShift, {Avx512}},
    {SplitsLongMasks, {Sse2, Avx2}},
    {SlowFloatsToBytes, {Avx2, Avx2}},
    {SelectsBranch, {Sse2}},
    {MaskAssists, {Sse2}},
    {SlowMaskedStreams, {Sse2}},
    {PartialRegisters, {Sse2}},
};

} // namespace lanewise::x86
