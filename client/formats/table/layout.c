#include "client/formats/table/layout.h"

#include <stdlib.h>

#include "client/formats/table/cell.h"
#include "client/formats/table/columns.h"
#include "client/formats/table/preamble.h"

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
    return choose_columns(layout, body, error);
}

void layout_clear(struct layout *layout)
{
    sample_free(layout->sample);
    free(layout->is_wanted);
}
