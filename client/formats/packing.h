/* Compressed bytes. */
#ifndef GPUD_CLIENT_FORMATS_PACKING_H
#define GPUD_CLIENT_FORMATS_PACKING_H

#include "client/formats/input.h"
#include "client/output.h"

enum packing { UNPACKED, PACKED_GZIP, PACKED_BZIP2 };

/* Unpacks the file from `offset` into `bytes`, and stops at its end or after `most` bytes. */
bool input_unpack(struct input *input, enum packing packing, size_t most, size_t *size,
                  struct error *error);

/* Adds to a gzip file, which is the sum of its parts. */
bool output_write_gzip(struct output *output, const void *bytes, size_t size, struct error *error);

#endif
