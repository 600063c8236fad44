// Takes fees from account balances, last first, trapping on a bad index or an
// overdraft. Shape: a backward update of 64-bit values, with a bounds check and
// an overflow check.
#include "case.h"

typedef struct {
  uint64_t *data;
  size_t length;
} Slice;

KERNEL void debit_accounts(Slice balances, Slice fees) {
  for (size_t i = balances.length; i-- > 0;) {
    if (i >= fees.length)
      __builtin_trap();
    uint64_t rest;
    if (__builtin_sub_overflow(balances.data[i], fees.data[i], &rest))
      __builtin_trap();
    balances.data[i] = rest;
  }
}

static Slice balances, fees;

DRIVER void setup(void) {
  size_t n = opaque(2503);
  balances = (Slice){buffer(n * sizeof(uint64_t)), n};
  fees = (Slice){buffer(n * sizeof(uint64_t)), n};
  // The balances are large enough to outlast any number of runs.
  for (size_t i = 0; i < n; i++) {
    balances.data[i] = (1ull << 60) + i * 977;
    fees.data[i] = i * 31 % 500;
  }
}
DRIVER void run(void) { debit_accounts(balances, fees); }
static void short_fees(void) {
  debit_accounts(balances, (Slice){fees.data, 100});
}
static void overdraft(void) {
  balances.data[77] = 0;
  debit_accounts(balances, fees);
}
DRIVER void check(void) {
  for (size_t k = 0; k < 35; k++)
    debit_accounts((Slice){balances.data + 1, k}, fees);
  result_bytes(balances.data, balances.length * sizeof(uint64_t));
  result_ending(short_fees);
  result_ending(overdraft);
}
