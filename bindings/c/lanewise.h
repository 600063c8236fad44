/* Lanewise's C API: LLVM IR in, optimized code and its explanation out.
 *
 * Any number of threads may call it at once. The library has an LLVM of its
 * own, and shares nothing with any other in the process. */
#ifndef LANEWISE_H
#define LANEWISE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are named as in C. */

enum lanewise_format {
  LANEWISE_OBJECT = 0, /* position-independent */
  LANEWISE_ASSEMBLY = 1,
  LANEWISE_BITCODE = 2,
  LANEWISE_IR_TEXT = 3
};

/* Only the library makes these, and later versions may add fields. */
struct lanewise_result {
  /* NULL on success. No other field is ever NULL. */
  const char *error;
  /* Empty on failure. A zero byte follows, which code_size does not count. */
  const char *code;
  size_t code_size;
  /* Empty on failure, or unless the options have explain=text or =json. */
  const char *explanation;
  /* LLVM's warnings, each ending in a newline. */
  const char *warnings;
};

/* Runs LLVM's -O3 pipeline, with Lanewise in it, on one module.
 *
 * ir       text or bitcode of ir_size bytes, from LLVM 22 or older
 * cpu      a name that clang knows, or "native"; NULL means "native"
 * options  items as in LANEWISE_OPTIONS, which is not read; NULL means none
 * format   an enum lanewise_format
 *
 * Never returns NULL, and keeps no pointer to its arguments. */
const struct lanewise_result *lanewise_compile(const void *ir, size_t ir_size,
                                               const char *cpu,
                                               const char *options, int format);

/* Frees a result and all that it points to. Does nothing with NULL. */
void lanewise_free(const struct lanewise_result *result);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
