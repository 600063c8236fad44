// Volatile and atomic accesses are never widened, merged or moved.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"
#include <stdatomic.h>

// CHECK-DAG: c:[[@LINE+2]]:{{.*}} is volatile or atomic
KERNEL void to_port(volatile int *port, const int *in, long n) {
  for (long i = 0; i < n; i++)
    *port = in[i];
}

// CHECK-DAG: c:[[@LINE+3]]:{{.*}} is volatile or atomic
KERNEL long until_flag(int *restrict out, volatile char *stop, long n) {
  long i = 0;
  for (; i < n && !*stop; i++)
    out[i] /= 3;
  return i;
}

// CHECK-DAG: c:[[@LINE+2]]:{{.*}} is volatile or atomic
KERNEL void snapshot(int *restrict out, atomic_int *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = atomic_load_explicit(&in[i], memory_order_relaxed);
}

// CHECK-DAG: c:[[@LINE+2]]:{{.*}} is volatile or atomic
KERNEL void fenced(int *data, long n) {
  for (long i = 0; i < n; i++) {
    data[i] ^= 1;
    atomic_thread_fence(memory_order_release);
  }
}

// The rows may take plans, but the nest may not be reordered.
KERNEL void publish(int *restrict out, atomic_int *done, long rows, long n) {
  for (long r = 0; r < rows; r++) {
    // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan
    for (long i = 0; i < n; i++)
      out[r * n + i] /= 5;
    atomic_fetch_add(done, 1);
  }
}

// CHECK-LABEL: @record(
// CHECK-COUNT-4: store volatile float
KERNEL void record(volatile float *restrict to, const float *from) {
  to[0] = from[0] * 2, to[1] = from[1] * 2;
  to[2] = from[2] * 2, to[3] = from[3] * 2;
}

void trial(long n) {
  atomic_int done = 0;
  char stop = n % 5 == 0;
  to_port(ARRAY(int, 1), ARRAY(int, n), n);
  RESULT(until_flag(ARRAY(int, n), &stop, n));
  snapshot(ARRAY(int, n), ARRAY(atomic_int, n), n);
  fenced(ARRAY(int, n), n);
  publish(ARRAY(int, 3 * n), &done, n % 4, n);
  RESULT(+done);
  record(ARRAY(float, 4), ARRAY(float, 4));
}
