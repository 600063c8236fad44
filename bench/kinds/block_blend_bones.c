// Blends three affine bone transforms and moves a point by the result.
// Shape: tiny constant loops over four rows of three floats.
#include "case.h"

typedef struct {
  float row[4][3];
} Affine;

KERNEL void skin_point(float *restrict out, const float *point, const Affine *a,
                       const Affine *b, const Affine *c, const float *weight) {
  float m[4][3];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 3; j++)
      m[i][j] = weight[0] * a->row[i][j] + weight[1] * b->row[i][j] +
                weight[2] * c->row[i][j];
  for (int j = 0; j < 3; j++)
    out[j] =
        point[0] * m[0][j] + point[1] * m[1][j] + point[2] * m[2][j] + m[3][j];
}

static float *out, *points, *weights;
static Affine *bones;
static uint8_t *bone;
static int n;

DRIVER void setup(void) {
  n = opaque(2003);
  out = buffer(3 * n * sizeof *out);
  points = buffer(3 * n * sizeof *points);
  weights = buffer(3 * n * sizeof *weights);
  bones = buffer(60 * sizeof *bones);
  bone = buffer(3 * n * sizeof *bone);
  fill_f32(points, 3 * n, -2, 2);
  fill_f32(weights, 3 * n, 0, 0.66f);
  fill_f32((float *)bones, 720, -1, 1);
  fill_bytes(bone, 3 * n, 0, 60);
}
DRIVER void run(void) {
  for (int i = 0; i < 3 * n; i += 3)
    skin_point(out + i, points + i, bones + bone[i], bones + bone[i + 1],
               bones + bone[i + 2], weights + i);
}
DRIVER void check(void) { result_f32(out, 3 * n); }
