// Decisions are remarks, on the terminal and in an optimization record.
//
// REQUIRES: x86-64
// DEFINE: %{compile} = env LANEWISE_OPTIONS=force=widen.v8.x1.ladder,disable=short %clang -O2 -march=znver3 \
// DEFINE:   -fpass-plugin=%plugin -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{compile} 2>&1 | count 0
// RUN: %{compile} -Rpass=lanewise 2>&1 | FileCheck %s --check-prefix=PASSED --implicit-check-not=remark:
// RUN: %{compile} -Rpass-missed=lanewise 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=remark:
// RUN: %{compile} -fsave-optimization-record -foptimization-record-file=%t.yaml 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml

// PASSED: remarks.c:[[@LINE+8]]:3: remark: vectorized with plan widen.v8.x1.ladder: {{[0-9.]+}} cycles, bound by {{.+}}; stock LLVM {{[0-9.]+}}, scalar {{[0-9.]+}}
// RECORD: --- !Passed{{[[:space:]]+}}Pass: lanewise
// RECORD-NEXT: Name: Vectorized
// RECORD-NEXT: DebugLoc:
// RECORD: Line: [[@LINE+4]],{{[[:space:]]+}}Column:
// RECORD-NEXT: Function: scale
// RECORD: - Plan: widen.v8.x1.ladder
void scale(float *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

void report(long);

// MISSED: remarks.c:[[@LINE+5]]:3: remark: left to LLVM: {{.*}}report{{.*}} may have side effects
// RECORD: --- !Missed{{[[:space:]]+}}Pass: lanewise
// RECORD-NEXT: Name: opaque-call
// RECORD: Function: report_all
void report_all(long n) {
  for (long i = 0; i < n; i++)
    report(i);
}
