// LLVM unrolls the middle loop. Each of the twelve copies is a small part of
// the function, but together they are all of it, and get a plan.
//
// RUN: %choose --target=x86_64-linux-gnu -march=znver5 -O3 -ffast-math
// RUN: %check --implicit-check-not='left to LLVM'

// CHECK-COUNT-12: vectorized with plan
void sum_rows(float (*restrict out)[12][197], const float (*in)[12][197][7]) {
  for (int batch = 0; batch < 256; batch++)
    for (int head = 0; head < 12; head++)
      for (int row = 0; row < 197; row++) {
        float sum = 0;
        for (int column = 0; column < 7; column++)
          sum += in[batch][head][row][column];
        out[batch][head][row] = sum;
      }
}
