// Measures the figures of a CPU profile (docs/profiles.md) on x86-64 with AVX2.
// A cycle is one step of a dependent chain of integer adds. All the kernels
// take turns, and each keeps its best round, so noise tends to drop out.
// `lanewise calibrate` compiles it, and runs it with the seconds to take. Each
// line that it prints is a figure's key, its value, and what was timed.
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef __x86_64__
#error "these benchmarks are written for x86-64"
#endif

enum { TRIPS = 200, COPIES = 12, CHAIN_LENGTH = 48, HUGE_PAGE = 1 << 21 };

/// The first word points to itself, and the rest of the page is zero.
static _Alignas(4096) void *page[512] = {page};
static _Alignas(64) const
    int lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static char *arena;
static long second_cache;

// Each kernel is a name, a count of operations, and assembly that is repeated
// with \r from 0 to 11. Vector registers 0 to 12 start as 1.0f, 13 as lane
// numbers and 14 as ones; %0 and rax point to the page. The compiler, which is
// not told of AVX-512, keeps nothing in k1.
// clang-format off
#define ADDS "add %1,%%r8; add %1,%%r9; add %1,%%r10; add %1,%%r11;" \
             "add %1,%%r12; add %1,%%r13; add %1,%%r14; add %1,%%r15"
#define EACH(OP, V) OP " %%" V "12,%%" V "12,%%" V "\\r"
#define CHAIN(OP, V) OP " %%" V "0,%%" V "12,%%" V "0"
#define VECTOR_KERNELS(K, V) \
  K(V##_loads, 1, "vmovaps 64*\\r(%0),%%" #V "\\r") \
  K(V##_stores, 1, "vmovaps %%" #V "12,64+64*\\r(%0)") \
  K(V##_adds, 1, EACH("vpaddd", #V)) \
  K(V##_shuffles, 1, EACH("vpshufb", #V)) \
  K(V##_multiplies, 1, EACH("vmulps", #V)) \
  K(V##_float_adds, 1, EACH("vaddps", #V)) \
  K(V##_divides, 1, EACH("vdivps", #V)) \
  K(V##_add, 1, CHAIN("vpaddd", #V)) \
  K(V##_multiply, 1, CHAIN("vmulps", #V)) \
  K(V##_float_add, 1, CHAIN("vaddps", #V)) \
  K(V##_fused, 1, CHAIN("vfmadd231ps", #V)) \
  K(V##_divide, 1, CHAIN("vdivps", #V)) \
  K(V##_forward, 1, "vmovaps %%" #V "0,64(%0); vmovaps 64(%0),%%" #V "0")
#define AVX2_KERNELS(K) \
  K(add, 4, ".rept 4; add %1,%%rax; .endr") \
  K(issue, 6, "xor %%eax,%%eax; xor %%edx,%%edx; add %1,%%r8; mov %1,%%r9;" \
              "vpxor %%xmm0,%%xmm0,%%xmm0;" EACH("vpaddd", "xmm")) \
  K(adds, 8, ADDS) \
  K(loads, 1, "mov 8*\\r(%0),%%rax") \
  K(stores, 1, "mov %1,64+8*\\r(%0)") \
  K(load, 1, "mov (%%rax),%%rax") \
  K(divides, 1, "mov $1000000007,%%eax; xor %%edx,%%edx; div %k1") \
  K(forward, 1, "mov %%rax,64(%0); mov 64(%0),%%rax") \
  K(transfer, 2, "vmovd %%eax,%%xmm0; vmovd %%xmm0,%%eax") \
  K(straddle, 1, "vmovaps %%xmm0,64(%0); vmovaps %%xmm0,80(%0);" \
                 "vmovaps 64(%0),%%ymm0") \
  K(short_chains, CHAIN_LENGTH, "vmovaps %%xmm12,%%xmm0; .rept 48;" \
                                CHAIN("vmulps", "xmm") "; .endr") \
  K(ymm_permute, 1, CHAIN("vpermd", "ymm")) \
  K(ymm_fixed_permutes, 1, "vpermq $27,%%ymm12,%%ymm\\r") \
  K(ymm_masked, 8, "vpmaskmovd %%ymm12,%%ymm14,64+64*\\r(%0)") \
  K(ymm_gather, 8, "vmovaps %%ymm14,%%ymm15; vpxor %%xmm\\r,%%xmm\\r,%%xmm\\r;" \
                   "vpgatherdd %%ymm15,(%0,%%ymm13,8),%%ymm\\r") \
  VECTOR_KERNELS(K, xmm) VECTOR_KERNELS(K, ymm)
#define MASK "kxnorw %%k0,%%k0,%%k1;"
#define AVX512_KERNELS(K) \
  K(zmm_masked, 16, MASK "vmovdqu32 %%zmm12,64+64*\\r(%0)%{%%k1%}") \
  K(zmm_gather, 16, MASK "vpxor %%xmm\\r,%%xmm\\r,%%xmm\\r;" \
                    "vpgatherdd (%0,%%zmm13,8),%%zmm\\r%{%%k1%}") \
  K(zmm_scatter, 16, MASK "vpscatterdd %%zmm12,64(%0,%%zmm13,8)%{%%k1%}") \
  K(zmm_permutes, 1, EACH("vpermd", "zmm")) \
  K(zmm_permute, 1, CHAIN("vpermd", "zmm")) \
  VECTOR_KERNELS(K, zmm)

#define FOR_R(BODY) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" BODY "\n.endr\n"
#define VECTORS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
  "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#define DEFINE(V, NAME, COUNT, BODY) \
  static double run_##NAME(void) { \
    static const float one = 1; \
    __asm__ volatile( \
        "vbroadcastss %2,%%" V "12; vmovaps %3,%%" V "13\n" \
        "vpcmpeqd %%ymm14,%%ymm14,%%ymm14\n" \
        FOR_R("vmovaps %%" V "12,%%" V "\\r") \
        "mov %0,%%rax; mov %4,%%ecx; .p2align 6\n" \
        "1:\n.rept 4\n" FOR_R(BODY) ".endr\n dec %%ecx; jnz 1b; vzeroupper" \
        : : "D"(page), "S"(12345L), "m"(one), "m"(lanes), "i"(TRIPS) \
        : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", \
          "r15", VECTORS, "cc", "memory"); \
    return 4 * COPIES * TRIPS * (COUNT); \
  }
#define DEFINE_YMM(...) DEFINE("ymm", __VA_ARGS__)
#define DEFINE_ZMM(...) DEFINE("zmm", __VA_ARGS__)
AVX2_KERNELS(DEFINE_YMM)
AVX512_KERNELS(DEFINE_ZMM)
// clang-format on

static double run_call(void) {
  for (int i = 0; i < 4096; i++)
    memset(page + 8, 0, 32);
  return 4096;
}

/// Branches on bits that never repeat, since predictors memorise tables.
static double branch(uint64_t keep) {
  static uint64_t state = 1;
  for (int i = 0; i < TRIPS; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    uint64_t bits = state & keep;
    __asm__ volatile(".rept 64; add %0,%0; jc 1f; nop; .p2align 4; 1:\n.endr"
                     : "+r"(bits)
                     :
                     : "cc");
  }
  return 64 * TRIPS;
}
static double run_random_branch(void) { return branch(UINT64_MAX); }
static double run_steady_branch(void) { return branch(0); }

static double stream(long bytes, int passes) {
  bool wide = __builtin_cpu_supports("avx512f");
  for (int pass = 0; pass < passes; pass++)
    for (char *at = arena; at < arena + bytes; at += 512)
      if (wide)
        __asm__ volatile(".irp r,0,1,2,3,4,5,6,7\n"
                         "vmovaps 64*\\r(%0),%%zmm0; .endr" ::"r"(at)
                         : "xmm0", "memory");
      else
        __asm__ volatile(".irp r,0,1,2,3,4,5,6,7; vmovaps 64*\\r(%0),%%ymm0\n"
                         "vmovaps 32+64*\\r(%0),%%ymm0; .endr" ::"r"(at)
                         : "xmm0", "memory");
  __asm__ volatile("vzeroupper" ::: VECTORS);
  return (double)bytes * passes;
}
static double run_second(void) { return stream(second_cache / 2, 8); }
static double run_third(void) { return stream(second_cache * 4, 2); }

// clang-format off
#define OTHER_KERNELS(K) \
  K(call, ) K(random_branch, ) K(steady_branch, ) K(second, ) K(third, )
// clang-format on
#define FIELD(NAME, ...) double NAME;
static struct {
  AVX2_KERNELS(FIELD) AVX512_KERNELS(FIELD) OTHER_KERNELS(FIELD)
} best; // Nanoseconds an operation.

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/// Runs twice, so that the second run finds the caches and vector units warm.
static void time_kernel(double (*kernel)(void), double *least) {
  for (int run = 0; run < 2; run++) {
    double start = now();
    double operations = kernel();
    double each = (now() - start) / operations;
    if (*least == 0 || each < *least)
      *least = each;
  }
}

static void show(const char *figure, const char *form, double value) {
  printf("%s %f %s\n", figure, value, form);
}

#define TIME(NAME, ...) time_kernel(run_##NAME, &best.NAME);
#define CYCLES(NAME) (best.NAME / best.add)
#define RATE(NAME) (best.add / best.NAME)
#define SHOW_VECTORS(V)                                                        \
  show("vector_loads", #V, RATE(V##_loads));                                   \
  show("vector_stores", #V, RATE(V##_stores));                                 \
  show("vector_pipes", #V " vpaddd", RATE(V##_adds));                          \
  show("shuffle_pipes", #V " vpshufb", RATE(V##_shuffles));                    \
  show("multiply_pipes", #V " vmulps", RATE(V##_multiplies));                  \
  show("float_add_pipes", #V " vaddps", RATE(V##_float_adds));                 \
  show("vector_latency", #V " vpaddd", CYCLES(V##_add));                       \
  show("multiply_latency", #V " vmulps", CYCLES(V##_multiply));                \
  show("float_add_latency", #V " vaddps", CYCLES(V##_float_add));              \
  show("fused_latency", #V " vfmadd231ps", CYCLES(V##_fused));                 \
  show("divide_latency", #V " vdivps", CYCLES(V##_divide));                    \
  show("float_divide_cycles", #V " vdivps", CYCLES(V##_divides));              \
  show("vector_forward_cycles", #V, CYCLES(V##_forward))

int main(int argc, char **argv) {
  if (argc != 2)
    errx(2, "usage: figures SECONDS");
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    errx(1, "these benchmarks need AVX2 and FMA");
  bool wide = __builtin_cpu_supports("avx512f");
  second_cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
  long first_cache = sysconf(_SC_LEVEL1_DCACHE_SIZE);
  if (first_cache <= 0 || second_cache <= 0)
    errx(1, "the system does not report the sizes of the caches");
  long bytes = (second_cache * 4 / HUGE_PAGE + 1) * HUGE_PAGE;
  arena = aligned_alloc(HUGE_PAGE, bytes);
  if (!arena)
    err(1, "cannot allocate %ld bytes", bytes);
  madvise(arena, bytes, MADV_HUGEPAGE);
  memset(arena, 1, bytes);

  double end = now() + atof(argv[1]) * 1e9;
  do {
    for (int round = 0; round < 8; round++) {
      AVX2_KERNELS(TIME)
      if (wide) {
        AVX512_KERNELS(TIME)
      }
    }
    OTHER_KERNELS(TIME)
  } while (now() < end);

  show("issue_width", "", RATE(issue));
  show("integer_pipes", "add", RATE(adds));
  show("loads", "", RATE(loads));
  show("stores", "", RATE(stores));
  // Intel closes one pipe of three to 512 bits; half a datapath halves a rate.
  double least = 0.6 * RATE(xmm_adds);
  int datapath = wide && RATE(zmm_adds) > least ? 512
                 : RATE(ymm_adds) > least       ? 256
                                                : 128;
  show("datapath_bits", "", datapath);
  // As many chains overlap as the scheduler has room for.
  show("scheduler_entries", "chains of 48 vmulps",
       CHAIN_LENGTH * best.xmm_multiply / best.short_chains);
  show("load_latency", "", CYCLES(load));
  show("transfer_latency", "vmovd, half a round trip", CYCLES(transfer));
  show("integer_divide_cycles", "32-bit div", CYCLES(divides));
  show("call_cycles", "memset of 32 bytes", CYCLES(call));
  show("mispredict_cycles", "",
       2 * (CYCLES(random_branch) - CYCLES(steady_branch)));
  show("scalar_forward_cycles", "", CYCLES(forward));
  show("failed_forward_cycles", "a load of two stores", CYCLES(straddle));
  // The model takes a rate to be that of one datapath's width.
  if (datapath == 512) {
    SHOW_VECTORS(zmm);
    show("cross_lane_slots", "zmm vpermd",
         best.zmm_permutes / best.zmm_shuffles);
    show("cross_lane_latency", "zmm vpermd", CYCLES(zmm_permute));
  } else {
    if (datapath == 256) {
      SHOW_VECTORS(ymm);
    } else {
      SHOW_VECTORS(xmm);
    }
    show("cross_lane_slots", "ymm vpermq",
         best.ymm_fixed_permutes / best.ymm_shuffles);
    show("cross_lane_latency", "ymm vpermd", CYCLES(ymm_permute));
  }
  if (wide) {
    show("masked_store_cycles_per_lane", "zmm", CYCLES(zmm_masked));
    show("scatter_cycles_per_lane", "zmm vpscatterdd", CYCLES(zmm_scatter));
  } else {
    show("masked_store_cycles_per_lane", "ymm", CYCLES(ymm_masked));
  }
  // Some microcode adds a fixed time to a gather, which a wide one would hide.
  show("gather_cycles_per_lane", "ymm vpgatherdd", CYCLES(ymm_gather));
  show("first_cache_bytes", "as reported", (double)first_cache);
  show("second_cache_bytes", "as reported", (double)second_cache);
  show("second_cache_bytes_per_cycle", "half of that cache", RATE(second));
  show("memory_bytes_per_cycle", "four times that cache", RATE(third));
}
