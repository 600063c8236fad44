// Reading past an exit needs inline assembly, since no ordinary load may leave
// its object. Sanitizers would object, so there it is off, as it is by an
// option for Valgrind. For memory tagging, see aarch64/granules.c.
//
// REQUIRES: avx2
// RUN: %force(exit.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(exit) -march=znver3 -fsanitize=address
// RUN: cat %t.remarks %t.ll | FileCheck %s --check-prefix=OFF
// RUN: %force(no-read-ahead,exit) -march=znver3
// RUN: cat %t.remarks %t.ll | FileCheck %s --check-prefix=OFF
#include "trial.h"

// CHECK: with plan exit.
// CHECK-LABEL: @line_length(
// CHECK-NOT: load <
// CHECK: asm "vmovups $1, $0", "=x,*m"(ptr elementtype(i8)
// CHECK-NOT: load <
// CHECK-LABEL: @trial(

// OFF-NOT: with plan
// OFF: would have to read past the exit
// OFF-NOT: with plan
// OFF-LABEL: @line_length(
// OFF-NOT: {{ asm |x i8>}}
// OFF-LABEL: @trial(
KERNEL long line_length(const char *text) {
  long length = 0;
  while (text[length] != '\n')
    length++;
  return length;
}

void trial(long n) {
  char *text = ARRAY(char, 3 * n + 1);
  __builtin_memset(text, 'x', 3 * n);
  text[3 * n] = '\n';
  RESULT(line_length(text));
}
