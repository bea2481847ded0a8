/* The first line is DTYPE:SHAPE. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *line = take_line(&bytes, &size);
    if (strchr(line, ':'))
        try_reader(read_raw, (struct input){.selector = line}, bytes, size);
    free(line);
    return 0;
}
