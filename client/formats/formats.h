/* Arrays from files and to files. A file's ending names its format. */
#ifndef GPUD_CLIENT_FORMATS_FORMATS_H
#define GPUD_CLIENT_FORMATS_FORMATS_H

#include "client/formats/input.h"
#include "client/formats/result.h"

/* What a job gives. A picture is an array too, in colour or of several frames. */
enum product { PRODUCT_TEXT = 1, PRODUCT_ARRAY = 2, PRODUCT_PICTURE = 4, PRODUCT_MESH = 8 };

struct output_format {
    const char *ending;
    result_writer *write;
    bool (*suits)(const struct result *result, struct error *error); /* optional */
    unsigned products;
    bool is_header_only; /* the result's bytes follow as they are, after what any `write` writes */
};

/* `word` is FILE, FILE:COLUMN or FILE:DTYPE:SHAPE, and FILE may be "-". `input` has its `decimal`
 * set. Whatever happens, end with input_close. */
bool read_input(const char *word, struct input *input, struct error *error);

/* `kind` and `params` are a job's. */
enum product product_of(const char *kind, const json_t *params);

/* With nullptr, "-" or a name with no ending, an array is text, a picture PNG and a mesh PLY. */
const struct output_format *output_format_for(const char *path, enum product product,
                                              struct error *error);

#endif
