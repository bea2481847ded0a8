/* Tables of numbers, as people and their programs save them (docs/files.md). */
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/table/part.h"
#include "common/memory.h"
#include "common/parallel.h"

constexpr size_t BYTES_FOR_A_THREAD = 1 << 18;

static void read_one(void *parts, size_t index)
{
    read_part((struct part *)parts + index);
}

/* A part may start only outside quotes, since a quoted cell may hold a line's end. */
static const char *next_row_start(const char *start, const char *place)
{
    bool is_quoted = false;
    do {
        place = next_line(place);
        for (; (start = memchr(start, '"', (size_t)(place - start))); start++)
            is_quoted = !is_quoted;
        start = place;
    } while (is_quoted && *place);
    return place;
}

static size_t read_parts(const struct layout *layout, struct part parts[MAX_THREADS])
{
    size_t size = (size_t)(layout->end - layout->body),
           count = threads_for(size, BYTES_FOR_A_THREAD);
    const char *start = layout->body;
    for (size_t i = 0; i < count; i++) {
        const char *end = layout->body + size * (i + 1) / count;
        parts[i] = (struct part){layout, start,
                                 i + 1 < count ? next_row_start(start, MAX(start, end)) : end};
        start = parts[i].end;
    }
    run_in_parallel(count, read_one, parts);
    return count;
}

/* The first part takes the others' numbers and findings. */
static bool join_parts(struct part *parts, size_t count, struct error *error)
{
    struct part *all = parts;
    size_t total = 0;
    for (struct part *part = parts; part < parts + count; part++) {
        if (part->error.code) {
            *error = part->error;
            return false;
        }
        widen_part(all, part->dtype);
        total += part->count;
    }
    size_t size = dtype_size(all->dtype);
    all->numbers = reallocate(all->numbers, total, size);
    for (struct part *part = parts + 1; part < parts + count && all->count < total; part++) {
        widen_part(part, all->dtype);
        if (part->count > 0)
            memcpy((char *)all->numbers + all->count * size, part->numbers, part->count * size);
        all->count += part->count;
        all->has_fractions |= part->has_fractions;
        for (enum clue clue = 0; clue < NO_CLUE; clue++)
            if (!all->first_row_with[clue])
                all->first_row_with[clue] = part->first_row_with[clue];
    }
    return true;
}

struct mark {
    char character;
    const char *name;
    enum clue sure, doubtful;
};

/* 1,234 is a fraction if other numbers show that the comma is the decimal mark, or if nothing says
 * otherwise and semicolons part the cells. The same goes for 1.234 and the other delimiters. */
static bool check_mark(const struct part *all, struct mark mark, struct mark other,
                       struct error *error)
{
    const struct layout *layout = all->layout;
    const char *const *rows = all->first_row_with;
    const char *row = rows[mark.sure] ? rows[mark.sure] : rows[mark.doubtful];
    const char *rival = rows[other.sure] ? rows[other.sure] : rows[other.doubtful];
    if (!row)
        return true;
    if (rival)
        return line_fails(layout, row, error,
                          "a number has a %s, but one in line %zu has a %s; use one decimal mark, "
                          "and none between thousands",
                          mark.name, line_number(layout->text, rival), other.name);
    if (layout->input->decimal)
        return layout->input->decimal == mark.character ||
               line_fails(layout, row, error, "a number has a %s, and the decimal mark is the %s",
                          mark.name, other.name);
    unsigned clues = layout->sample->clues;
    bool is_usual = (layout->sample->delimiter == ';') == (mark.character == ',');
    return rows[mark.sure] || clues & 1U << mark.sure ||
           (is_usual && !(clues & 1U << other.sure)) ||
           line_fails(
               layout, row, error,
               "a number like 1%c234 may be a fraction or have thousands; give --decimal %s, "
               "or save the table without thousands marks",
               mark.character, mark.name);
}

static bool check_numbers(const struct part *all, struct error *error)
{
    const struct mark point = {'.', "point", SURE_POINT, DOUBTFUL_POINT};
    const struct mark comma = {',', "comma", SURE_COMMA, DOUBTFUL_COMMA};
    const char *huge = all->first_row_with[HUGE_INTEGER];
    if (huge && !all->has_fractions)
        return line_fails(all->layout, huge, error,
                          "an integer does not fit int64; add .0 to have all read as floats");
    return check_mark(all, comma, point, error) && check_mark(all, point, comma, error);
}

static struct array shape_of(const struct part *all)
{
    size_t columns = all->layout->wanted, rows = all->count / columns;
    return rows == 1 || columns == 1 ? (struct array){all->dtype, 1, {all->count}}
                                     : (struct array){all->dtype, 2, {rows, columns}};
}

bool read_table(struct input *input, struct error *error)
{
    struct layout layout = {};
    struct part parts[MAX_THREADS] = {};
    size_t size;
    bool is_read = input_read_rest(input, &size, error) &&
                   find_layout(&layout, input, input->bytes, size, error) &&
                   join_parts(parts, read_parts(&layout, parts), error) &&
                   check_numbers(parts, error);
    if (is_read) {
        input->array = shape_of(parts);
        input->delimiter = layout.sample->delimiter;
    }
    layout_clear(&layout);
    free(input->bytes);
    input->bytes = parts[0].numbers;
    for (size_t i = 1; i < MAX_THREADS; i++)
        free(parts[i].numbers);
    return is_read && array_check_size(&input->array, input->name, error);
}
