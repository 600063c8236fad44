// Even a forced plan stays out of a function that rules it out.
//
// REQUIRES: x86-64
// DEFINE: %{untouched} = %check --implicit-check-not=lw. --implicit-check-not='with plan'
//
// RUN: %force(widen) -march=znver3
// RUN: %check --check-prefix=TAKEN
// TAKEN: with plan widen.
// TAKEN: lw.body
//
// RUN: %force(widen) -march=znver3 -Os
// RUN: %{untouched} --check-prefix=SIZE
// RUN: %force(widen) -march=znver3 -DATTRIBUTE=minsize
// RUN: %{untouched} --check-prefix=SIZE
// SIZE: left to LLVM: the function is optimized for size
//
// RUN: %force(widen) -march=znver3 -ffp-exception-behavior=strict
// RUN: %{untouched} --check-prefix=STRICT
// STRICT: left to LLVM: the function may observe the floating-point environment
//
// RUN: %force(widen) -march=znver3 -mno-implicit-float
// RUN: %{untouched} --check-prefix=NO-FLOAT --implicit-check-not='x float>'
// NO-FLOAT: left to LLVM: the function may not use vector registers
//
// RUN: %force(widen) -march=znver3 -DATTRIBUTE=optnone
// RUN: %{untouched} --check-prefix=SILENT --implicit-check-not=remark:
// RUN: %force(widen) -march=znver3 -O1
// RUN: %{untouched} --check-prefix=SILENT --implicit-check-not=remark:
// SILENT: fmul float

#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif

__attribute__((ATTRIBUTE)) void scale(float *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}
