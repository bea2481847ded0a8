/* Splits a table's text into rows of cells, through libcsv. Rows with nothing in them are left
 * out. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_ROWS_H
#define GPUD_CLIENT_FORMATS_TABLE_ROWS_H

#include <csv.h>
#include <string.h>

struct row {
    const char *start; /* in the text */
    size_t count;      /* of cells */
    size_t used;       /* up to the last that is not empty */
    bool is_comment;   /* it starts with # or %, which is left out of its cells */
    bool has_stray_quote;
    char *cells; /* one after another, each with a zero after it */
    size_t size, capacity;
};

struct row_reader {
    struct csv_parser parser;
    const char *next, *end;
    char delimiter; /* a space stands for any run of spaces and tabs */
    bool row_has_ended;
    struct row row;
};

/* `end` is the start of a line, or the zero that ends the text. */
void rows_open(struct row_reader *reader, const char *start, const char *end, char delimiter);
bool rows_next(struct row_reader *reader);
void rows_close(struct row_reader *reader);

/* Empty past the row's end. */
const char *row_cell(const struct row *row, size_t index);

static inline const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

/* The start of the line after the one that holds `place`. */
const char *next_line(const char *place);

/* Counts from 1. */
size_t line_number(const char *text, const char *place);

#endif
