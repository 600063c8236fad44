// Records tracking errors until one leaves the tolerance or the plan ends.
// Shape: two exits over two unaligned double streams, with a store before the
// exit.
#include "case.h"

KERNEL int record_errors(double *errors, const double *actual,
                         const double *planned, int n, double tolerance) {
  int i;
  for (i = 0; i < n; i++) {
    if (planned[i] < 0)
      break;
    double error = actual[i] - planned[i];
    errors[i] = error;
    if (error > tolerance || error < -tolerance)
      break;
  }
  return i;
}

static double *errors, *actual, *planned;
static int n, answer;

DRIVER void setup(void) {
  n = opaque(4001);
  errors = buffer(n * sizeof *errors);
  actual = buffer(n * sizeof *actual);
  planned = (double *)buffer((n + 1) * sizeof *planned) + 1;
  fill_f64(actual, n, 10, 11);
  fill_f64(planned, n, 10, 11);
  actual[3707] = 20;
  planned[3900] = -1;
}
DRIVER void run(void) { answer = record_errors(errors, actual, planned, n, 2); }
DRIVER void check(void) {
  result_bytes(&answer, sizeof answer);
  result_f64(errors, n);
  int edges[] = {record_errors(errors, actual, planned, 0, 2),
                 record_errors(errors, actual, planned, 19, 2),
                 record_errors(errors, actual + 3707, planned, 40, 2),
                 record_errors(errors, actual, planned, n, 50)};
  result_bytes(edges, sizeof edges);
  result_f64(errors, n);
}
