/* The header of a NRRD file: lines of "field: value", up to an empty one. */
#ifndef GPUD_CLIENT_FORMATS_NRRD_HEADER_H
#define GPUD_CLIENT_FORMATS_NRRD_HEADER_H

#include "client/formats/input.h"

/* The fields, with their names in lower case and without spaces; or nullptr. It leaves the input's
 * offset after the header. */
json_t *nrrd_read_fields(struct input *input, struct error *error);

/* Whether a "data file" is a list or a pattern with its numbers. nullptr is not. */
bool names_several_files(const char *field);

/* Fills in the input's array, with its placement. */
bool nrrd_read_array(struct input *input, const json_t *fields, struct error *error);

/* Makes it complex if its first axis is of that kind, which leaves its bytes as they are. */
void nrrd_join_parts(const json_t *fields, struct array *array);

/* A complex array gets a first axis for its two parts. The caller frees the text. */
char *nrrd_header_for(const struct array *array);

#endif
