// What a benchmark case is made of. A case defines setup(), run() and check();
// harness.c loads it as a shared library and supplies the helpers below.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The code under test. Weak, so that it is compiled on its own, as a function
// in a library would be.
#define KERNEL __attribute__((noinline, weak, visibility("hidden")))
#define DRIVER __attribute__((noinline))

void setup(void); // Allocates and fills the inputs.
void run(void);   // The timed part; the same work on every call.
void check(void); // Reports every output, after one run().

// Zeroed memory, 64-byte aligned, never freed.
void *buffer(size_t bytes);

// Returns its argument in a way that the compiler cannot see through.
long opaque(long value);

// Seeded pseudo-random contents, in [low, high).
void fill_f32(float *to, size_t count, float low, float high);
void fill_f64(double *to, size_t count, double low, double high);
void fill_i32(int32_t *to, size_t count, int32_t low, int32_t high);
void fill_bytes(void *to, size_t count, int low, int high);

// Outputs, compared with the scalar build's. Bytes must be equal. Floats must
// be equal too, unless the case's flags allow reassociation.
void result_bytes(const void *from, size_t count);
void result_f32(const float *from, size_t count);
void result_f64(const double *from, size_t count);
// Runs the function in a child process, and reports the signal that ended it.
void result_ending(void (*function)(void));
