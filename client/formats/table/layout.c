#include "client/formats/table/layout.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "client/formats/table/cell.h"
#include "common/memory.h"
#include "common/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MINUS_SIGN "\u2212"
#define FULL_WIDTH_ZERO "\uff10"
#define FULL_WIDTH_COLON "\uff1a" /* which follows the nine */
#define DIGITS "0123456789"
#define NAMES_LISTED 12

bool has_right_length(const struct layout *layout, const struct row *row)
{
    const struct row *model = &layout->sample->model->row;
    return !row->has_stray_quote && row->used <= model->count && row->count >= model->used;
}

bool is_comment(const struct layout *layout, const struct row *row)
{
    const struct row *model = &layout->sample->model->row;
    return row->is_comment &&
           (strpbrk(row->start, "#%")[1] == ' ' || !has_right_length(layout, row) ||
            read_cell(row_cell(model, 0)).kind != CELL_WORD);
}

/* The first of the model's numbers' columns in which the row has something else, or -1. */
static int first_gap(const struct layout *layout, const struct sampled_row *sampled)
{
    return __builtin_ffsll((long long)(layout->sample->model->numbers & ~sampled->numbers)) - 1;
}

/* Whether it has the model's labels, and nothing where that has numbers. */
static bool has_only_labels(const struct layout *layout, const struct row *row)
{
    const struct sampled_row *model = layout->sample->model;
    for (size_t i = 0; i < MIN(model->row.used, SAMPLED_COLUMNS); i++) {
        bool is_label = *row_cell(&model->row, i) && !(model->numbers >> i & 1);
        if (is_label != (*row_cell(row, i) != '\0'))
            return false;
    }
    return model->has_word;
}

/* Whether a row above the first whole one may be data too, so that it must not be passed over. */
static bool may_be_data(const struct layout *layout, const struct sampled_row *sampled)
{
    uint64_t numbers = layout->sample->model->numbers;
    if (!has_right_length(layout, &sampled->row))
        return sampled->numbers && !sampled->has_word && !sampled->row.has_stray_quote;
    return (sampled->numbers & numbers) || has_only_labels(layout, &sampled->row) ||
           is_missing_value(row_cell(&sampled->row, (size_t)first_gap(layout, sampled)));
}

/* A lone column has no neighbours to show whether its first cell is a name or a spoilt number.
 * "Run 3" is a likely name, but not below another. */
static bool resembles_number(const char *cell, bool is_below_header)
{
    const char *space = strrchr(cell, ' ');
    enum cell_kind last_word = space ? read_cell(space + 1).kind : CELL_WORD;
    bool starts_as_one = strpbrk(cell, DIGITS) && strchr(DIGITS "+-.(<>~$", *cell);
    return starts_as_one || strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN)) == 0 ||
           (strcmp(cell, FULL_WIDTH_ZERO) >= 0 && strcmp(cell, FULL_WIDTH_COLON) < 0) ||
           last_word > CELL_INTEGER || (last_word == CELL_INTEGER && is_below_header);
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
    if (is_comment(layout, &sampled->row) || !has_right_length(layout, &sampled->row))
        return true;
    for (; gaps; gaps &= gaps - 1) {
        size_t column = (size_t)__builtin_ctzll(gaps);
        const char *cell = row_cell(&sampled->row, column);
        if (!is_below_header || (*cell && !is_missing_value(cell)))
            return is_ambiguous(layout, sampled, column, error);
    }
    return true;
}

/* Gives the first row of data, or NULL. */
static const struct sampled_row *find_body(const struct layout *layout, struct error *error)
{
    const struct sampled_row *rows = layout->sample->rows, *whole = rows, *header = NULL;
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
            return NULL;
    return !header || check_last_header(layout, header, error) ? body : NULL;
}

static size_t count_matches(const struct row *row, const char *name,
                            int (*compare)(const char *, const char *), size_t *column)
{
    size_t matches = 0;
    const char *cell = row->cells;
    for (size_t i = 0; i < row->used; i++, cell = next_cell(cell)) {
        if (compare(cell, name) == 0) {
            *column = i;
            matches++;
        }
    }
    return matches;
}

static bool has_no_such_name(const struct layout *layout, const struct row *header,
                             struct error *error)
{
    char *names = text_copy("");
    for (size_t i = 0; header && i < header->used && i < NAMES_LISTED; i++)
        text_append(&names, "%s'%.30s'", i ? ", " : "; its header has ", row_cell(header, i));
    (void)input_fails(layout->input, error, "it has no column '%s'%s", layout->input->selector,
                      header ? names : ", and no header with a name for each; give a number");
    free(names);
    return false;
}

/* The nearest header comes first, though it may hold only units. */
static bool find_named_column(const struct layout *layout, const struct sampled_row *body,
                              size_t *column, struct error *error)
{
    const char *name = layout->input->selector;
    const struct row *nearest = NULL;
    for (const struct sampled_row *above = body; above > layout->sample->rows;) {
        const struct row *header = &(--above)->row;
        if (!has_right_length(layout, header))
            continue;
        size_t matches = count_matches(header, name, strcmp, column);
        if (matches == 0)
            matches = count_matches(header, name, strcasecmp, column);
        if (matches > 0)
            return matches == 1 ||
                   line_fails(layout, header->start, error,
                              "%zu columns are named '%s'; give a number", matches, name);
        nearest = nearest ? nearest : header;
    }
    return has_no_such_name(layout, nearest, error);
}

static bool pick_column(struct layout *layout, const struct sampled_row *body, struct error *error)
{
    const char *selector = layout->input->selector;
    size_t count = layout->sample->model->row.count, column = strtoul(selector, NULL, 10) - 1;
    if (!*selector)
        return input_fails(layout->input, error, "a column's name or number must follow the colon");
    if (selector[strspn(selector, DIGITS)] && !find_named_column(layout, body, &column, error))
        return false;
    if (column >= count)
        return input_fails(layout->input, error, "it has no column %s; they count from 1 to %zu",
                           selector, count);
    layout->is_wanted[column] = true;
    layout->wanted = 1;
    return true;
}

static void want_cells_of(struct layout *layout, const struct row *row)
{
    const char *cell = row->cells;
    for (size_t i = 0; i < row->used; i++, cell = next_cell(cell)) {
        layout->wanted += *cell && !layout->is_wanted[i];
        layout->is_wanted[i] |= *cell != '\0';
    }
}

static bool has_no_numbers(const struct layout *layout, struct error *error)
{
    const struct sample *sample = layout->sample;
    if (sample->count == 0)
        return input_fails(layout->input, error, "it is empty");
    const char *last = sample->rows[sample->count - 1].row.start;
    int length = (int)strcspn(last, "\r\n");
    return line_fails(layout, last, error,
                      "'%.*s' is no row of numbers, and there is none before it",
                      length < 60 ? length : 60, last);
}

bool find_layout(struct layout *layout, const struct input *input, const char *text, size_t size,
                 struct error *error)
{
    *layout = (struct layout){input, text, text + size};
    if (strlen(text) < size)
        return input_fails(input, error,
                           "it holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text");
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        layout->text += strlen(BYTE_ORDER_MARK);
    layout->sample = sample_take(layout->text, layout->end, input->decimal);
    const struct sampled_row *model = layout->sample->model;
    if (!model)
        return has_no_numbers(layout, error);
    const struct sampled_row *body = find_body(layout, error);
    if (!body)
        return false;

    layout->body = body->row.start;
    layout->is_wanted = allocate(model->row.count, sizeof *layout->is_wanted);
    if (input->selector)
        return pick_column(layout, body, error);
    want_cells_of(layout, &model->row);
    if (body > layout->sample->rows && !body[-1].row.is_comment &&
        body[-1].row.count == model->row.count)
        want_cells_of(layout, &body[-1].row);
    return true;
}

void layout_clear(struct layout *layout)
{
    sample_free(layout->sample);
    free(layout->is_wanted);
}
