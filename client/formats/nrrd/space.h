/* The fields of a NRRD header that say where its array lies. */
#ifndef GPUD_CLIENT_FORMATS_NRRD_SPACE_H
#define GPUD_CLIENT_FORMATS_NRRD_SPACE_H

#include "common/array.h"

#define BLANKS " \t"

/* Up to `most`, with blanks or commas between. It leaves `text` after them. */
int nrrd_numbers(const char **text, double *numbers, int most);

/* False if they are damaged. */
bool nrrd_read_placement(const json_t *fields, struct array *array);

/* Each line starts with the end of the one before. */
void nrrd_append_placement(char **header, const struct placement *placement, int rank);

#endif
