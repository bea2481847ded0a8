/* Tells a table's titles and headers from its data. A row that could be either is an error. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_PREAMBLE_H
#define GPUD_CLIENT_FORMATS_TABLE_PREAMBLE_H

#include "client/formats/table/layout.h"

/* The first row of data, or nullptr. */
const struct sampled_row *find_body(const struct layout *layout, struct error *error);

#endif
