// LANEWISE_OPTIONS forces plans and turns them off.
//
// REQUIRES: x86-64
// DEFINE: %{with} = env LANEWISE_OPTIONS
//
// A forced plan is taken whatever it costs, and its words come in any order.
// RUN: %force(ladder.X1.v2) -march=znver3
// RUN: %check --check-prefix=FORCED
// FORCED: vectorized with plan {{.*}}.v2.x1.ladder{{.*}} (forced)
// FORCED: store <2 x float>
//
// RUN: %force(scalar) -march=znver3
// RUN: %check --check-prefix=SCALAR --implicit-check-not='x float>'
// SCALAR: kept scalar: {{.*}} (forced)
//
// RUN: %force(reroll) -march=znver3
// RUN: %check --check-prefix=INAPPLICABLE --implicit-check-not=lw.body
// INAPPLICABLE: left to LLVM: the plan that LANEWISE_OPTIONS forces does not apply
//
// With Lanewise off, the code is LLVM's to the byte.
// RUN: %clang -O2 -march=znver3 -S %s -o %t.stock.s
// RUN: %{with}=disable=all %clang -O2 -march=znver3 -fpass-plugin=%plugin -S %s -o - | diff %t.stock.s -
// RUN: %{with}=force=stock %clang -O2 -march=znver3 -fpass-plugin=%plugin -S %s -o - | diff %t.stock.s -
//
// A disabled word is in no candidate.
// RUN: %{with}=price-all %lanewise explain --plans %s --cpu znver3 | FileCheck %s --check-prefix=ALL
// RUN: %{with}=price-all,disable=overlap,disable=masked %lanewise explain --plans %s --cpu znver3 \
// RUN:   | FileCheck %s --check-prefix=REST --implicit-check-not=.overlap --implicit-check-not=.masked
// ALL-DAG: .overlap
// ALL-DAG: .masked
// REST: .ladder
// RUN: %{with}=disable=widen %choose -march=znver3
// RUN: %check --check-prefix=DISABLED
// DISABLED: left to LLVM: LANEWISE_OPTIONS turns its plans off
//
// A seed always gives the same plan, and seeds differ.
// RUN: %force(random:1) -march=znver3
// RUN: %check --check-prefix=RANDOM
// RUN: cp %t.ll %t.first.ll
// RUN: %force(random:1) -march=znver3
// RUN: diff %t.first.ll %t.ll
// RUN: %force(random:2) -march=znver3
// RUN: cp %t.ll %t.second.ll
// RUN: %force(random:3) -march=znver3
// RUN: cat %t.second.ll %t.ll > %t.others && cat %t.first.ll %t.first.ll | not cmp -s %t.others -
// RANDOM: vectorized with plan {{.*}} (forced)
//
// RUN: %{with}=force=wide not %clang -O2 -fpass-plugin=%plugin -S %s -o - 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: LANEWISE_OPTIONS: unknown plan name 'wide'; the words are {{.*}}widen

void scale(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3;
}
