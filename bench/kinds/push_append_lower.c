#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Appends text in lower case to a string that is always terminated.
typedef struct {
  size_t alloc, len;
  char *buf;
} Text;

static void text_grow(Text *t) {
  t->alloc = (t->alloc + 16) * 3 / 2;
  if (!(t->buf = realloc(t->buf, t->alloc)))
    abort();
}
static inline void text_add(Text *t, char c) {
  if (t->len + 1 >= t->alloc)
    text_grow(t);
  t->buf[t->len++] = c;
  t->buf[t->len] = 0;
}

KERNEL void append_lower(Text *t, const char *from, const char *to) {
  while (from < to) {
    char c = *from++;
    text_add(t, c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  }
}

static Text out;
static char *in;
static size_t n;
DRIVER void setup(void) {
  n = opaque(50021);
  in = buffer(n);
  fill_bytes(in, n, 32, 127);
  memcpy(in, " @AZ[`az{\x80\xff\xc1\0", 13);
  out = (Text){n + 1, 0, buffer(n + 1)};
}
DRIVER void run(void) {
  out.len = 0;
  for (size_t at = 0; at < n; at += 700)
    append_lower(&out, in + at, in + (at + 700 < n ? at + 700 : n));
}
DRIVER void check(void) {
  result_bytes(out.buf, out.len + 1);
  Text t = {0};
  for (int m = 0; m < 300; m += 1 + m / 8) {
    append_lower(&t, in + 1, in + 1 + m);
    result_bytes((size_t[]){t.len, t.alloc}, 16);
    if (t.len)
      result_bytes(t.buf, t.len + 1);
  }
  free(t.buf);
  out.len = 100; // A string appended to itself.
  append_lower(&out, out.buf + 90, out.buf + 200);
  result_bytes(out.buf, out.len + 1);
}
