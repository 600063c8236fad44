// A loop that was unrolled five times by hand needs no shuffle. Taken as records
// of five, it is nearly all shuffles, and loses.
//
// REQUIRES: qemu-aarch64
// DEFINE: %{explain} = env LANEWISE_OPTIONS=strict,price-all %lanewise explain --plans %s --cpu
// RUN: %choose --target=aarch64-linux-gnu -mcpu=neoverse-v2 -ffp-contract=on
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %{explain} neoverse-v2 -- -I %inputs | FileCheck %s --check-prefix=WHY -DCPU=neoverse-v2
// RUN: %choose --target=aarch64-linux-gnu -mcpu=apple-m1 -ffp-contract=on
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %{explain} apple-m1 -- -I %inputs | FileCheck %s --check-prefix=WHY -DCPU=apple-m1
#include "trial.h"

// CHECK-LABEL: add_scaled:
// CHECK-NOT: {{^.(zip|uzp|trn|tbl|ext|ld[1-4]|st[1-4]|mov.*\],)}}
// CHECK: %lw.body
// CHECK: fmla v{{[0-9]+}}.4s
// CHECK-NOT: {{^.(zip|uzp|trn|tbl|ext|ld[1-4]|st[1-4]|mov.*\],)}}
// CHECK: .Lfunc_end0:

// WHY: * {{pack|reroll}}.v4.
// WHY: {{^    }}interleave.v4.
// WHY: modelled for [[CPU]],
KERNEL void add_scaled(float *sum, const float *term, float factor, long n) {
  for (long i = 0; i < n; i += 5) {
    sum[i] += factor * term[i];
    sum[i + 1] += factor * term[i + 1];
    sum[i + 2] += factor * term[i + 2];
    sum[i + 3] += factor * term[i + 3];
    sum[i + 4] += factor * term[i + 4];
  }
}

void trial(long n) {
  add_scaled(ARRAY(float, 5 * n), ARRAY(float, 5 * n), 3, 5 * n);
}
