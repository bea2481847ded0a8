#include "client/formats/table/columns.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "client/formats/table/cell.h"
#include "common/memory.h"
#include "common/text.h"

constexpr int NAMES_LISTED = 12;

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

/* R quotes the names of its rows, and leaves their column out of the header. */
static bool lacks_row_names(const struct layout *layout, const struct row *header)
{
    const struct row *model = &layout->sample->model->row;
    return header->count + 1 == model->count && *header->start == '"' && *model->start == '"' &&
           !header->has_stray_quote;
}

/* The nearest header comes first, though it may hold only units. */
static bool find_named_column(const struct layout *layout, const struct sampled_row *body,
                              size_t *column, struct error *error)
{
    const char *name = layout->input->selector;
    const struct row *nearest = nullptr;
    for (const struct sampled_row *above = body; above > layout->sample->rows;) {
        const struct row *header = &(--above)->row;
        bool is_shifted = lacks_row_names(layout, header);
        bool fits = is_shifted || has_right_length(layout, header);
        size_t matches = count_matches(header, name, strcmp, column);
        if (matches == 0)
            matches = count_matches(header, name, strcasecmp, column);
        *column += is_shifted;
        if (matches > 0 && !fits)
            return line_fails(layout, header->start, error,
                              "the header has %zu names for %zu columns; pick one by its number",
                              header->used, layout->sample->model->row.used);
        if (matches > 0)
            return matches == 1 ||
                   line_fails(layout, header->start, error,
                              "%zu columns are named '%s'; give a number", matches, name);
        nearest = nearest || !fits ? nearest : header;
    }
    return has_no_such_name(layout, nearest, error);
}

static bool pick_column(struct layout *layout, const struct sampled_row *body, struct error *error)
{
    const char *selector = layout->input->selector;
    size_t count = layout->sample->model->row.count, column = strtoul(selector, nullptr, 10) - 1;
    if (!*selector)
        return input_fails(layout->input, error, "a column's name or number must follow the colon");
    if (selector[strspn(selector, DIGITS)] && !find_named_column(layout, body, &column, error))
        return false;
    if (column >= count)
        return input_fails(layout->input, error, "it has no column %s; they count from 1 to %zu",
                           selector, count);
    layout->is_wanted[column] = true;
    layout->wanted = 1;
    layout->end_of_wanted = column + 1;
    return true;
}

static void want_cells_of(struct layout *layout, const struct row *row)
{
    const char *cell = row->cells;
    for (size_t i = 0; i < row->used; i++, cell = next_cell(cell)) {
        layout->wanted += *cell && !layout->is_wanted[i];
        layout->is_wanted[i] |= *cell != '\0';
    }
    layout->end_of_wanted = MAX(layout->end_of_wanted, row->used);
}

bool choose_columns(struct layout *layout, const struct sampled_row *body, struct error *error)
{
    const struct row *model = &layout->sample->model->row;
    layout->is_wanted = allocate(model->count, sizeof *layout->is_wanted);
    if (layout->input->selector)
        return pick_column(layout, body, error);
    want_cells_of(layout, model);
    if (body > layout->sample->rows && !body[-1].row.is_comment &&
        body[-1].row.count == model->count)
        want_cells_of(layout, &body[-1].row);
    return true;
}
