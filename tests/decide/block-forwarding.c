// SLP would load x and y as a pair, just after x alone was stored. That load
// could not be forwarded, so scalar code wins. Without the store, SLP's stays.
//
// RUN: %choose --target=x86_64-linux-gnu -march=znver3
// RUN: %check

typedef struct {
  double x, y;
} Point;
void bounced(void);

// CHECK: kept scalar
// CHECK-LABEL: @after_store(
// CHECK-NOT: <2 x double>
void after_store(Point *restrict out, Point *p, double wall) {
  p->x = wall;
  bounced();
  out->x = p->x * 2 + wall;
  out->y = p->y * 3 + wall;
}

// CHECK-LABEL: @alone(
// CHECK: load <2 x double>
void alone(Point *restrict out, const Point *p, double wall) {
  out->x = p->x * 2 + wall;
  out->y = p->y * 3 + wall;
}
