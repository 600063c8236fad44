// Unwind tables for Windows on Arm cannot describe a function with an aligned
// loop in it.
//
// RUN: clang -O3 --target=aarch64-pc-windows-msvc -fpass-plugin=%plugin \
// RUN:   -Rpass=lanewise -c %s -o %t.obj 2>&1 | FileCheck %s

// CHECK: windows.c:[[#@LINE+3]]:{{.*}} with plan {{[^ ]*}}compress
int keep_above(int *out, const int *in, int bound, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > bound)
      out[kept++] = in[i];
  return kept;
}
