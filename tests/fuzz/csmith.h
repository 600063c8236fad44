// Stands in for Csmith's runtime, whose checksum has a loop that would count as
// one of each program's. It also limits the time, and reports vector bodies.
#pragma once

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <random_inc.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

uint64_t lanewise_vector_bodies;
static uint32_t crc32_context;

static void crc32_gentab(void) {
  struct itimerval Limit = {
      .it_value = {MILLISECONDS / 1000, MILLISECONDS % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &Limit, NULL);
}

__attribute__((noinline)) static void
transparent_crc(uint64_t Value, const char *Name, int Prints) {
  uint64_t Mixed = (Value ^ crc32_context) * 0x9e3779b97f4a7c15;
  crc32_context = (uint32_t)(Mixed ^ (Mixed >> 32));
  if (Prints)
    printf("%s = %" PRIx64 "\n", Name, Value);
}

__attribute__((destructor)) static void reportVectorBodies(void) {
  fprintf(stderr, "%" PRIu64 "\n", lanewise_vector_bodies);
}

// Otherwise LLVM knows every initial value, and folds most loops away.
#ifdef EXPORT_EVERYTHING
#define static
#endif
