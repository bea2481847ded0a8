/* The number in a table's cell. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_CELL_H
#define GPUD_CLIENT_FORMATS_TABLE_CELL_H

#include <stdint.h>

enum cell_kind { CELL_EMPTY, CELL_WORD, CELL_INTEGER, CELL_REAL, CELL_COMPLEX };

/* What a number shows of how the table was written. A doubtful mark, as in 1,234 or 1.234, might
 * set off thousands. */
enum clue {
    SURE_POINT,
    DOUBTFUL_POINT,
    SURE_COMMA,
    DOUBTFUL_COMMA,
    HUGE_INTEGER, /* beyond int64, so it was read as a real */
    NO_CLUE,
};

struct cell {
    enum cell_kind kind;
    enum clue clue;
    int64_t integer;
    double re, im;
};

/* Takes a comma for a decimal mark, as it does a point. */
struct cell read_cell(const char *text);

bool starts_with_spreadsheet_error(const char *text);

/* What programs write for no value: NA, #DIV/0! and the like. */
bool is_missing_value(const char *text);

#endif
