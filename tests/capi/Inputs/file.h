#pragma once
#include <stdio.h>
#include <stdlib.h>

struct file {
  char *bytes;
  size_t size;
};

// What follows the contents is not a zero byte, and is not valid IR.
static struct file read_file(const char *path) {
  enum { LIMIT = 1 << 20 };
  FILE *stream = fopen(path, "rb");
  if (!stream) {
    perror(path);
    exit(2);
  }
  struct file file = {malloc(LIMIT + 1), 0};
  file.size = fread(file.bytes, 1, LIMIT, stream);
  file.bytes[file.size] = '?';
  fclose(stream);
  return file;
}
