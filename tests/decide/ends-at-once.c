// Loops that mostly end in their first few iterations are left to LLVM: a match
// that is compared a word at a time, and the inner loop of an insertion sort.
//
// REQUIRES: x86-64
// RUN: %choose -march=znver3
// RUN: %check --implicit-check-not='with plan'

long match_words(const char *a, const char *b, long most) {
  for (long i = 0; i + 8 <= most; i += 8) {
    unsigned long left, right;
    __builtin_memcpy(&left, a + i, 8), __builtin_memcpy(&right, b + i, 8);
    if (left != right)
      return i + (__builtin_ctzl(left ^ right) / 8);
  }
  return most;
}

void insertion_sort(int *values, int n) {
  for (int i = 1; i < n; i++) {
    int next = values[i], j = i;
    for (; j > 0 && values[j - 1] > next; j--)
      values[j] = values[j - 1];
    values[j] = next;
  }
}

// CHECK: ends-at-once.c:[[#@LINE+2]]:{{.*}} with plan exit.
long match_bytes(const char *a, const char *b, long most) {
  for (long i = 0; i < most; i++)
    if (a[i] != b[i])
      return i;
  return most;
}
