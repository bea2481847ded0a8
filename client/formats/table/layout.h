/* Where a table's numbers are: below which titles and headers, and in which columns. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_LAYOUT_H
#define GPUD_CLIENT_FORMATS_TABLE_LAYOUT_H

#include "client/formats/input.h"
#include "client/formats/table/sample.h"

struct layout {
    const struct input *input;
    const char *text, *end; /* all of it */
    struct sample *sample;
    const char *body;
    bool *is_wanted; /* for each of the model's cells */
    size_t wanted, end_of_wanted;
};

/* Whatever happens, end with layout_clear. */
bool find_layout(struct layout *layout, const struct input *input, const char *text, size_t size,
                 struct error *error);
void layout_clear(struct layout *layout);

/* Empty cells at the end of a row make no difference. */
bool has_right_length(const struct layout *layout, const struct row *row);

/* Where the first column holds words, "#12" may be one of those, so that is no sure comment. */
bool is_comment(const struct layout *layout, const struct row *row);

/* Sets an error that names the file and the line that starts at `place`, and is false. */
#define line_fails(layout, place, error, format, ...)                                              \
    FAIL(error, ERROR_PARAMS, "%s, line %zu: " format, (layout)->input->name,                      \
         line_number((layout)->text, place), ##__VA_ARGS__)

#endif
