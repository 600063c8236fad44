#ifndef FACTOR
#define FACTOR 3
#endif

void scale(float *restrict out, const float *restrict in, long count) {
  for (long i = 0; i < count; i++)
    out[i] = in[i] * FACTOR;
}
