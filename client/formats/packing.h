/* Compressed bytes. */
#ifndef GPUD_CLIENT_FORMATS_PACKING_H
#define GPUD_CLIENT_FORMATS_PACKING_H

#include "client/formats/input.h"
#include "client/output.h"

enum packing { UNPACKED, PACKED_GZIP, PACKED_BZIP2 };

/* Unpacks the file from `offset` into `bytes`, and stops at its end or after `most` bytes. */
bool input_unpack(struct input *input, enum packing packing, size_t most, size_t *size,
                  struct error *error);

/* Blocks are a part of a deflate stream, and leave it open for more. */
enum deflation { GZIP_MEMBER, BLOCKS, BLOCKS_OF_RUNS };

/* `packed` has room for most_packed(size) bytes. Returns how many it got. */
size_t pack(const void *bytes, size_t size, enum deflation form, void *packed);
size_t most_packed(size_t size);

/* Adds to a gzip file, which is the sum of its parts. */
bool output_write_gzip(struct output *output, const void *bytes, size_t size, struct error *error);

#endif
