// Full LTO runs the pass a second time. Nothing that the first run left is a
// candidate again: not a body, a tail, LLVM's fallback or a long memset.
//
// REQUIRES: x86-64
// RUN: %force(x1.scalartail) -march=znver3
// RUN: %check
// RUN: env LANEWISE_OPTIONS=force=v2 %opt -passes=lanewise -pass-remarks='.*' \
// RUN:   -pass-remarks-missed=lanewise -S %t.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AGAIN --implicit-check-not=remark: --implicit-check-not='<2 x'

// CHECK: with plan widen.v8.
// AGAIN: store <8 x float>
void scale(float *out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

// CHECK: with plan fill.v32.
// AGAIN: store <32 x i8>
void clear(char *out, unsigned long n) { __builtin_memset(out, 0, n); }
