// An arm keeps to what its function's features and flags allow.
//
// REQUIRES: x86-64
// DEFINE: %{cc} = %clang -O3 -fpass-plugin=%plugin %s
// DEFINE: %{random} = env LANEWISE_OPTIONS=strict,force=random
//
// RUN: %force(compress) -march=x86-64-v4 -mavx512vbmi -mno-avx512vbmi2
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=NO-VBMI2
// NO-VBMI2-NOT: vpcompress{{[bw]}}
// NO-VBMI2: vpcompressd
// NO-VBMI2-NOT: vpcompress{{[bw]}}
//
// RUN: %{cc} -mno-sse2 -S -o - | FileCheck %s --check-prefix=NO-SSE2
// RUN: %{random}:1 %{cc} -mno-sse2 -S -o - | FileCheck %s --check-prefix=NO-SSE2
// RUN: %{random}:2 %{cc} -mgeneral-regs-only -S -o - | not grep xmm
// RUN: %{random}:3 %{cc} -msoft-float -S -o - | not grep xmm
// NO-SSE2-NOT: {{psadbw|pcmp|movdq}}
//
// RUN: %{cc} -march=x86-64-v3 -masm=intel -fno-integrated-as -S -o %t.intel.s
// RUN: FileCheck %s --check-prefix=INTEL < %t.intel.s
// RUN: %clang -c %t.intel.s -o %t.o
// INTEL: #APP
// INTEL-NOT: %
// INTEL: #NO_APP
//
// RUN: %force(compress) -march=znver3 -ffreestanding
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=FREE --implicit-check-not=memcpy
// FREE: vpermd
//
// A caller that prefers narrow vectors must not split what it inlines.
// RUN: %force(compress.v16) -march=x86-64-v4 -mprefer-vector-width=512
// RUN: %check --check-prefix=WIDE
// WIDE: "min-legal-vector-width"="512"
//
// RUN: %force(exit) -march=x86-64-v3 -fno-delete-null-pointer-checks
// RUN: %check --check-prefix=NULL
// NULL-LABEL: @first_end(
// NULL: icmp {{eq|ne}} <{{[0-9]+}} x
//
// RUN: %force(exit) -march=znver3
// RUN: %check --check-prefix=SSE4A
// SSE4A: "target-features"="{{.*}},-sse4a"

long keep(int *restrict out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 3)
      out[kept++] = in[i];
  return kept;
}

long keep_short(short *restrict out, const short *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 3)
      out[kept++] = in[i];
  return kept;
}

long until(const int *values) {
  long i = 0;
  while (values[i] > 0)
    i++;
  return i;
}

int distance(const unsigned char *a, const unsigned char *b, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += __builtin_abs(a[i] - b[i]);
  return total;
}

long first_end(char **links, long n) {
  for (long i = 0; i < n; i++)
    if (links[i] - 8 == 0)
      return i;
  return -1;
}
