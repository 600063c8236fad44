// LLVM's remarks on an arm that was thrown away go with it. Those on code that
// survives stay.
//
// REQUIRES: x86-64
// DEFINE: %{compile} = %clang -O3 -march=znver3 -fpass-plugin=%plugin -fno-caret-diagnostics -c %s -o %t.o
// DEFINE: %{remarks} = %{compile} '-Rpass=loop-vectorize|slp-vectorizer|loop-unroll' 2>&1
// DEFINE: %{record} = %{compile} -fsave-optimization-record -foptimization-record-file=%t.yaml
//
// RUN: env LANEWISE_OPTIONS=disable=all %{remarks} | FileCheck %s --check-prefixes=LOOPS,OUTSIDE
// RUN: env LANEWISE_OPTIONS=force=v8 %{remarks} | FileCheck %s --check-prefix=OUTSIDE --implicit-check-not=remark:
//
// RUN: env LANEWISE_OPTIONS=disable=all %{record} && FileCheck %s --check-prefix=RECORD < %t.yaml
// RUN: env LANEWISE_OPTIONS=force=v8 %{record}
// RUN: FileCheck %s --check-prefix=PRUNED --implicit-check-not=loop-vectorize --implicit-check-not=loop-unroll < %t.yaml
// RECORD-DAG: Pass: loop-vectorize
// RECORD-DAG: Pass: loop-unroll
// PRUNED: Pass: slp-vectorizer

// LOOPS: stock-remarks.c:[[@LINE+2]]:{{.*}} [-Rpass=loop-vectorize]
void scale(float *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

void pairs(double *restrict out, const double *in, long step, long n) {
#pragma clang loop interleave(disable)
  for (long i = 0; i < n; i++) {
    // LOOPS-DAG: stock-remarks.c:[[@LINE+2]]:{{.*}} [-Rpass=slp-vectorizer]
    // LOOPS-DAG: stock-remarks.c:[[@LINE-2]]:{{.*}} [-Rpass=loop-unroll]
    out[2 * i] = in[i * step] + 1;
    out[2 * i + 1] = in[i * step + 1] + 2;
  }
}

// OUTSIDE: stock-remarks.c:[[@LINE+2]]:{{.*}} remark: {{.*}} [-Rpass=slp-vectorizer]
void straight(double *restrict out, const double *in) {
  out[0] = in[0] * 3;
  out[1] = in[1] * 5;
}
