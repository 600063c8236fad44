// Where our arm is parked and then loses, LLVM's remarks on the winner stay.
// Under a pragma that asks for vectors, LLVM's win any tie, and a loop of whole
// vectors leaves no tail to do better on.
//
// REQUIRES: x86-64
// RUN: %choose -march=znver3 '-Rpass=lanewise|loop-vectorize'
// RUN: %check --implicit-check-not=lw.

// CHECK: stock-wins.c:[[@LINE+5]]:{{.*}} vectorized loop (vectorization width: 8
// CHECK: stock-wins.c:[[@LINE+4]]:{{.*}} left to LLVM: {{.*}} is not clearly faster than stock LLVM
// CHECK: store <8 x float>
void divide(float *restrict data, float by) {
#pragma clang loop vectorize_width(8) interleave_count(4)
  for (long i = 0; i < 1024; i++)
    data[i] /= by;
}
