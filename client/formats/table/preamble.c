#include "client/formats/table/preamble.h"

#include <ctype.h>
#include <sys/param.h>

#include "client/formats/table/cell.h"
#include "common/text.h"

#define MINUS_SIGN "\u2212"
#define FULL_WIDTH_ZERO "\uff10"
#define FULL_WIDTH_COLON "\uff1a" /* which follows the nine */

/* The first of the model's numbers' columns in which the row has something else, or -1. */
static int first_gap(const struct layout *layout, const struct sampled_row *sampled)
{
    return __builtin_ffsll((long long)(layout->sample->model->numbers & ~sampled->numbers)) - 1;
}

/* Such as two dates: they differ only in their digits. */
static bool are_alike(const char *a, const char *b)
{
    bool has_digits = strpbrk(a, DIGITS);
    while (*a && (*a == *b || (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))))
        a++, b++;
    return has_digits && !*a && !*b;
}

/* Whether it has a label like the model's, or has the model's labels and nothing else. */
static bool has_labels_of_data(const struct layout *layout, const struct row *row)
{
    const struct sampled_row *model = layout->sample->model;
    bool has_only_labels = model->has_word;
    for (size_t i = 0; i < MIN(model->row.used, SAMPLED_COLUMNS); i++) {
        const char *label = model->numbers >> i & 1 ? "" : row_cell(&model->row, i);
        if (are_alike(label, row_cell(row, i)))
            return true;
        has_only_labels &= !*label == !*row_cell(row, i);
    }
    return has_only_labels;
}

/* pandas numbers the columns that have no names, and leaves a corner above its index. */
static bool is_numbered_header(const struct layout *layout, const struct row *row)
{
    const char *cell = row->cells;
    for (size_t i = 1; i < row->count; i++) {
        cell = next_cell(cell);
        if (read_cell(cell).kind != CELL_INTEGER || read_cell(cell).integer != (int64_t)i - 1)
            return false;
    }
    return row->count > 1 && !*row->cells && strcmp(layout->sample->model->row.cells, "0") == 0;
}

static bool is_below_names(const struct layout *layout, const struct sampled_row *sampled)
{
    for (const struct sampled_row *above = layout->sample->rows; above < sampled; above++)
        if (!above->numbers && !above->row.is_comment && has_right_length(layout, &above->row))
            return true;
    return false;
}

/* Whether a row above the first whole one may be data too, so that it must not be passed over. */
static bool may_be_data(const struct layout *layout, const struct sampled_row *sampled)
{
    const struct row *row = &sampled->row;
    uint64_t numbers = layout->sample->model->numbers;
    if (row->is_comment || (row->used == 0 && !row->has_stray_quote))
        return true;
    if (has_right_length(layout, row))
        return !is_numbered_header(layout, row) &&
               ((sampled->numbers & numbers) || has_labels_of_data(layout, row) ||
                is_missing_value(row_cell(row, (size_t)first_gap(layout, sampled))));
    bool has_them_as_far_as_it_goes =
        (sampled->numbers & numbers) && (size_t)first_gap(layout, sampled) >= row->count;
    return has_them_as_far_as_it_goes || (sampled->numbers && !sampled->has_word) ||
           ((sampled->numbers || row->has_stray_quote) && is_below_names(layout, sampled));
}

/* A lone column has no neighbours to show whether its first cell is a name or a spoilt number.
 * "Channel 3" is a likely name, but "about 3" below another is not. */
static bool resembles_number(const char *cell, bool is_below_header)
{
    const char *space = strrchr(cell, ' ');
    enum cell_kind last_word = space ? read_cell(space + 1).kind : CELL_WORD;
    bool starts_as_one = strpbrk(cell, DIGITS) && strchr(DIGITS "+-.(<>~$", *cell);
    return starts_as_one || strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN)) == 0 ||
           (strcmp(cell, FULL_WIDTH_ZERO) >= 0 && strcmp(cell, FULL_WIDTH_COLON) < 0) ||
           last_word > CELL_INTEGER ||
           (last_word == CELL_INTEGER && is_below_header && islower((unsigned char)*cell));
}

static bool is_ambiguous(const struct layout *layout, const struct sampled_row *sampled,
                         size_t column, struct error *error)
{
    return line_fails(layout, sampled->row.start, error,
                      "cannot tell whether this is a header or data, since column %zu is '%.60s'; "
                      "mend it, or start the line with '# ' to pass over it",
                      column + 1, row_cell(&sampled->row, column));
}

static bool check_last_header(const struct layout *layout, const struct sampled_row *header,
                              struct error *error)
{
    uint64_t numbers = layout->sample->model->numbers;
    if ((numbers & (numbers - 1)) != 0 || !has_right_length(layout, &header->row))
        return true;
    size_t column = (size_t)__builtin_ctzll(numbers);
    bool is_below_header = header > layout->sample->rows && !header[-1].row.is_comment &&
                           next_line(header[-1].row.start) == header->row.start;
    return !resembles_number(row_cell(&header->row, column), is_below_header) ||
           is_ambiguous(layout, header, column, error);
}

/* Below a header, such a row may lack some values. Anything else could be a header itself. */
static bool check_incomplete(const struct layout *layout, const struct sampled_row *sampled,
                             bool is_below_header, struct error *error)
{
    uint64_t gaps = layout->sample->model->numbers & ~sampled->numbers;
    if (sampled->row.is_comment || !has_right_length(layout, &sampled->row))
        return true;
    for (; gaps; gaps &= gaps - 1) {
        size_t column = (size_t)__builtin_ctzll(gaps);
        const char *cell = row_cell(&sampled->row, column);
        if (!is_below_header || (*cell && !is_missing_value(cell)))
            return is_ambiguous(layout, sampled, column, error);
    }
    return true;
}

/* "Wert" above "1,5" may be one column with decimal commas, and so may "1,05" anywhere. */
static bool check_commas(const struct layout *layout, const struct sampled_row *body,
                         const struct sampled_row *header, struct error *error)
{
    const struct sample *sample = layout->sample;
    bool is_doubtful =
        header && header->row.count == 1 && next_line(header->row.start) == body->row.start;
    if (sample->delimiter != ',' || sample->model->row.count != 2 || layout->input->decimal)
        return true;
    for (const struct sampled_row *row = body; row < sample->rows + sample->count; row++) {
        if (row->row.is_comment)
            continue;
        const char *line = row->row.start, *fraction = row_cell(&row->row, 1);
        if (strspn(line, "-," DIGITS) != strcspn(line, "\r\n") || *fraction == '-')
            return true;
        is_doubtful |= fraction[0] == '0' && fraction[1];
    }
    return !is_doubtful ||
           line_fails(
               layout, body->row.start, error,
               "the commas may part two columns or be decimal marks; give --decimal point or "
               "--decimal comma");
}

const struct sampled_row *find_body(const struct layout *layout, struct error *error)
{
    const struct sampled_row *rows = layout->sample->rows, *whole = rows, *header = nullptr;
    while (is_comment(layout, &whole->row) || !has_right_length(layout, &whole->row) ||
           first_gap(layout, whole) >= 0)
        whole++;
    const struct sampled_row *body = whole;
    for (const struct sampled_row *above = whole; above > rows && !header;) {
        if (is_comment(layout, &(--above)->row))
            continue;
        if (may_be_data(layout, above))
            body = above;
        else
            header = above;
    }
    for (const struct sampled_row *row = body; row < whole; row++)
        if (!check_incomplete(layout, row, header, error))
            return nullptr;
    bool is_clear = (!header || check_last_header(layout, header, error)) &&
                    check_commas(layout, body, header, error);
    return is_clear ? body : nullptr;
}
