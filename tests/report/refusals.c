// A refusal names what is in the way as the source does, and gives advice.
//
// REQUIRES: x86-64
// RUN: %lanewise explain %s --cpu znver3 | FileCheck %s

void log_value(int);

// CHECK-LABEL: loop in opaque
// CHECK-NEXT: left to LLVM: {{.*}}'log_value' on line [[@LINE+4]] may have side effects
// CHECK-NEXT: to change that: let it be inlined
void opaque(const int *in, long n) {
  for (long i = 0; i < n; i++)
    log_value(in[i]);
}

// CHECK-LABEL: loop in device
// CHECK-NEXT: left to LLVM: the store to 'port' on line [[@LINE+4]] is volatile or atomic
// CHECK-NEXT: to change that: work on a plain local copy
void device(volatile int *port, const int *in, long n) {
  for (long i = 0; i < n; i++)
    port[i] = in[i];
}

// CHECK-LABEL: loop in serial
// CHECK-NEXT: left to LLVM: each iteration needs 'state' from the one before
// CHECK-NEXT: to change that: compute it from the loop's index
void serial(unsigned *out, unsigned state, long n) {
  for (long i = 0; i < n; i++)
    out[i] = state = state * state + 1;
}
