// Clang marks the accesses of a dynamically scheduled loop as parallel. That
// vouches for nothing: one thread still runs its iterations in order.
//
// REQUIRES: x86-64
// RUN: %force(widen) -march=x86-64-v3 -fopenmp
// RUN: %check

// CHECK-DAG: openmp-schedule.c:[[#@LINE+3]]:{{.*}} left to LLVM
// CHECK-DAG: openmp-schedule.c:[[#@LINE+8]]:{{.*}} vectorized with plan
void count(int *bins, const int *which, int n) {
#pragma omp for schedule(dynamic, 1024)
  for (int i = 0; i < n; i++)
    bins[which[i]] += which[i + 1];
}

void vouched(int *bins, const int *which, int n) {
#pragma omp simd
  for (int i = 0; i < n; i++)
    bins[which[i]] += which[i + 1];
}
