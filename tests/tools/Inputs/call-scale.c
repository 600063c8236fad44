#include <stdio.h>

void scale(float *out, const float *in, long count);

int main(void) {
  enum { COUNT = 101 };
  float in[COUNT], out[COUNT], total = 0;
  for (int i = 0; i < COUNT; i++)
    in[i] = i;
  scale(out, in, COUNT);
  for (int i = 0; i < COUNT; i++)
    total += out[i];
  printf("total %g\n", total);
}
