// A real code base gives the same bytes with Lanewise as without: generated
// images go through stb's encoders, decoders and resizers, and everything that
// they produce is written to standard output.
//
// REQUIRES: avx2
// DEFINE: %{flags} = -O3 -march=%level %s -lm
// RUN: %clang %{flags} -o %t.clang
// RUN: %t.clang > %t.expected
//
// RUN: %lanewise cc -Rpass=lanewise %{flags} -o %t.chosen 2> %t.chosen.remarks
// RUN: %t.chosen > %t.chosen.bytes
// RUN: cmp %t.expected %t.chosen.bytes
// RUN: FileCheck %s --check-prefix=CHOSEN < %t.chosen.remarks
// CHOSEN-COUNT-100: stb_image{{.*}} vectorized with plan
//
// RUN: env LANEWISE_OPTIONS=force=random:1 \
// RUN:   %lanewise cc -Rpass=lanewise %{flags} -o %t.random 2> %t.random.remarks
// RUN: %t.random > %t.random.bytes
// RUN: cmp %t.expected %t.random.bytes
// RUN: FileCheck %s --check-prefix=RANDOM < %t.random.remarks
// RANDOM-COUNT-190: stb_image{{.*}} vectorized with plan

// The resizer's assertions reject its own box filter at some scales.
#define NDEBUG
#define STBI_NO_SIMD
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <err.h>
#include <stdint.h>

typedef enum { PNG, JPEG, SUBSAMPLED_JPEG, BMP, TGA, HDR, FORMATS } Format;

typedef struct {
  int width, height, channels;
  void *pixels;
} Image;

typedef struct {
  uint8_t *bytes;
  int size;
} File;

static void require(int succeeded, const char *step) {
  if (!succeeded)
    errx(1, "%s failed", step);
}

static size_t sample_count(Image image) {
  return (size_t)image.width * image.height * image.channels;
}

static void emit(Image image, size_t sample_size) {
  fwrite(image.pixels, sample_size, sample_count(image), stdout);
}

static Image allocate(int width, int height, int channels, size_t sample_size) {
  Image image = {width, height, channels};
  image.pixels = calloc(sample_count(image), sample_size);
  require(image.pixels != NULL, "allocating");
  return image;
}

// Bands of gradient, flat colour and noise, which codecs treat differently.
static Image generate(int width, int height, int channels) {
  Image image = allocate(width, height, channels, 1);
  uint8_t *sample = image.pixels;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < channels; c++) {
        uint8_t bands[] = {x * (c + 2) + y * 3, 60 * c + 40, lrand48()};
        *sample++ = bands[(x / 19 + y / 7) % 3];
      }
  return image;
}

static Image to_floats(Image image) {
  Image floats = allocate(image.width, image.height, image.channels, 4);
  for (size_t i = 0; i < sample_count(image); i++)
    ((float *)floats.pixels)[i] = ((uint8_t *)image.pixels)[i] / 64.0f;
  return floats;
}

static void append(void *context, void *bytes, int size) {
  File *file = context;
  file->bytes = realloc(file->bytes, file->size + size + 1);
  require(file->bytes != NULL, "allocating");
  memcpy(file->bytes + file->size, bytes, size);
  file->size += size;
}

static int write_format(File *file, Image image, Format format) {
  int w = image.width, h = image.height, channels = image.channels;
  switch (format) {
  case PNG:
    return stbi_write_png_to_func(append, file, w, h, channels, image.pixels,
                                  0);
  case JPEG:
  case SUBSAMPLED_JPEG:
    return stbi_write_jpg_to_func(append, file, w, h, channels, image.pixels,
                                  format == JPEG ? 95 : 60);
  case BMP:
    return stbi_write_bmp_to_func(append, file, w, h, channels, image.pixels);
  case TGA:
    return stbi_write_tga_to_func(append, file, w, h, channels, image.pixels);
  default: {
    Image floats = to_floats(image);
    int written =
        stbi_write_hdr_to_func(append, file, w, h, channels, floats.pixels);
    free(floats.pixels);
    return written;
  }
  }
}

static File encode(Image image, Format format) {
  File file = {0};
  require(write_format(&file, image, format), "encoding");
  fwrite(file.bytes, 1, file.size, stdout);
  return file;
}

static Image decode(File file, int channels, stbir_datatype type) {
  Image image = {.channels = channels};
  int *w = &image.width, *h = &image.height, stored;
  if (type == STBIR_TYPE_UINT8)
    image.pixels =
        stbi_load_from_memory(file.bytes, file.size, w, h, &stored, channels);
  else if (type == STBIR_TYPE_UINT16)
    image.pixels = stbi_load_16_from_memory(file.bytes, file.size, w, h,
                                            &stored, channels);
  else
    image.pixels =
        stbi_loadf_from_memory(file.bytes, file.size, w, h, &stored, channels);
  require(image.pixels != NULL, "decoding");
  emit(image, stbir__type_size[type]);
  return image;
}

// Scales by a random factor from a half to two, with random settings.
static Image resize(Image from, stbir_datatype type) {
  int width = from.width * (2 + lrand48() % 7) / 4 + 1;
  int height = from.height * (2 + lrand48() % 7) / 4 + 1;
  int alpha = from.channels % 2 ? STBIR_ALPHA_CHANNEL_NONE : from.channels - 1;
  stbir_edge edge = STBIR_EDGE_CLAMP + lrand48() % 4;
  stbir_filter filter = lrand48() % (STBIR_FILTER_MITCHELL + 1);
  stbir_colorspace space = lrand48() % STBIR_MAX_COLORSPACES;
  Image to = allocate(width, height, from.channels, stbir__type_size[type]);
  require(stbir_resize(from.pixels, from.width, from.height, 0, to.pixels,
                       width, height, 0, type, from.channels, alpha, 0, edge,
                       edge, filter, filter, space, NULL),
          "resizing");
  emit(to, stbir__type_size[type]);
  return to;
}

static void transcode(Image original, Format format) {
  static const stbir_datatype types[] = {STBIR_TYPE_UINT8, STBIR_TYPE_UINT16,
                                         STBIR_TYPE_FLOAT};
  File file = encode(original, format);
  for (int channels = 1; channels <= 4; channels++)
    for (int t = 0; t < 3; t++) {
      // Every PNG filter, and -1 for the encoder's own choice.
      stbi_write_force_png_filter = lrand48() % 6 - 1;
      stbi_set_flip_vertically_on_load(lrand48() % 2);
      Image decoded = decode(file, channels, types[t]);
      Image resized = resize(decoded, types[t]);
      if (types[t] == STBIR_TYPE_UINT8)
        free(encode(resized, lrand48() % FORMATS).bytes);
      free(resized.pixels);
      free(decoded.pixels);
    }
  free(file.bytes);
}

int main(void) {
  // Rows shorter than any vector, a whole number of vectors, and with a tail.
  static const int sizes[][2] = {{5, 9}, {13, 7}, {64, 16}, {131, 37}};
  srand48(1);
  for (int s = 0; s < 4; s++)
    for (int channels = 1; channels <= 4; channels++) {
      Image original = generate(sizes[s][0], sizes[s][1], channels);
      for (Format format = 0; format < FORMATS; format++)
        transcode(original, format);
      free(original.pixels);
    }
  require(fflush(stdout) == 0, "writing");
}
