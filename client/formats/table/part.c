#include "client/formats/table/part.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#include "common/memory.h"

void widen_part(struct part *part, enum dtype dtype)
{
    if (dtype <= part->dtype)
        return;
    size_t step = dtype_size(dtype) / sizeof(double);
    char *bytes = part->numbers = reallocate(part->numbers, part->capacity, dtype_size(dtype));
    for (size_t i = part->count; i-- > 0;) {
        int64_t integer;
        double wide[2] = {0, 0};
        memcpy(is_integer(part->dtype) ? (void *)&integer : wide, bytes + i * sizeof *wide,
               sizeof *wide);
        if (is_integer(part->dtype))
            wide[0] = (double)integer;
        memcpy(bytes + i * step * sizeof *wide, wide, step * sizeof *wide);
    }
    part->dtype = dtype;
}

static void add_number(struct part *part, const struct cell *cell)
{
    if (cell->kind != CELL_INTEGER) {
        widen_part(part, cell->kind == CELL_REAL ? DTYPE_FLOAT64 : DTYPE_COMPLEX128);
        part->has_fractions |= cell->clue != HUGE_INTEGER;
    }
    if (part->count == part->capacity) {
        part->capacity = 2 * part->capacity + 1024;
        part->numbers = reallocate(part->numbers, part->capacity, dtype_size(part->dtype));
    }
    if (part->dtype == DTYPE_INT64) {
        ((int64_t *)part->numbers)[part->count] = cell->integer;
    } else if (part->dtype == DTYPE_FLOAT64) {
        ((double *)part->numbers)[part->count] = cell->re;
    } else {
        ((double *)part->numbers)[2 * part->count] = cell->re;
        ((double *)part->numbers)[2 * part->count + 1] = cell->im;
    }
    part->count++;
}

static bool refuse_length(const struct layout *layout, const struct row *row, struct error *error)
{
    const struct row *model = &layout->sample->model->row;
    if (row->has_stray_quote)
        return line_fails(layout, row->start, error, "a quote is out of place, or never closed");
    bool may_be_decimal = layout->sample->delimiter == ',' && MAX(row->count, model->count) == 2;
    if (row->count == 1 && read_cell(row->cells).kind == CELL_WORD)
        return line_fails(layout, row->start, error, "'%.60s' is no row of numbers", row->cells);
    return line_fails(
        layout, row->start, error, "it has %zu %s, but line %zu has %zu%s", row->count,
        row->count == 1 ? "cell" : "cells", line_number(layout->text, model->start), model->count,
        may_be_decimal ? "; if the commas are decimal marks, give --decimal comma" : "");
}

static bool refuse_cell(const struct layout *layout, const struct row *row, size_t column,
                        struct error *error)
{
    const struct row *model = &layout->sample->model->row;
    const char *text = row_cell(row, column);
    if (!layout->is_wanted[column])
        return line_fails(layout, row->start, error,
                          "column %zu holds '%.60s', but is empty in line %zu", column + 1, text,
                          line_number(layout->text, model->start));
    if (!*text)
        return line_fails(layout, row->start, error,
                          "column %zu is empty; write nan for a missing value", column + 1);
    bool is_label =
        !layout->input->selector && read_cell(row_cell(model, column)).kind == CELL_WORD;
    return line_fails(layout, row->start, error, "'%.60s' in column %zu is not a number%s", text,
                      column + 1, is_label ? "; pick a column, as in FILE:2" : "");
}

/* A row of totals has a label that says so, or one where the other rows have a number. */
static bool is_summary(const struct layout *layout, const char *label)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    if (layout->is_wanted[0] || !isalpha((unsigned char)*label))
        return false;
    size_t length = strcspn(label, ":");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && strncasecmp(label, words[i], length) == 0)
            return true;
    return layout->sample->model->numbers & 1 && read_cell(label).kind == CELL_WORD &&
           !is_missing_value(label);
}

static bool read_row(struct part *part, const struct row *row)
{
    const struct layout *layout = part->layout;
    const char *next = row->cells;
    if (!has_right_length(layout, row))
        return refuse_length(layout, row, &part->error);
    if (row->is_comment)
        return line_fails(
            layout, row->start, &part->error,
            "this may be a comment or a label; put a space after the mark, or quote the cell");
    if (is_summary(layout, row->cells))
        return line_fails(layout, row->start, &part->error,
                          "'%.60s' does not look like data; remove the line, or start it with '# '",
                          row->cells);
    for (size_t column = 0; column < MAX(row->used, layout->end_of_wanted); column++) {
        const char *text = column < row->count ? next : "";
        next = column < row->count ? next_cell(next) : next;
        if (!layout->is_wanted[column]) {
            if (*text && !layout->input->selector)
                return refuse_cell(layout, row, column, &part->error);
            continue;
        }
        struct cell cell = read_cell(text);
        if (cell.kind < CELL_INTEGER)
            return refuse_cell(layout, row, column, &part->error);
        add_number(part, &cell);
        if (!part->first_row_with[cell.clue])
            part->first_row_with[cell.clue] = row->start;
    }
    return true;
}

void read_part(struct part *part)
{
    struct row_reader reader;
    part->dtype = DTYPE_INT64;
    rows_open(&reader, part->start, part->end, part->layout->sample->delimiter);
    while (rows_next(&reader) &&
           (is_comment(part->layout, &reader.row) || read_row(part, &reader.row)))
        ;
    rows_close(&reader);
}
