#include "client/formats/table/sample.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/table/cell.h"
#include "common/memory.h"

constexpr ptrdiff_t SAMPLED_BYTES = 1 << 20;
constexpr int COMMENTS_KEPT = 100; /* and the last of each later run, which may be the header */
constexpr int FEWEST_ROWS = 8;     /* that are sampled, however long they are */

/* "1,5" alone on a line is two cells, unless the decimal mark is known. Nor is a line split at
 * spaces if its words hold a likelier delimiter. */
static bool is_plausible(const struct sampled_row *sampled, char delimiter, char decimal)
{
    const struct row *row = &sampled->row;
    bool has_comma = sampled->clues & (1U << SURE_COMMA | 1U << DOUBTFUL_COMMA);
    if (row->has_stray_quote ||
        (has_comma && row->count == 1 && delimiter != ',' && decimal != ','))
        return false;
    return delimiter != ' ' || !sampled->has_word ||
           strcspn(row->start, ",;\t\r\n") == strcspn(row->start, "\r\n");
}

static void add_row(struct sample *sample, struct row *row, char decimal)
{
    struct sampled_row *sampled = &sample->rows[sample->count++];
    const char *text = row->cells;
    *sampled = (struct sampled_row){*row};
    row->cells = nullptr;
    row->capacity = 0;
    for (size_t i = 0; i < MIN(row->count, SAMPLED_COLUMNS); i++, text = next_cell(text)) {
        struct cell cell = read_cell(text);
        sampled->has_word |= cell.kind == CELL_WORD;
        if (cell.kind >= CELL_INTEGER) {
            sampled->numbers |= (uint64_t)1 << i;
            sampled->digits += strlen(text);
            sampled->clues |= 1U << cell.clue;
        }
    }
    if (row->is_comment || !is_plausible(sampled, sample->delimiter, decimal))
        sampled->digits = 0;
}

static void choose_model(struct sample *sample)
{
    const struct sampled_row *end = sample->rows + sample->count;
    bool is_counted[SAMPLED_ROWS] = {false};
    for (const struct sampled_row *first = sample->rows; first < end; first++) {
        size_t digits = 0;
        unsigned clues = 0;
        if (first->digits == 0 || is_counted[first - sample->rows])
            continue;
        for (const struct sampled_row *other = first; other < end; other++) {
            if (other->digits && other->numbers == first->numbers &&
                other->row.count == first->row.count) {
                is_counted[other - sample->rows] = true;
                digits += other->digits;
                clues |= other->clues;
            }
        }
        if (digits > sample->digits) {
            sample->model = first;
            sample->digits = digits;
            sample->clues = clues;
        }
    }
}

/* Of the rows that start before `stop`. */
static struct sample *sample_by(char delimiter, const char *text, const char *stop, const char *end,
                                char decimal)
{
    struct sample *sample = NEW(struct sample);
    struct row_reader reader;
    sample->delimiter = delimiter;
    rows_open(&reader, text, end, delimiter);
    while (reader.next < stop && sample->count < SAMPLED_ROWS && rows_next(&reader)) {
        if (reader.row.is_comment && sample->count > COMMENTS_KEPT &&
            sample->rows[sample->count - 1].row.is_comment)
            free(sample->rows[--sample->count].row.cells);
        add_row(sample, &reader.row, decimal);
    }
    rows_close(&reader);
    choose_model(sample);
    return sample;
}

/* Blank lines and comments are not counted. */
static const char *end_of_sample(const char *text)
{
    const char *line = text;
    for (size_t rows = 0;
         *line && rows < SAMPLED_ROWS && (rows < FEWEST_ROWS || line - text < SAMPLED_BYTES);
         line = next_line(line))
        rows += !strchr("\r\n#%", line[strspn(line, " \t,;")]);
    return line;
}

/* From the model down. */
static bool is_rectangular(const struct sample *sample)
{
    const struct sampled_row *row = sample->model;
    for (; row && row < sample->rows + sample->count; row++)
        if (!row->row.is_comment && row->row.count != sample->model->row.count)
            return false;
    return row && sample->model->row.count > 1;
}

/* Taking tabs for spaces closes up empty cells, which makes more rows alike but mixes the
 * columns. */
static bool explains_more(const struct sample *a, const struct sample *b)
{
    if (a->delimiter == ' ' && b->delimiter == '\t' && is_rectangular(b))
        return false;
    if (a->digits != b->digits || !a->model)
        return a->digits > b->digits;
    return a->delimiter != ' ' && a->model->row.count > b->model->row.count;
}

struct sample *sample_take(const char *text, const char *end, char decimal)
{
    const char *stop = end_of_sample(text);
    struct sample *best = sample_by(',', text, stop, end, decimal);
    for (const char *delimiter = ";\t "; *delimiter; delimiter++) {
        bool is_candidate = memchr(text, *delimiter, (size_t)(stop - text)) ||
                            (*delimiter == ';' && decimal == ',') ||
                            (*delimiter == ' ' && memchr(text, '\t', (size_t)(stop - text)));
        struct sample *other =
            is_candidate ? sample_by(*delimiter, text, stop, end, decimal) : nullptr;
        bool is_better = other && explains_more(other, best);
        sample_free(is_better ? best : other);
        best = is_better ? other : best;
    }
    return best;
}

void sample_free(struct sample *sample)
{
    for (size_t i = 0; sample && i < sample->count; i++)
        free(sample->rows[i].row.cells);
    free(sample);
}
