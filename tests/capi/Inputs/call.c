// Usage: call FORMAT CPU OPTIONS FILE...
// Compiles each file in turn, writes its code to FILE.out, and prints the rest
// of its result. The word NULL stands for a null pointer.
#include "file.h"
#include <lanewise.h>
#include <string.h>

static const char *or_null(const char *word) {
  return strcmp(word, "NULL") ? word : NULL;
}

int main(int argc, char **argv) {
  for (int i = 4; i < argc; i++) {
    struct file ir = or_null(argv[i]) ? read_file(argv[i]) : (struct file){0};
    const struct lanewise_result *result = lanewise_compile(
        ir.bytes, ir.size, or_null(argv[2]), or_null(argv[3]), atoi(argv[1]));
    free(ir.bytes);

    printf("%s: %s\n", argv[i], result->error ? result->error : "ok");
    printf("%s%s", result->warnings, result->explanation);
    if (result->code[result->code_size] || !result->error == !result->code_size)
      return 1;
    char path[4096];
    snprintf(path, sizeof path, "%s.out", argv[i]);
    FILE *out = fopen(path, "wb");
    fwrite(result->code, 1, result->code_size, out);
    fclose(out);
    lanewise_free(result);
  }
  lanewise_free(NULL);
}
