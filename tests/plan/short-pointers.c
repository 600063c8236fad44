// Loops over 32-bit pointers are left to LLVM.
//
// REQUIRES: x86-64
// RUN: env LANEWISE_OPTIONS=force=masked %clang -O2 -fpass-plugin=%plugin -march=x86-64-v3 -fms-extensions -Rpass=lanewise -Rpass-missed=lanewise -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not='with plan'
typedef int *__ptr32 __uptr ShortPointer;

// CHECK: :[[@LINE+2]]:{{.*}}left to LLVM: {{.*}} has a type that cannot go in a vector lane
void increment(ShortPointer out, ShortPointer in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] + 1;
}

// CHECK: :[[@LINE+2]]:{{.*}}left to LLVM: {{.*}} has a type that cannot go in a vector lane
void strided(ShortPointer out, ShortPointer in, int n, int stride) {
  for (int i = 0; i < n; i++)
    out[i] = in[i * stride] * 3 + 1;
}
