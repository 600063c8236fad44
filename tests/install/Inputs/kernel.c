// The loop of examples/crossfade.c.
void crossfade(float *mix, const float *next, float weight, long n) {
  for (long i = 0; i < n; i += 5) {
    mix[i + 0] += weight * (next[i + 0] - mix[i + 0]);
    mix[i + 1] += weight * (next[i + 1] - mix[i + 1]);
    mix[i + 2] += weight * (next[i + 2] - mix[i + 2]);
    mix[i + 3] += weight * (next[i + 3] - mix[i + 3]);
    mix[i + 4] += weight * (next[i + 4] - mix[i + 4]);
  }
}
