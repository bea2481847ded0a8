/* Which of a table's columns are read. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_COLUMNS_H
#define GPUD_CLIENT_FORMATS_TABLE_COLUMNS_H

#include "client/formats/table/layout.h"

/* Fills in the layout's wanted columns: the one that the input picks, or all that are not blank. */
bool choose_columns(struct layout *layout, const struct sampled_row *body, struct error *error);

#endif
