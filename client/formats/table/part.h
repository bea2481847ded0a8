/* The numbers in one stretch of a table's rows. Each thread reads one. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_PART_H
#define GPUD_CLIENT_FORMATS_TABLE_PART_H

#include "client/formats/table/cell.h"
#include "client/formats/table/layout.h"

/* Aligned so that no two threads share a cache line. */
struct [[gnu::aligned(64)]] part {
    const struct layout *layout;
    const char *start, *end;

    enum dtype dtype; /* int64, float64 or complex128: the first that holds them all */
    void *numbers;
    size_t count, capacity;
    bool has_fractions; /* anything written other than as an integer */
    const char *first_row_with[NO_CLUE + 1];
    struct error error;
};

/* Stops at the first error. The caller frees the numbers. */
void read_part(struct part *part);

void widen_part(struct part *part, enum dtype dtype);

#endif
