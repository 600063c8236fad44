// A 3x3 block of 8-wide tuples takes nine of AVX2's sixteen registers, and its
// hot loop still has no shuffle and no spill.
//
// RUN: %clang -O3 -ffast-math --target=x86_64-linux-gnu -fpass-plugin=%plugin -S %s -o - \
// RUN:   -march=znver3 | FileCheck %s
// RUN: %clang -O3 -ffast-math --target=x86_64-linux-gnu -fpass-plugin=%plugin -S %s -o - \
// RUN:   -march=skylake | FileCheck %s

#define EACH(count, index)                                                     \
  _Pragma("unroll") for (int index = 0; index < (count); index++)

// CHECK: Inner Loop Header
// CHECK-NOT: {{Spill|Reload|perm|shuf|unpck|insert|extract|blend}}
// CHECK: vminps {{.*}}%ymm
// CHECK-NOT: {{Spill|Reload|perm|shuf|unpck|insert|extract|blend}}
// CHECK: {{j(ne|b)}}
void block(float *restrict out, const float *x, const float *y, long n) {
  float least[9][8];
  EACH(72, i) least[i / 8][i % 8] = 1e30f;
  for (long k = 0; k < n; k += 8) {
    EACH(9, t) {
      EACH(8, l) {
        least[t][l] = __builtin_fminf(least[t][l], x[t / 3 * n + k + l] +
                                                       y[t % 3 * n + k + l]);
      }
    }
  }
  EACH(9, t) {
    EACH(7, l) least[t][0] = __builtin_fminf(least[t][0], least[t][l + 1]);
    out[t] = least[t][0];
  }
}
