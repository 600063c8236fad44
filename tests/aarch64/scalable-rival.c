// LLVM's own code for an SVE core is often scalable. The model must count its
// trips, also where a mask ends the loop.
//
// DEFINE: %{explain} = %lanewise explain --plans %s --cpu neoverse-v1 -- -mllvm
// RUN: %{explain} -sve-tail-folding=disabled | FileCheck %s
// RUN: %{explain} -sve-tail-folding=all -mllvm -sve-tail-folding-insn-threshold=0 | FileCheck %s

// Eight lanes a trip take under half a cycle for each element.
// CHECK: {{stock.*\(vector.* [0-4][0-9][0-9]\.[0-9]  [a-z]}}
void scale(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = 3 * in[i];
}
