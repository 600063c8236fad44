// Each piece of advice is given where it works, and works when it is followed.
//
// REQUIRES: x86-64
// DEFINE: %{explain} = %lanewise explain %s --function
// DEFINE: %{flags} = -- -O2 -march=x86-64-v3
// DEFINE: %{gains} = FileCheck %s --check-prefix=GAINS
// GAINS: {{vectorized with plan|which vectorizes it}}
#ifdef FOLLOWED
#define ADVISED(...) __VA_ARGS__
#define OTHERWISE(...)
#else
#define ADVISED(...)
#define OTHERWISE(...) __VA_ARGS__
#endif

// RUN: %{explain} sum %{flags} | FileCheck %s --check-prefix=SUM
// RUN: %{explain} sum %{flags} -DFOLLOWED | %{gains}
// SUM: left to LLVM: regrouping the operations on 'total'
// SUM-NEXT: try ({{[0-9.]+}}x): if the rounding may change, start the loop's body with '#pragma clang fp reassociate(on)'
float sum(const float *x, long n) {
  float total = 0;
  for (long i = 0; i < n; i++) {
    ADVISED(_Pragma("clang fp reassociate(on)"))
    total += x[i];
  }
  return total;
}

// The pragma would not reach into a callee.
// RUN: %{explain} folded %{flags} | grep 'add -fassociative-math -fno-signed-zeros'
// RUN: %{explain} folded %{flags} -fassociative-math -fno-signed-zeros | %{gains}
static float plus(float a, float b) { return a + b; }
float folded(const float *x, long n) {
  float total = 0;
  for (long i = 0; i < n; i++)
    total = plus(total, x[i]);
  return total;
}

// RUN: %{explain} waves %{flags} | FileCheck %s --check-prefix=MATH
// RUN: %{explain} waves %{flags} -fno-math-errno -fapprox-func | grep 'with plan veclib'
// MATH: try {{.*}} add -fno-math-errno; and if the last bits of 'sin' may change, add -fapprox-func
void waves(float *restrict y, const float *x, long n) {
  for (long i = 0; i < n; i++)
    y[i] = __builtin_sinf(x[i]);
}

// RUN: %{explain} peak %{flags} | grep 'add -ffinite-math-only -fno-signed-zeros'
// RUN: %{explain} peak %{flags} -ffinite-math-only -fno-signed-zeros | %{gains}
float peak(const float *x, long n) {
  float most = x[0];
  for (long i = 0; i < n; i++)
    most = most > x[i] ? most : x[i];
  return most;
}

// RUN: %{explain} device %{flags} | FileCheck %s --check-prefix=VOLATILE
// RUN: %{explain} device %{flags} -DFOLLOWED | %{gains}
// VOLATILE: remove 'volatile' from the store to 'port' on line [[@LINE+3]]
void device(OTHERWISE(volatile) int *port, const int *in, long n) {
  for (long i = 0; i < n; i++)
    port[i] = in[i] * 3;
}

// RUN: %{explain} curved %{flags} | grep "declare 'curve' as 'inline __attribute__((always_inline))'"
// RUN: %{explain} curved %{flags} -DFOLLOWED | %{gains}
#define STEP x = x * x + 0.25f;
#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
ADVISED(inline __attribute__((always_inline)))
float curve(float x) {
  STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS return x;
}
void curved(float *restrict y, const float *x, long n) {
  for (long i = 0; i < n; i++)
    y[i] = curve(x[i]);
}

// RUN: %{explain} scaled %{flags} | grep "if 'factor_of' has no side effects, declare it with"
// RUN: %{explain} scaled %{flags} -DFOLLOWED | %{gains}
ADVISED(__attribute__((pure))) float factor_of(int unit);
void scaled(float *restrict y, int unit, long n) {
  for (long i = 0; i < n; i++)
    y[i] *= factor_of(unit);
}

// RUN: %{explain} checked %{flags} | grep "if the call to 'complain' is rare"
// RUN: %{explain} checked %{flags} -DFOLLOWED | %{gains}
void complain(long at);
void checked(int *restrict y, const int *x, long n) {
  for (long i = 0; i < n; i++) {
    if (OTHERWISE(x[i] < 0) ADVISED(__builtin_expect(x[i] < 0, 0)))
      complain(i);
    y[i] = x[i] * x[i] >> 3;
  }
}

// RUN: %{explain} mapped %{flags} | grep "declare 'out' as '__restrict'"
// RUN: %{explain} mapped %{flags} -DFOLLOWED | %{gains}
void mapped(float *ADVISED(__restrict) out, const float *table, const int *at,
            long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[at[i]] / (out[i] + 3) / (out[i] + 5);
}

// RUN: %{explain} members %{flags} | grep "vectorize(assume_safety)' before the loop"
// RUN: %{explain} members %{flags} -DFOLLOWED | %{gains}
struct arrays {
  float *out, *table;
  int *at;
};
void members(struct arrays *all, long n) {
  float *out = all->out, *table = all->table;
  int *at = all->at;
  ADVISED(_Pragma("clang loop vectorize(assume_safety)"))
  for (long i = 0; i < n; i++)
    out[i] = table[at[i]] / (out[i] + 3) / (out[i] + 5);
}

// RUN: %{explain} barred %{flags} | grep "remove the loop's pragma"
// RUN: %{explain} unrolled %{flags} | grep "remove the loop's pragma"
// RUN: %{explain} barred %{flags} -DFOLLOWED | %{gains}
void barred(int *y, long n) {
  OTHERWISE(_Pragma("clang loop vectorize(disable)"))
  for (long i = 0; i < n; i++)
    y[i] *= 3;
}
long unrolled(const int *x, long n) {
#pragma clang loop vectorize_width(3)
  for (long i = 0; i < n; i++)
    if (x[i] < 0)
      return i;
  return n;
}

// What bars a whole function, or a build.
// RUN: %{explain} find %{flags} | grep 'vectorized with plan'
// RUN: %{explain} find %{flags} -Os | grep 'compile the function with -O2'
// RUN: %{explain} find %{flags} -mno-implicit-float | grep 'without -mno-implicit-float'
// RUN: %{explain} find %{flags} -fsanitize=thread | grep 'without the sanitizer'
// RUN: %{explain} find %{flags} -fsanitize=address | grep 'without the sanitizer'
// RUN: %{explain} waves %{flags} -ffp-model=strict | grep 'may observe the floating-point'
// RUN: %{explain} curve_of %{flags} -ffp-model=strict | grep 'without FENV_ACCESS'
// RUN: env LANEWISE_OPTIONS=disable=all %{explain} find %{flags} | grep 'from LANEWISE_OPTIONS'
// RUN: env LANEWISE_OPTIONS=force=lookup %{explain} find %{flags} | grep 'from LANEWISE_OPTIONS'
// RUN: env LANEWISE_OPTIONS=no-read-ahead %{explain} find %{flags} | grep 'from LANEWISE_OPTIONS'
// RUN: env LANEWISE_OPTIONS=budget=1 %{explain} two_finds --plans %{flags} | grep 'add budget=300000'
// RUN: %{explain} curve_of -- -O2 | grep 'build with -march=x86-64-v3'
long find(const int *x, long n) {
  for (long i = 0; i < n; i++)
    if (x[i] < 0)
      return i;
  return n;
}
long two_finds(const int *x, const int *y, long n) {
  return find(x, n) + find(y, n / 2);
}
void curve_of(float *y, long n) {
  for (long i = 0; i < n; i++)
    y[i] = (y[i] * y[i] + 2.f) * y[i] + 1.f;
}

// Nothing is advised that would not help, or that the loop itself shows to be
// untrue.
// RUN: %{explain} logged %{flags} | not grep try
// RUN: %{explain} serial %{flags} | not grep try
// RUN: %{explain} bits %{flags} | not grep assume_safety
// RUN: %{explain} scatter_add %{flags} | not grep assume_safety
void logged(long n) {
  for (long i = 0; i < n; i++)
    complain(i);
}
void serial(unsigned *out, unsigned state, long n) {
  for (long i = 0; i < n; i++)
    out[i] = state = state * state + 1;
}
void bits(unsigned char **to, const unsigned char *in, unsigned long at,
          long n) {
  unsigned char *out = *to;
  for (long i = 0; i < n; i++, at++)
    out[at >> 3] ^= (in[i] * in[i] / 7 & 1) << (at & 7);
}
void scatter_add(struct arrays *all, long n) {
  for (long i = 0; i < n; i++)
    all->out[all->at[i]] += all->table[i] / 3;
}
