// The rounds of a hash can be paired in endless ways. Packing gives up on them.
//
// RUN: timeout 20 %clang -O2 --target=x86_64-linux-gnu -march=x86-64-v3 -fpass-plugin=%plugin \
// RUN:   -S -emit-llvm %s -o - | FileCheck %s

#define MIX0(x, y, z) (z ^ (x & (y ^ z)))
#define MIX1(x, y, z) (y ^ (z & (x ^ y)))
#define MIX2(x, y, z) (x ^ y ^ z)
#define MIX3(x, y, z) (y ^ (x | ~z))
#define STEP(mix, w, x, y, z, n)                                               \
  w += mix(x, y, z) + in[(n) * 7 % 16] + 0x9E3779B9U * (n);                    \
  w = __builtin_rotateleft32(w, (n) % 4 * 5 + 4) + x
#define ROUND(mix, n)                                                          \
  STEP(mix, a, b, c, d, n);                                                    \
  STEP(mix, d, a, b, c, n + 1);                                                \
  STEP(mix, c, d, a, b, n + 2);                                                \
  STEP(mix, b, c, d, a, n + 3)
#define ROUNDS(mix, n)                                                         \
  ROUND(mix, n);                                                               \
  ROUND(mix, n + 4);                                                           \
  ROUND(mix, n + 8);                                                           \
  ROUND(mix, n + 12)

// CHECK-COUNT-64: call i32 @llvm.fshl.i32
void digest(unsigned *state, const unsigned *in) {
  unsigned a = state[0], b = state[1], c = state[2], d = state[3];
  ROUNDS(MIX0, 1);
  ROUNDS(MIX1, 17);
  ROUNDS(MIX2, 33);
  ROUNDS(MIX3, 49);
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}
