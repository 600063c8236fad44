// "dump=plans" prints each region's plans, and -ftime-trace shows our phases.
//
// REQUIRES: x86-64
// RUN: env LANEWISE_OPTIONS=dump=plans %clang -O2 -march=x86-64-v3 -g -fpass-plugin=%plugin \
// RUN:   -ftime-trace=%t.json -ftime-trace-granularity=0 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=TIME < %t.json

// TIME-DAG: "LanewisePropose"
// TIME-DAG: "LanewiseEmit"
// TIME-DAG: "LanewisePrice"
// TIME-DAG: "LanewiseRival"

// CHECK:      ; sum_columns, line [[#@LINE+9]]
// CHECK-NEXT: plan outer: %{{.*}} iterations of loop 0
// CHECK:      {{^}}  loop 1
// CHECK:      {{^}}    [[SUM:n[0-9]+]] = looping float
// CHECK:      {{^}}    [[TERM:n[0-9]+]] = load float {{.*}} step 4, {{.*}} in loop 1
// CHECK:      {{^}}    [[NEXT:n[0-9]+]] = fadd float [[SUM]] [[TERM]]
// CHECK:      {{^}}    carry serial [[SUM]] next [[NEXT]]
// CHECK:      {{^}}  {{n[0-9]+}} = store float
void sum_columns(float *restrict out, const float *in, long rows, long width) {
  for (long x = 0; x < width; x++) {
    float sum = 0;
    for (long y = 0; y < rows; y++)
      sum += in[(y * width) + x];
    out[x] = sum;
  }
}
