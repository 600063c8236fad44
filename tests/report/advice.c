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

// RUN: %{explain} picked %{flags} | FileCheck %s --check-prefix=HOIST
// RUN: %{explain} picked %{flags} -DFOLLOWED | %{gains}
// HOIST: the store to 'out' {{.*}} as the load through 'all'
// HOIST-NEXT: make the load from 'all' on line {{[0-9]+}} once, into a local variable
void picked(unsigned char *out, const struct arrays *all, long n) {
  ADVISED(const int *at = all->at;)
  for (long i = 0; i < n; i++)
    if (out[i] > 3)
      out[i] = OTHERWISE(all->) at[i] * OTHERWISE(all->) at[i] / 7;
}

// Rows are taken to be short, and a promise of independence is beside the
// point.
// RUN: %{explain} rows %{flags} | grep try | FileCheck %s --check-prefix=LONG
// RUN: %{explain} rows %{flags} -DFOLLOWED | %{gains}
// LONG-NOT: assume_safety
// LONG: if it usually runs a thousand times or more
void rows(unsigned *y, const int *lengths, long n) {
  for (long r = 0; r < n; r++) {
    complain(r);
    unsigned total = 0;
    int length = lengths[r];
    for (int j = 0;
         OTHERWISE(j < length) ADVISED(__builtin_expect(j < length, 1)); j++)
      y[j] = total += y[j];
  }
}

// RUN: %{explain} crowded %{flags} | FileCheck %s --check-prefix=GUARDS
// RUN: %{explain} crowded %{flags} -DFOLLOWED | %{gains}
// GUARDS: over 24 run-time tests
// GUARDS-NEXT: declare 'y0', 'y1', {{.*}} and 'y9' as '__restrict'
#define STREAM(k) float *ADVISED(__restrict) y##k, const float *x##k
#define DIVIDE(k) y##k[i * s] = x##k[i * t] / 3 / (x##k[i * t] + 1);
void crowded(STREAM(0), STREAM(1), STREAM(2), STREAM(3), STREAM(4), STREAM(5),
             STREAM(6), STREAM(7), STREAM(8), STREAM(9), long n, long s,
             long t) {
  for (long i = 0; i < n; i++) {
    DIVIDE(0)
    DIVIDE(1)
    DIVIDE(2)
    DIVIDE(3) DIVIDE(4) DIVIDE(5) DIVIDE(6) DIVIDE(7) DIVIDE(8) DIVIDE(9)
  }
}

// RUN: %{explain} sideline %{flags} | FileCheck %s --check-prefix=MINOR
// RUN: %{explain} sideline %{flags} -DFOLLOWED | grep 'vectorized with plan'
// MINOR: not by enough to pay for its size
// MINOR-NEXT: if the loop is hot, put '#pragma clang loop vectorize(enable)' before it
void sideline(unsigned char *y, const unsigned char *x, long n) {
  for (long a = 0; a < n; a++)
    for (long b = 0; b < n; b++)
      for (long c = 0; c < n; c++)
        complain(c);
  ADVISED(_Pragma("clang loop vectorize(enable)"))
  for (long i = 0; i < n && x[3 * i] != x[3 * i + 1] + x[3 * i + 2]; i++)
    y[i] = x[3 * i] / 3 + x[3 * i + 1] / 7 + x[3 * i + 2] / 5;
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
// RUN: %{explain} curve_of -- -O2 | grep 'build with -march=x86-64-v3, or with --lanewise-dispatch to'
// RUN: %{explain} curve_of -- -O2 -ffast-math | grep 'or with --lanewise-dispatch --lanewise-dispatch-fast-math'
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
    y[i] = (((y[i] * y[i] + 2.f) * y[i] + 1.f) * y[i] + 5.f) * y[i] + 3.f;
}

// Nothing is advised that would not help, or that the loop itself shows to be
// untrue.
// RUN: %{explain} logged %{flags} | not grep try
// RUN: %{explain} serial %{flags} | not grep try
// RUN: %{explain} bits %{flags} | not grep assume_safety
// RUN: %{explain} scatter_add %{flags} | not grep assume_safety
// Wider registers gain nothing once the data leaves the first-level cache.
// RUN: %{explain} added -- -O2 | not grep try
void added(double *restrict z, const double *x, const double *y, long n) {
  for (long i = 0; i < n; i++)
    z[i] = x[i] + y[i];
}
// A reason must not send the reader after a change that gains nothing.
// RUN: %{explain} iterated %{flags} | grep 'without that obstacle it would not gain much either'
void iterated(volatile long *out, const long *in, long n) {
  for (long i = 0; i < n; i++)
    out[i * 97] = in[i * 89];
}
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
