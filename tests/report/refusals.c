// A refusal names what is in the way as the source does.
//
// REQUIRES: x86-64
// RUN: %lanewise explain %s --cpu znver3 | FileCheck %s

void log_value(int);

// CHECK-LABEL: loop in opaque
// CHECK-NEXT: left to LLVM: {{.*}}'log_value' on line [[@LINE+3]] may have side effects
void opaque(const int *in, long n) {
  for (long i = 0; i < n; i++)
    log_value(in[i]);
}

// CHECK-LABEL: loop in device
// CHECK-NEXT: left to LLVM: the store to 'port' on line [[@LINE+3]] is volatile or atomic
void device(volatile int *port, const int *in, long n) {
  for (long i = 0; i < n; i++)
    port[i] = in[i];
}

// CHECK-LABEL: loop in serial
// CHECK-NEXT: left to LLVM: each iteration needs 'state' from the one before
void serial(unsigned *out, unsigned state, long n) {
  for (long i = 0; i < n; i++)
    out[i] = state = state * state + 1;
}

// CHECK-LABEL: loop in escaping
// CHECK-NEXT: left to LLVM: {{the local variable 'own'|the call to 'keep'}}
void keep(int *);
void escaping(const int *in, long n) {
  for (long i = 0; i < n; i++) {
    int own = in[i];
    keep(&own);
  }
}

// CHECK-LABEL: loop in copying
// CHECK-NEXT: left to LLVM: the copy of memory on line [[@LINE+3]]
void copying(char **out, const char *in, long n) {
  for (long i = 0; i < n; i++)
    __builtin_memcpy(out[i], in, n);
}
