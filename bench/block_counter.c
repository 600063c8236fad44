// Writes how often each block of a case ran in its second run(), for mca.py.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN unsigned long block_counts[BLOCKS], saved_register;

void counted_run(void);

void run(void) {
  static int calls;
  memset(block_counts, 0, sizeof block_counts);
  counted_run();
  if (++calls != 2)
    return;
  FILE *file = fopen(getenv("BLOCK_COUNTS"), "w");
  if (!file)
    err(1, "cannot write the counts");
  for (int block = 0; block < BLOCKS; block++)
    fprintf(file, "%lu\n", block_counts[block]);
  fclose(file);
}
