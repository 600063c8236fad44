// A rare block passes on the address of its own variable. The variable's
// lifetime markers cannot be copied: the loop is left alone, with no warning.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3
// RUN: %check --implicit-check-not=warning:

__attribute__((cold)) void report(int *value);

// CHECK: control flow cannot be turned into masks
// CHECK-LABEL: @scale(
// CHECK: call void @llvm.lifetime.start
// CHECK: call void @report(
void scale(int *restrict out, const int *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (element < 0) {
      int copy = element;
      report(&copy);
    }
    out[i] = element * 3;
  }
}
