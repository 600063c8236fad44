// Of a loop's many shapes, the search emits only those that might lead.
//
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O2 -march=znver3 -S -o /dev/null %s \
// DEFINE:   -fpass-plugin=%plugin
// DEFINE: %{count} = grep -c ': bound .*, price '
//
// RUN: env LANEWISE_OPTIONS=dump=bounds %{compile} 2> %t.few
// RUN: FileCheck %s < %t.few --implicit-check-not=widen --implicit-check-not=masked
// RUN: %{count} %t.few | awk '{ exit !($1 <= 5) }'
// RUN: env LANEWISE_OPTIONS=dump=bounds,price-all %{compile} 2> %t.all
// RUN: %{count} %t.all | awk '{ exit !($1 >= 100) }'
//
// What it passes over can still be forced.
// RUN: env LANEWISE_OPTIONS=force=widen.masked %{compile} -Rpass=lanewise 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FORCED
// FORCED: vectorized with plan widen.{{.*}}masked

// Bytes that are moved one by one, or behind a branch each, have no chance.
// CHECK: interleave.v32
void middle_channel(unsigned char *restrict out, const unsigned char *in,
                    long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[3 * i + 1];
}
