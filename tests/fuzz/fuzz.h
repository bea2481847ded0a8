/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#ifndef GPUD_TESTS_FUZZ_H
#define GPUD_TESTS_FUZZ_H

#include "client/formats/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The path of a file that holds the bytes, until the next call. */
const char *file_with(const uint8_t *bytes, size_t size);

/* Reads the bytes as a file, and checks that any array that comes of it is all there. */
void try_reader(input_reader *read, struct input input, const uint8_t *bytes, size_t size);

/* Takes the first line off the bytes. The caller frees it. */
char *take_line(const uint8_t **bytes, size_t *size);

#endif
