// Probes use the C library's files, even if the program has a static namesake.
//
// RUN: rm -f %t.counts
// RUN: env LANEWISE_OPTIONS=probe=%t.counts %lanewise cc -O2 -fno-builtin %s -o %t
// RUN: %t
// RUN: test -s %t.counts
static int numbers[100];

__attribute__((noinline)) static int fopen(int which) { return numbers[which]; }

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < count * 50; i++)
    numbers[i] = i * count;
  return fopen(count) != 1;
}
