// Fails unless crossfade is right.
void crossfade(float *mix, const float *next, float weight, long n);

int main(void) {
  enum { SAMPLES = 2205 };
  static float mix[SAMPLES], next[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    next[i] = 4 * i;
  crossfade(mix, next, 0.25f, SAMPLES);
  for (int i = 0; i < SAMPLES; i++)
    if (mix[i] != i)
      return 1;
}
