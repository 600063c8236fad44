// Usage: threads FILE...
// Each thread compiles every file with each of the settings, starting at a
// different one. All must get what a call alone gets. The threads make the
// process's first calls, on small stacks, and round upwards.
#include "file.h"
#include <fenv.h>
#include <lanewise.h>
#include <pthread.h>
#include <string.h>

enum { THREADS = 6, SETTINGS = 3, MOST_JOBS = 64, STACK_BYTES = 1 << 17 };
static const char *const cpus[SETTINGS] = {"znver3", "znver4", "neoverse-v2"};
static const char *const options[SETTINGS] = {
    "explain=json,force=random:1", "explain=json", "explain=text,disable=all"};

static struct file files[MOST_JOBS / SETTINGS];
static const struct lanewise_result *results[THREADS][MOST_JOBS];
static size_t jobs;
static pthread_barrier_t start;

static const struct lanewise_result *run(size_t job) {
  struct file ir = files[job / SETTINGS];
  return lanewise_compile(ir.bytes, ir.size, cpus[job % SETTINGS],
                          options[job % SETTINGS], LANEWISE_OBJECT);
}

static void *run_all(void *argument) {
  size_t thread = (size_t)argument;
  fesetround(FE_UPWARD);
  pthread_barrier_wait(&start);
  for (size_t i = 0; i < jobs; i++) {
    size_t job = (i + 2 * thread) % jobs;
    results[thread][job] = run(job);
  }
  return NULL;
}

static int same(const struct lanewise_result *a,
                const struct lanewise_result *b) {
  if (a->error || b->error)
    return a->error && b->error && !strcmp(a->error, b->error);
  return a->code_size == b->code_size &&
         !memcmp(a->code, b->code, a->code_size) &&
         !strcmp(a->explanation, b->explanation);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    files[i - 1] = read_file(argv[i]);
  jobs = (argc - 1) * SETTINGS;

  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, STACK_BYTES);
  pthread_barrier_init(&start, NULL, THREADS);
  pthread_t threads[THREADS];
  for (size_t thread = 0; thread < THREADS; thread++)
    pthread_create(&threads[thread], &small, run_all, (void *)thread);
  for (size_t thread = 0; thread < THREADS; thread++)
    pthread_join(threads[thread], NULL);

  int errors = 0, differences = 0;
  for (size_t job = 0; job < jobs; job++) {
    const struct lanewise_result *alone = run(job);
    errors += alone->error != NULL;
    for (size_t thread = 0; thread < THREADS; thread++)
      differences += !same(alone, results[thread][job]);
  }
  printf("%zu jobs, %d errors, %d differences\n", jobs, errors, differences);
}
