// Counts the months until each loan is repaid, and the last overpayment.
// Shape: a parallel outer loop around an integer while whose exit differs per
// loan.
#include "case.h"

KERNEL void months_to_repay(int32_t *restrict months,
                            int32_t *restrict overpaid, const int32_t *debt,
                            const int32_t *rate, const int32_t *payment, int n,
                            int limit) {
  for (int i = 0; i < n; i++) {
    int32_t owed = debt[i];
    int month = 0;
    while (owed > 0 && month < limit) {
      owed += (owed * rate[i] >> 12) - payment[i];
      month++;
    }
    months[i] = month;
    overpaid[i] = -owed;
  }
}

static int32_t *months, *overpaid, *debt, *rate, *payment;
static int n;

DRIVER void setup(void) {
  n = opaque(1003);
  months = buffer(n * sizeof *months);
  overpaid = buffer(n * sizeof *overpaid);
  debt = buffer(n * sizeof *debt);
  rate = buffer(n * sizeof *rate);
  payment = buffer(n * sizeof *payment);
  fill_i32(debt, n, 10000, 30000);
  fill_i32(rate, n, 8, 32);
  fill_i32(payment, n, 400, 700);
}
DRIVER void run(void) {
  months_to_repay(months, overpaid, debt, rate, payment, n, 120);
}
DRIVER void check(void) {
  result_bytes(months, n * sizeof *months);
  result_bytes(overpaid, n * sizeof *overpaid);
  debt[3] = 0;
  for (int k = 0; k < 40; k++) {
    months_to_repay(months, overpaid, debt, rate, payment, k, 2 * k);
    result_bytes(months, 44 * sizeof *months);
    result_bytes(overpaid, 44 * sizeof *overpaid);
  }
  setup(); // The edge cases changed the inputs.
}
