// Prints, for each count, a hash of all that trial() left behind.
#include "trial.h"
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ARRAYS = 64, EVERY_COUNT_UP_TO = 140 };

static struct {
  char *pages, *data;
  size_t size;
} arrays[MOST_ARRAYS];
static int array_count, at_page_end;
static size_t page;
static uint64_t hash, state;

static uint8_t random_byte(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 56;
}

void add_result(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const uint8_t *)bytes)[i]) * 1099511628211;
}

void *new_array(long count, size_t size, int is_float) {
  size_t bytes = count > 0 ? count * size : 0;
  size_t whole = (bytes / page + 1) * page;
  char *map = mmap(NULL, whole + 2 * page, PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (array_count == MOST_ARRAYS || map == MAP_FAILED ||
      mprotect(map + page, whole, PROT_READ | PROT_WRITE))
    errx(1, "no room for an array");
  char *pages = memset(map + page, 0xA5, whole);
  char *data = at_page_end ? pages + whole - bytes : pages;
  for (size_t i = 0; i < bytes; i++)
    data[i] = random_byte();
  for (long i = 0; is_float && i < count; i++)
    if (size == sizeof(float))
      ((float *)data)[i] = random_byte() % 32 - 16;
    else
      ((double *)data)[i] = random_byte() % 32 - 16;
  arrays[array_count].pages = pages;
  arrays[array_count].data = data;
  arrays[array_count++].size = whole;
  return data;
}

void make_read_only(const void *array) {
  for (int i = 0; i < array_count; i++)
    if (arrays[i].data == array &&
        !mprotect(arrays[i].pages, arrays[i].size, PROT_READ))
      return;
  errx(1, "cannot protect an array");
}

static void run(long n) {
  hash = state = n + 1;
  trial(n);
  // The bytes around each array count too: a stray store changes them.
  for (int i = 0; i < array_count; i++) {
    add_result(arrays[i].pages, arrays[i].size);
    munmap(arrays[i].pages - page, arrays[i].size + 2 * page);
  }
  array_count = 0;
  printf("n=%ld at_page_end=%d %016llx\n", n, at_page_end,
         (unsigned long long)hash);
}

int main(void) {
  page = sysconf(_SC_PAGESIZE);
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (at_page_end = 0; at_page_end < 2; at_page_end++) {
    for (long n = 0; n <= EVERY_COUNT_UP_TO; n++)
      run(n);
    for (long n = 256; n <= 4096; n *= 4)
      for (long near = -1; near <= 1; near++)
        run(n + near);
  }
}
