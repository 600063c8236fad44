// A read ahead stays in a granule that scalar code touches. Here the granules
// around the text have another memory tag, so that a read of them faults.
//
// REQUIRES: qemu-aarch64
// RUN: %force(exit.v16) %neon
// RUN: %check
// RUN: %compare-aarch64
// RUN: %force(exit.v4) %neon
// RUN: %compare-aarch64
// RUN: %choose %sve512
// RUN: %check
// RUN: %compare-aarch64
#include "trial.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

// CHECK: granules.c:[[@LINE+3]]:{{.*}} with plan exit.widen.v16.x1.
KERNEL long length(const char *text) {
  long i = 0;
  while (text[i] != '\n')
    i++;
  return i;
}

// CHECK: granules.c:[[@LINE+2]]:{{.*}} with plan exit.widen.v16.x1.
KERNEL long last_newline(const char *text, long n) {
  while (--n >= 0 && text[n] != '\n')
    ;
  return n;
}

// CHECK: granules.c:[[@LINE+2]]:{{.*}} with plan exit.widen.v16.x1.
KERNEL void copy_line(char *restrict out, const char *text, long n) {
  for (long i = 0; i < n && text[i] != '\n'; i++)
    out[i] = text[i] + 1;
}

// Two arrays are seldom aligned alike.
// CHECK: granules.c:[[@LINE+3]]:{{.*}} would have to read past the exit
KERNEL long mismatch(const char *a, const char *b) {
  long i = 0;
  while (a[i] == b[i])
    i++;
  return i;
}

// CHECK-LABEL: @length(
// CHECK: asm "ldr ${0:q}, $1"

static char *tagged(long offset, long size) {
  enum { ROOM = 1 << 14 };
  static char *map;
  if (!map)
    map = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_MTE,
               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED ||
      prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0,
            0, 0))
    abort();
  for (long at = 0; at < offset + size + 128; at += 16) {
    uintptr_t tag = at + 16 > offset && at < offset + size;
    __asm__ volatile(".arch_extension memtag\n stg %0, [%0]"
                     :
                     : "r"(map + at + (tag << 56))
                     : "memory");
  }
  return map + offset + (1L << 56);
}

void trial(long n) {
  char *out = ARRAY(char, n);
  for (long offset = 64; offset < 80; offset += 1 + n % 4) {
    char *text = tagged(offset, n + 1);
    for (long i = 0; i <= n; i++)
      text[i] = i < n ? 'a' + i % 7 : '\n';
    RESULT(length(text));
    RESULT(last_newline(text, n));
    copy_line(out, text, n + 100);
    text[n] = 'z';
    text[0] = '\n';
    RESULT(last_newline(text - 100, n + 101));
  }
}
