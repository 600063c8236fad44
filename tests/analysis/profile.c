// A real profile gives the trip counts and the odds, and says what is cold.
//
// REQUIRES: avx2
// RUN: %clang -O2 -march=x86-64-v3 -fpass-plugin=%plugin -fprofile-generate %s -o %t.train
// RUN: env LLVM_PROFILE_FILE=%t.raw %t.train > %t.expected
// RUN: llvm-profdata merge %t.raw -o %t.profile
//
// RUN: %choose -march=x86-64-v3
// RUN: %check --check-prefixes=CHECK,GUESS
// RUN: %choose -march=x86-64-v3 -fprofile-use=%t.profile
// RUN: %check --check-prefixes=CHECK,KNOWN
// RUN: %clang -O2 -Xclang -disable-llvm-passes %t.ll -o %t && %t | diff %t.expected -
// RUN: %force(random:1) -march=x86-64-v3 -fprofile-use=%t.profile
// RUN: %check --check-prefix=FORCED
// RUN: %clang -O2 -Xclang -disable-llvm-passes %t.ll -o %t && %t | diff %t.expected -
// FORCED-NOT: seldom or never
//
// The advice for a cold loop is what never_called_but_asked has followed.
// RUN: %lanewise explain %s --function never_called -- -O2 -march=x86-64-v3 -fprofile-use=%t.profile | FileCheck %s --check-prefix=ADVICE
// ADVICE: seldom or never runs
// ADVICE-NEXT: if the loop is hot, put '#pragma clang loop vectorize(enable)' before it
#include <stdio.h>

#define KERNEL __attribute__((noinline, weak))

KERNEL void long_loop(unsigned *data, long n) {
  unsigned sum = 0;
  // CHECK: c:[[@LINE+1]]:{{.*}} with plan scan.
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL void short_loop(unsigned *data, long n) {
  unsigned sum = 0;
  // GUESS: c:[[@LINE+2]]:{{.*}} with plan scan.
  // KNOWN: c:[[@LINE+1]]:{{.*}} left to LLVM
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

// The count is large, but the other exit is taken at once.
KERNEL long short_search(const unsigned *data, long n) {
  long i = 0;
  // GUESS: c:[[@LINE+2]]:{{.*}} with plan exit.
  // KNOWN: c:[[@LINE+1]]:{{.*}} left to LLVM
  while (i < n && data[i] % 2)
    i++;
  return i;
}

KERNEL void never_called(unsigned *data, long n) {
  unsigned sum = 0;
  // GUESS: c:[[@LINE+2]]:{{.*}} with plan scan.
  // KNOWN: c:[[@LINE+1]]:{{.*}} seldom or never runs
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL void never_called_but_asked(unsigned *data, long n) {
  unsigned sum = 0;
  // CHECK: c:[[@LINE+2]]:{{.*}} with plan scan.
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL void never_entered(unsigned *data, long n) {
  unsigned sum = 0;
  // GUESS: c:[[@LINE+2]]:{{.*}} with plan scan.
  // KNOWN: c:[[@LINE+1]]:{{.*}} seldom or never runs
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL void report(long at) { printf("at %ld\n", at); }

KERNEL void rare_call(int *restrict out, const int *restrict in, long n) {
  // GUESS: c:[[@LINE+2]]:{{.*}} the call to 'report'
  // KNOWN: c:[[@LINE+1]]:{{.*}} with plan {{.*}}detour.
  for (long i = 0; i < n; i++) {
    if (in[i] < 0)
      report(i);
    out[i] = in[i] / 7;
  }
}

KERNEL void frequent_call(int *restrict out, const int *restrict in, long n) {
  // CHECK: c:[[@LINE+1]]:{{.*}} the call to 'report'
  for (long i = 0; i < n; i++) {
    if (in[i] % 128 == 0)
      report(i);
    out[i] ^= in[i];
  }
}

// Vectors would divide in every lane.
KERNEL void rare_work(double *restrict data, const int *in, long n) {
  // GUESS: c:[[@LINE+2]]:{{.*}} with plan
  // KNOWN: c:[[@LINE+1]]:{{.*}} left to LLVM
  for (long i = 0; i < n && in[i] != 1; i++)
    if (in[i] < 0)
      data[i] = 1 / (1 + 1 / (2 + 1 / (3 + 1 / (4 + data[i]))));
}

// The same nest, tall and then wide.
#define ROW_SUMS(name)                                                         \
  KERNEL void name(unsigned *restrict out, unsigned *in, long rows, long n) {  \
    for (long r = 0; r < rows; r++)                                            \
      for (long i = 0; i < n; i++)                                             \
        out[r] = out[r] * 3 + in[i * rows + r];                                \
  }
// CHECK: c:[[@LINE+1]]:{{.*}} with plan {{.*}}outer.
ROW_SUMS(many_rows)
// GUESS: c:[[@LINE+2]]:{{.*}} with plan {{.*}}outer.
// KNOWN-NOT: c:[[@LINE+1]]:{{.*}} with plan {{.*}}outer.
ROW_SUMS(one_row)

// The back end must not take the vector loop for cold.
// KNOWN-LABEL: @long_loop(
// KNOWN: br i1 {{.*}} label %lw.body{{.*}} !prof ![[TRIPS:[0-9]+]]
// KNOWN-LABEL: @never_called(
// KNOWN-NOT: lw.
// KNOWN-LABEL: @never_called_but_asked(
// KNOWN: ![[TRIPS]] = !{!"branch_weights", {{.*}}i32 {{[0-9][0-9][0-9][0-9]}}

enum { SIZE = 100000 };
unsigned data[SIZE], sums[SIZE];
int in[SIZE], out[SIZE];
double reals[SIZE];

int main(void) {
  for (volatile int i = 0; i < SIZE; i++)
    data[i] = i * 7, in[i] = i % 3001 ? i + 1 : -1;
  long_loop(data, SIZE);
  for (int i = 0; i < SIZE / 2; i++) {
    short_loop(data + i, 2);
    sums[0] += short_search(data + i, SIZE / 2);
    never_entered(data, 0);
  }
  rare_call(out, in, SIZE);
  frequent_call(out, in, SIZE);
  rare_work(reals, in, SIZE);
  many_rows(sums, data, SIZE / 10, 10);
  one_row(sums, data, 1, SIZE);
  unsigned hash = 0;
  for (volatile int i = 0; i < SIZE; i++)
    hash = hash * 31 + data[i] + sums[i] + out[i] + (int)(1e6 * reals[i]);
  printf("%u\n", hash);
}
