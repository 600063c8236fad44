// Strength reduction takes minutes for a hundred of our arms in one outer
// loop, so only a dozen get in.
//
// REQUIRES: x86-64
// RUN: %choose -O3 -march=znver3
// RUN: %check
// RUN: grep -c 'vectorized with plan' %t.remarks | FileCheck %s --check-prefix=TAKEN

// CHECK: used up its budget
// TAKEN: {{^12$}}
struct Field {
  char *bytes;
  unsigned long length;
};

#define ONE                                                                    \
  __builtin_memcpy(out, field->bytes, field->length), out += field++->length;
#define TEN ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE

char *join(char *out, const struct Field *field, long records) {
  for (long i = 0; i < records; i++) {
    TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
  }
  return out;
}
