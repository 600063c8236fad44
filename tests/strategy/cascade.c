// Thresholds are counted, and a switch on a byte is looked up by its low bits.
//
// REQUIRES: avx2
// RUN: %force(cascade) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan cascade.
// CHECK-LABEL: @grade(
// CHECK: lw.body{{.*}}:
// CHECK: icmp sgt <{{[0-9]+}} x i8>
// CHECK: @llvm.x86.{{.*}}pshuf.b
KERNEL void grade(char *restrict out, const int *points, long n) {
  for (long i = 0; i < n; i++) {
    int x = points[i] >> 24;
    out[i] = x < -90   ? 'G'
             : x < -70 ? 'q'
             : x < -41 ? 'r'
             : x < -7  ? 'F'
             : x <= 0  ? 'x'
             : x < 9   ? 'E'
             : x < 20  ? 'D'
             : x < 33  ? 'C'
             : x < 47  ? 's'
             : x < 60  ? 'B'
             : x < 75  ? 't'
             : x < 88  ? 'u'
             : x < 101 ? 'A'
                       : '*';
  }
}

// CHECK-LABEL: @mirror(
// CHECK: lw.body{{.*}}:
// CHECK: and <{{[0-9]+}} x i8> {{.*}} 15
// CHECK: @llvm.x86.{{.*}}pshuf.b
KERNEL void mirror(char *restrict out, const char *text, long n) {
  for (long i = 0; i < n; i++)
    switch (text[i]) {
    case '(':
      out[i] = ')';
      break;
    case ')':
      out[i] = '(';
      break;
    case '<':
      out[i] = '>';
      break;
    case '>':
      out[i] = '<';
      break;
    case '[':
      out[i] = ']';
      break;
    case ']':
      out[i] = '[';
      break;
    case '/':
      out[i] = '\\';
      break;
    default:
      out[i] = text[i];
    }
}

void trial(long n) {
  grade(ARRAY(char, n), ARRAY(int, n), n);
  mirror(ARRAY(char, n), ARRAY(char, n), n);
}
