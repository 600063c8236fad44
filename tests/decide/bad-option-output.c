// A bad option stops the compiler before it has written anything, and its
// temporary file goes too.
//
// RUN: rm -rf %t && mkdir %t
// RUN: env LANEWISE_OPTIONS=force=bogus not %clang -O2 -fpass-plugin=%plugin \
// RUN:   -c %s -o %t/out.o 2>&1 | FileCheck %s
// RUN: ls %t | count 0

// CHECK: lanewise: error: LANEWISE_OPTIONS: unknown plan name 'bogus'
int zero(void) { return 0; }
