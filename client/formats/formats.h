/* Arrays from files and to files. A file's ending names its format. */
#ifndef GPUD_CLIENT_FORMATS_FORMATS_H
#define GPUD_CLIENT_FORMATS_FORMATS_H

#include "client/formats/input.h"
#include "client/formats/result.h"

struct output_format {
    const char *ending;
    bool (*suits)(const struct result *result, struct error *error); /* optional */
    result_writer *write;
    bool is_header_only; /* the array's bytes follow what `write` writes, as they are */
};

/* `word` is FILE, FILE:COLUMN or FILE:DTYPE:SHAPE, and FILE may be "-". `input` has its `decimal`
 * set. Whatever happens, end with input_close. */
bool read_input(const char *word, struct input *input, struct error *error);

/* NULL, "-" and a name with no ending give text. */
const struct output_format *output_format_for(const char *path, struct error *error);

#endif
