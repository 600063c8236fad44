// Sanitizers report the same with the plugin: nothing in a correct program, even
// if it poisons what it does not use, and each planted bug.
//
// REQUIRES: avx2
// DEFINE: %{build} = %clang -O2 -march=x86-64-v3 -fpass-plugin=%plugin -Rpass=lanewise \
// DEFINE:   -Rpass-missed=lanewise -fno-caret-diagnostics %s -o %t 2> %t.remarks
// DEFINE: %{run} = env ASAN_OPTIONS=symbolize=0:detect_leaks=0 MSAN_OPTIONS=symbolize=0 \
// DEFINE:   TSAN_OPTIONS=symbolize=0 %t
//
// LLVM's own vectorizer reads gaps.
// DEFINE: %{address} = %{build} -fsanitize=address -fno-vectorize && %{run} \
// DEFINE:   && not %{run} overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %{address}
// RUN: env LANEWISE_OPTIONS=strict,force=lag %{address}
// RUN: env LANEWISE_OPTIONS=strict,force=lookup %{address}
// RUN: env LANEWISE_OPTIONS=strict,force=v8 %{address}
// RUN: env LANEWISE_OPTIONS=strict,force=random:1 %{address}
// RUN: FileCheck %s --check-prefix=TAKEN < %t.remarks
// OVERFLOW: AddressSanitizer: {{heap-buffer-overflow|unknown-crash}}
// TAKEN: with plan scan.
//
// RUN: env LANEWISE_OPTIONS=strict,force=v8 %{build} -fsanitize=memory && %{run}
// RUN: not %{run} uninitialized 2>&1 | FileCheck %s --check-prefix=MEMORY
// RUN: FileCheck %s --check-prefix=LEFT --implicit-check-not='with plan' < %t.remarks
// MEMORY: MemorySanitizer: use-of-uninitialized-value
//
// RUN: env LANEWISE_OPTIONS=strict,force=v8 %{build} -fsanitize=thread && %{run}
// RUN: not %{run} race 2>&1 | FileCheck %s --check-prefix=THREAD
// RUN: FileCheck %s --check-prefix=LEFT --implicit-check-not='with plan' < %t.remarks
// THREAD: ThreadSanitizer: data race
// LEFT: left to LLVM: MemorySanitizer and ThreadSanitizer would miss bugs
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline, weak))
enum { SIZE = 256 };
long searched[SIZE];
volatile long sink;

KERNEL void totals(unsigned *data, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL unsigned pairs(const unsigned char *in, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    sum += in[2 * i] * 3 + in[2 * i + 1] * in[2 * i];
  return sum;
}

KERNEL long find(long wanted) {
  long i = 0;
  while (i < SIZE && searched[i] != wanted)
    i++;
  return i;
}

KERNEL void look_up(int *restrict out, const int *in, const int table[static 8],
                    long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] & 7];
}

KERNEL void trail(long *data, long n) {
  for (long i = 0; i < n; i++)
    data[i + 8] = data[i] * 3;
}

KERNEL long first_fields(const long *records, long n) {
  long sum = 0;
  for (long i = 0; i < n; i++)
    sum += records[2 * i];
  return sum;
}

static void use_only_a_part(void) {
  searched[41] = 1;
  ASAN_POISON_MEMORY_REGION(&searched[42], 8 * (SIZE - 42));
  sink = find(1);

  int *table = calloc(8, 4);
  ASAN_POISON_MEMORY_REGION(&table[4], 16);
  look_up(malloc(4 * SIZE), calloc(SIZE, 4), table, SIZE);

  long *data = calloc(SIZE, 16);
  ASAN_POISON_MEMORY_REGION(&data[2], 8 * 6);
  trail(data, 2);

  data = malloc(16 * SIZE);
  for (volatile long i = 0; i < SIZE; i++) {
    data[2 * i] = i;
    ASAN_POISON_MEMORY_REGION(&data[2 * i + 1], 8);
  }
  sink = first_fields(data, SIZE);
}

static atomic_int has_started;
static void *write_one(void *data) {
  ((unsigned *)data)[100] = 1;
  atomic_store_explicit(&has_started, 1, memory_order_relaxed);
  return NULL;
}

int main(int count, char **arguments) {
  unsigned *data = calloc(SIZE, 4);
  if (count == 1) {
    totals(data, SIZE);
    use_only_a_part();
  } else if (!strcmp(arguments[1], "overflow")) {
    totals(data + 1, SIZE);
  } else if (!strcmp(arguments[1], "uninitialized")) {
    unsigned char *bytes = malloc(2 * SIZE);
    memset(bytes, 1, 100);
    memset(bytes + 101, 1, 2 * SIZE - 101);
    if (pairs(bytes, SIZE) == 1)
      sink = 1;
  } else {
    pthread_t thread;
    pthread_create(&thread, NULL, write_one, data);
    while (!atomic_load_explicit(&has_started, memory_order_relaxed))
      continue;
    totals(data, SIZE);
    pthread_join(thread, NULL);
  }
}
