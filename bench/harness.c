// Checks several builds of one case against the first, then times them in turn.
// Usage: harness MILLISECONDS TOLERANCE FIRST.so OTHER.so...
// Prints each build's best time for one run(), in nanoseconds.
#include "case.h"

#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ARENA_BYTES = 1 << 28, HUGE_PAGE = 1 << 21, GAP = 192 };
static const double ROUND_NS = 2e5;

typedef void Entry(void);
typedef struct {
  Entry *run;
  long repeats;
  double best_ns;
} Build;

// Every build gets the same addresses, so that cache placement favours none.
static char *arena;
static size_t arena_used;

void *buffer(size_t bytes) {
  char *start = arena + arena_used;
  arena_used += (bytes + 63) / 64 * 64 + GAP;
  if (arena_used > ARENA_BYTES)
    errx(1, "the case needs too much memory");
  return memset(start, 0, bytes);
}

long opaque(long value) { return value; }

void fill_f32(float *to, size_t count, float low, float high) {
  for (size_t i = 0; i < count; i++)
    to[i] = low + (high - low) * drand48();
}

void fill_f64(double *to, size_t count, double low, double high) {
  for (size_t i = 0; i < count; i++)
    to[i] = low + (high - low) * drand48();
}

void fill_i32(int32_t *to, size_t count, int32_t low, int32_t high) {
  for (size_t i = 0; i < count; i++)
    to[i] = floor(low + ((double)high - low) * drand48());
}

void fill_bytes(void *to, size_t count, int low, int high) {
  for (size_t i = 0; i < count; i++)
    ((uint8_t *)to)[i] = low + lrand48() % (high - low);
}

// The first build writes its outputs to this file; the others read them back.
static FILE *outputs;
static const char *reference, *current;
static double tolerance;

static void compare(double got, double allowed) {
  double want;
  if (current == reference)
    fwrite(&got, sizeof got, 1, outputs);
  else if (!fread(&want, sizeof want, 1, outputs))
    errx(1, "%s gives too many results", current);
  else if (!(fabs(got - want) <= allowed * fmax(1, fabs(want))))
    errx(1, "%s gives %.17g instead of %.17g", current, got, want);
}

void result_bytes(const void *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    compare(((const uint8_t *)from)[i], 0);
}

void result_ending(void (*function)(void)) {
  fflush(NULL);
  if (fork() == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    function();
    _exit(0);
  }
  int status;
  if (wait(&status) < 0)
    err(1, "cannot run a child process");
  compare(WIFSIGNALED(status) ? WTERMSIG(status) : 0, 0);
}

void result_f32(const float *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    compare(from[i], tolerance);
}

void result_f64(const double *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    compare(from[i], tolerance);
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static double time_round(const Build *build) {
  double start = now_ns();
  for (long i = 0; i < build->repeats; i++)
    build->run();
  return now_ns() - start;
}

static Entry *find(void *library, const char *name) {
  Entry *entry = library ? (Entry *)dlsym(library, name) : NULL;
  if (!entry)
    errx(1, "%s", dlerror());
  return entry;
}

static Build load_and_check(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  current = path;
  arena_used = 0;
  srand48(1);
  rewind(outputs);
  find(library, "setup")();
  Build build = {find(library, "run"), 1, INFINITY};
  build.run();
  find(library, "check")();
  if (ftell(outputs) == 0)
    errx(1, "%s gives no results", path);
  while (time_round(&build) < ROUND_NS)
    build.repeats *= 2;
  return build;
}

int main(int argc, char **argv) {
  if (argc < 4)
    errx(2, "usage: harness MILLISECONDS TOLERANCE FIRST.so OTHER.so...");
  tolerance = atof(argv[2]);
  reference = argv[3];
  arena = aligned_alloc(HUGE_PAGE, ARENA_BYTES);
  outputs = tmpfile();
  if (!arena || !outputs)
    err(1, "cannot start");
  madvise(arena, ARENA_BYTES, MADV_HUGEPAGE);

  int count = argc - 3;
  Build builds[count];
  for (int b = 0; b < count; b++)
    builds[b] = load_and_check(argv[3 + b]);

  // Short rounds in turn, so that a noisy spell hits every build alike.
  double end = now_ns() + atof(argv[1]) * 1e6;
  do {
    for (Build *build = builds; build < builds + count; build++)
      build->best_ns = fmin(build->best_ns, time_round(build) / build->repeats);
  } while (now_ns() < end);
  for (int b = 0; b < count; b++)
    printf("%f\n", builds[b].best_ns);
}
