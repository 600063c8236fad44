// explain lists every candidate of a loop, scalar code and LLVM's result too,
// and marks the choice.
//
// REQUIRES: x86-64
// DEFINE: %{explain} = env LANEWISE_OPTIONS=force=widen.v8.x1.ladder,disable=short %lanewise explain --plans %s --cpu znver3
// RUN: %{explain} | FileCheck %s
// RUN: %{explain} --format json | %python %S/Inputs/flatten_json.py | FileCheck %s --check-prefix=JSON

// CHECK: explain.c:[[@LINE+14]]:3: loop in scale
// CHECK-NEXT: vectorized with plan widen.v8.x1.ladder:
// CHECK-NEXT: plan cycles at {{[0-9]+}} bottleneck
// CHECK-DAG: * widen.v8.x1.ladder {{[0-9.]+ [0-9.]+ [a-z]+}}
// CHECK-DAG: {{^}} stock (vector) {{[0-9.]+ [0-9.]+ [a-z]+}}
// CHECK-DAG: {{^}} scalar {{[0-9.]+ [0-9.]+ [a-z]+}}
// CHECK: modelled for zen3
// JSON-DAG: regions[0].location.line = [[@LINE+7]]
// JSON-DAG: regions[0].chosen = "widen.v8.x1.ladder"
// JSON-DAG: regions[0].grounds = "option"
// JSON-DAG: regions[0].candidates{{.[0-9]+.}}.plan = "scalar"
// JSON-DAG: regions[0].candidates{{.[0-9]+.}}.plan = "stock"
// JSON-DAG: regions[0].candidates[0].cycles = {{[0-9]}}
void scale(float *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

// CHECK: explain.c:[[@LINE+9]]:3: loop in add_up
// CHECK-NEXT: left to LLVM: regrouping the operations on 'total' would change its rounding
// CHECK-NEXT: try {{.*}}#pragma clang fp reassociate(on)
// JSON-DAG: regions[1].refusal.code = "ordered-float-sum"
// JSON-DAG: regions[1].refusal.reason = "{{.*}}'total'
// JSON-DAG: regions[1].refusal.advice = "{{.*}}reassociate
// JSON-DAG: {{^}}version = 1
float add_up(const float *data, long n) {
  float total = 0;
  for (long i = 0; i < n; i++)
    total += data[i];
  return total;
}
