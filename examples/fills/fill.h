// The fill that every context of docs/fills.md measures. Each context has it as
// kernel(), and as with_memset() for a baseline.
#pragma once
#include <lanewise_bench.h>
#include <string.h>

#ifndef BITS
#define BITS 32
#endif
typedef unsigned _BitInt(BITS) Element;

// All its bytes are alike, so that memset can store it too.
static inline Element some_value(void) {
  return (Element)opaque(0x5555555555555555);
}

__attribute__((always_inline)) static inline void
fill(Element *to, long length, Element value, bool calls_memset) {
  if (calls_memset)
    memset(to, (uint8_t)value, length * sizeof *to);
  else
    for (long i = 0; i < length; i++)
      to[i] = value;
}
