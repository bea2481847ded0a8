/* Arrays as text, with the fewest digits that read back to the same values. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client/formats/pieces.h"
#include "client/formats/result.h"

constexpr int LONGEST_REAL = 32;
constexpr int LONGEST_CELL = 2 * LONGEST_REAL;
constexpr size_t CELLS_IN_PIECE = 1 << 13;

struct table {
    const struct result *result;
    char delimiter;
};

/* A whole number gets a point, so that it is not read back as an integer. */
static char *print_real(char *text, double value, bool single, bool needs_point)
{
    int length = 0, most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    if (isnan(value))
        return stpcpy(text, "nan");
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= most; digits++) {
        length = snprintf(text, LONGEST_REAL, "%.*g", digits, value);
        if (digits < most &&
            (single ? (float)strtod(text, nullptr) : strtod(text, nullptr)) == value)
            break;
    }
    return stpcpy(text + length, needs_point && !strpbrk(text, ".en") ? ".0" : "");
}

static char *print_element(char *text, const struct result *result, uint64_t index)
{
    enum dtype dtype = result->array.dtype;
    if (is_integer(dtype))
        return text + sprintf(text, "%" PRId64, integer_at(result->bytes, dtype, index));
    double complex element = result_element(result, index);
    text = print_real(text, creal(element), !is_double(dtype), !is_complex(dtype));
    if (!is_complex(dtype))
        return text;
    if (!signbit(cimag(element)) || isnan(cimag(element)))
        *text++ = '+';
    return stpcpy(print_real(text, cimag(element), !is_double(dtype), false), "j");
}

static size_t print_cells(const void *context, size_t first, size_t count, void *piece)
{
    const struct table *table = context;
    const struct result *result = table->result;
    uint64_t in_line = result->array.rank == 2 ? result_columns(result) : 1;
    char *text = piece;
    for (uint64_t index = first; index < first + count; index++) {
        text = print_element(text, result, index);
        *text++ = (char)((index + 1) % in_line ? table->delimiter : '\n');
    }
    return (size_t)(text - (char *)piece);
}

static bool write_table(const struct result *result, char delimiter, struct output *output,
                        struct error *error)
{
    struct pieces pieces = {print_cells, &(struct table){result, delimiter},
                            array_count(&result->array), CELLS_IN_PIECE,
                            CELLS_IN_PIECE * LONGEST_CELL};
    return write_pieces(&pieces, output, error);
}

bool write_commas(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, ',', output, error);
}

bool write_tabs(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, '\t', output, error);
}

bool write_spaces(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, ' ', output, error);
}
