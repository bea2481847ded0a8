/* The first line is the decimal mark, if it starts with one, and then any column's name. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *line = take_line(&bytes, &size);
    bool has_mark = line[0] == '.' || line[0] == ',';
    struct input input = {.selector = line[has_mark] ? line + has_mark : nullptr,
                          .decimal = (char)(has_mark ? line[0] : 0)};
    try_reader(read_table, input, bytes, size);
    free(line);
    return 0;
}
