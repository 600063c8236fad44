// LLVM's passes run on the copy only where a plan may win, and only on what bears on that.
//
// DEFINE: %{explain} = env LANEWISE_OPTIONS=strict,explain=plans %clang -O2 -S -o %t.s %s \
// DEFINE:   --target=x86_64-linux-gnu -march=znver3 -fpass-plugin=%plugin -gline-tables-only \
// DEFINE:   -ftime-trace=%t.json -ftime-trace-granularity=0

#if defined HOPELESS
// RUN: %{explain} -DHOPELESS | FileCheck %s --check-prefix=HOPELESS --implicit-check-not=stock
// RUN: grep -q LanewisePrice %t.json
// RUN: not grep -q LanewiseRival %t.json
// HOPELESS: left to LLVM: {{.*}} is not clearly faster than scalar code
void count(long *restrict bins, const long *keys, long stride, long n) {
  for (long i = 0; i < n; i++)
    bins[keys[i * stride] % (n - i)]++;
}

#elif defined MARGINAL
// RUN: %{explain} -DMARGINAL | FileCheck %s --check-prefix=MARGINAL
// RUN: not grep -q LanewiseRival %t.json
// MARGINAL: left to LLVM: it is likely to take little of its function's time
// RUN: %{explain} -DMARGINAL -DASKED | FileCheck %s --check-prefix=ASKED
// RUN: grep -q LanewiseRival %t.json
// ASKED: plan {{.*}} cycles
// ASKED: widen.v8
void step(void);
void prepare_and_run(float *restrict out, const float *in, long n,
                     int is_first) {
  if (__builtin_expect(is_first, 0))
#ifdef ASKED
#pragma clang loop vectorize(enable)
#endif
    for (long i = 0; i < n; i++)
      out[i] = in[i] * 3;
  for (long i = 0; i < n; i++)
    step();
}

#else
// A result is kept alive however it is used, or LLVM's loop would seem to be free.
// RUN: %{explain} | FileCheck %s
// CHECK-LABEL: loop in through_local
// CHECK: stock (vector) {{ *[0-9.]+ +[0-9][0-9]+\.}}
void through_local(int *out, const int *in, long n, int at, int from) {
  int sums[8] = {0}, sum = 0;
  for (long i = 0; i < n; i++)
    sum += in[i];
  sums[at] = sum;
  if (from < 8)
    *out = sums[from];
}

// CHECK-LABEL: loop in through_branch
// CHECK: stock (vector) {{ *[0-9.]+ +[0-9][0-9]+\.}}
void through_branch(int *out, const int *in, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++)
    sum += in[i];
  if (sum > 100)
    *out = 1;
}

// CHECK-LABEL: loop in through_exit
// CHECK: stock (scalar) {{ *[0-9.]+ +[0-9][0-9][0-9]+\.}}
void through_exit(int *out, const int *in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] < 0)
      return;
  *out = 1;
}
#endif
