// Vector instructions keep their source lines, and -g does not change the code.
//
// REQUIRES: x86-64
// RUN: %force(widen.v8.x1) -march=znver3 -g
// RUN: %check
//
// DEFINE: %{object} = %clang -O2 -march=znver3 -fpass-plugin=%plugin -c %s
// DEFINE: %{same} = llvm-objcopy -O binary -j .text %t.o %t.text \
// DEFINE:   && llvm-objcopy -O binary -j .text %t.g.o %t.g.text && cmp %t.text %t.g.text
// RUN: %{object} -o %t.o && %{object} -g -o %t.g.o && %{same}
// RUN: env LANEWISE_OPTIONS=force=random:1 %{object} -o %t.o
// RUN: env LANEWISE_OPTIONS=force=random:1 %{object} -g -o %t.g.o
// RUN: %{same}

// CHECK: with plan widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK: load <8 x float>{{.*}} !dbg ![[LOAD:[0-9]+]]
// CHECK: fmul <8 x float>{{.*}} !dbg ![[MULTIPLY:[0-9]+]]
// CHECK: store <8 x float>{{.*}} !dbg ![[STORE:[0-9]+]]
void square(float *out, const float *in, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK-DAG: ![[LOAD]] = !DILocation(line: [[@LINE+1]],
    float x = in[i];
    // CHECK-DAG: ![[MULTIPLY]] = !DILocation(line: [[@LINE+1]],
    float y = x * x;
    // CHECK-DAG: ![[STORE]] = !DILocation(line: [[@LINE+1]],
    out[i] = y;
  }
}

int sum_rows(int *restrict out, const int *in, char *flags, long n) {
  int total = 0;
  for (long r = 0; r < n; r++) {
    int sum = in[3 * r] + in[3 * r + 1] + in[3 * r + 2];
    out[r] = sum;
    total += sum;
  }
  for (long r = 0; r < n; r++)
    __builtin_memset(flags + 64 * r, 1, out[r] & 63);
  return total;
}
