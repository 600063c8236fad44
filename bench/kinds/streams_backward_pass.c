#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The backward pass of a production schedule: how late each job on one machine
// may run.
struct plan {
  int64_t *latest_start, *latest_finish, *slack;
  const int64_t *due, *shipping, *work, *changeover, *earliest_start;
};

KERNEL void backward_pass(const struct plan *p, int jobs, int64_t horizon) {
  int64_t next_start = horizon;
  for (int j = jobs - 1; j >= 0; j--) {
    int64_t finish = p->due[j] - p->shipping[j];
    if (next_start - p->changeover[j] < finish)
      finish = next_start - p->changeover[j];
    next_start = finish - p->work[j];
    p->latest_finish[j] = finish;
    p->latest_start[j] = next_start;
    p->slack[j] = next_start - p->earliest_start[j];
  }
}

enum { N = 3001 };
static struct plan plan;
static int64_t *column(int64_t start, int slope, int low, int high) {
  int64_t *made = buffer(N * 8);
  for (int i = 0, r; i < N; i++)
    fill_i32(&r, 1, low, high), made[i] = start + (int64_t)slope * i + r;
  return made;
}
DRIVER void setup(void) {
  int64_t now = 1700000000000;
  plan.latest_start = buffer(N * 8), plan.latest_finish = buffer(N * 8),
  plan.slack = buffer(N * 8);
  plan.due = column(now, 1000, 0, 3000), plan.shipping = column(0, 0, 0, 500),
  plan.work = column(0, 0, 0, 1200);
  plan.changeover = column(0, 0, 0, 200),
  plan.earliest_start = column(now, 1000, -2000, 0);
}
DRIVER void run(void) { backward_pass(&plan, opaque(N), 1800000000000); }
static void report(int m) {
  result_bytes(plan.latest_start, m * 8),
      result_bytes(plan.latest_finish, m * 8), result_bytes(plan.slack, m * 8);
}
DRIVER void check(void) {
  report(N);
  for (int m = 0; m < 140; m += 1 + m / 8) {
    struct plan p = plan;
    if (m % 5 == 4)
      p.earliest_start = p.latest_start + 1;
    backward_pass(&p, m,
                  (int64_t[]){INT64_MAX, -5, 1700000000000 + 900 * m}[m % 3]),
        report(160);
  }
}
