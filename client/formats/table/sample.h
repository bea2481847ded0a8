/* A table's first rows, split by the delimiter that makes the most of them numbers. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_SAMPLE_H
#define GPUD_CLIENT_FORMATS_TABLE_SAMPLE_H

#include <stdint.h>

#include "client/formats/table/rows.h"

constexpr int SAMPLED_ROWS = 1000;
constexpr int SAMPLED_COLUMNS = 64;

struct sampled_row {
    struct row row;
    uint64_t numbers; /* a bit for each of its first cells that is one */
    size_t digits;    /* the characters in those */
    unsigned clues;   /* a bit for each enum clue among them */
    bool has_word;
};

struct sample {
    char delimiter;
    size_t count;
    struct sampled_row rows[SAMPLED_ROWS];
    /* The first of the rows, alike in their length and in where they have numbers, that hold the
     * most digits; nullptr if no row has a number. */
    const struct sampled_row *model;
    size_t digits;
    unsigned clues;
};

/* `decimal` is the decimal mark, or 0 if it is not known. */
struct sample *sample_take(const char *text, const char *end, char decimal);
void sample_free(struct sample *sample);

#endif
