#include "client/formats/table/rows.h"

#include <stdlib.h>

#include "client/formats/table/cell.h"
#include "common/memory.h"

static void start_parser(struct row_reader *reader)
{
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&reader->parser, (unsigned char)reader->delimiter);
    csv_set_blk_size(&reader->parser, 1 << 16);
}

void rows_open(struct row_reader *reader, const char *start, const char *end, char delimiter)
{
    *reader = (struct row_reader){.next = start, end, delimiter};
    start_parser(reader);
}

void rows_close(struct row_reader *reader)
{
    csv_free(&reader->parser);
    free(reader->row.cells);
}

static void on_cell(void *bytes, size_t size, void *context)
{
    struct row_reader *reader = context;
    struct row *row = &reader->row;
    const char *text = bytes;
    for (; size > 0 && *text == ' '; size--) /* libcsv keeps those inside quotes */
        text++;
    while (size > 0 && text[size - 1] == ' ')
        size--;
    if (size == 0 && reader->delimiter == ' ')
        return;
    if (row->size + size + 1 > row->capacity) {
        row->capacity = 2 * (row->size + size + 1);
        row->cells = reallocate(row->cells, row->capacity, 1);
    }
    if (size > 0) {
        memcpy(row->cells + row->size, text, size);
        row->used = row->count + 1;
    }
    row->size += size;
    row->cells[row->size++] = '\0';
    row->count++;
}

static void on_row(int, void *context)
{
    ((struct row_reader *)context)->row_has_ended = true;
}

const char *next_line(const char *place)
{
    place += strcspn(place, "\r\n");
    return place + (place[0] == '\r' && place[1] == '\n') + (*place != '\0');
}

static bool parse(struct row_reader *reader, const char *text, size_t size)
{
    return csv_parse(&reader->parser, text, size, on_cell, on_row, reader) == size;
}

/* libcsv knows one delimiter, so where that is a space it is handed a space for each tab. */
static bool parse_line(struct row_reader *reader, const char *line)
{
    const char *end = reader->next = next_line(line);
    for (const char *tab;
         reader->delimiter == ' ' && (tab = memchr(line, '\t', (size_t)(end - line)));
         line = tab + 1)
        if (!parse(reader, line, (size_t)(tab - line)) || !parse(reader, " ", 1))
            return false;
    return parse(reader, line, (size_t)(end - line));
}

/* A quoted cell may go on over several lines, except in a comment. */
static void read_row(struct row_reader *reader, const char *line)
{
    struct row *row = &reader->row;
    reader->row_has_ended = false;
    bool is_sound = parse_line(reader, line);
    const char *second_line = reader->next;
    while (is_sound && !reader->row_has_ended && !row->is_comment && reader->next < reader->end)
        is_sound = parse_line(reader, reader->next);
    if (is_sound &&
        (reader->row_has_ended || csv_fini(&reader->parser, on_cell, on_row, reader) == 0))
        return;
    row->has_stray_quote = true;
    reader->next = second_line;
    csv_free(&reader->parser);
    start_parser(reader);
}

bool rows_next(struct row_reader *reader)
{
    struct row *row = &reader->row;
    while (reader->next < reader->end) {
        const char *first = reader->next;
        while (*first == ' ' || (*first == '\t' && reader->delimiter != '\t'))
            first++;
        *row = (struct row){reader->next, .cells = row->cells, .capacity = row->capacity};
        row->is_comment = *first == '%' || (*first == '#' && !starts_with_spreadsheet_error(first));
        if (*first == '\r' || *first == '\n')
            reader->next = next_line(first);
        else
            read_row(reader, first + row->is_comment);
        bool is_missing = row->count == 1 && *first == '"'; /* pandas' NaN in a lone column */
        if (row->used > 0 || row->has_stray_quote || is_missing)
            return true;
    }
    return false;
}

const char *row_cell(const struct row *row, size_t index)
{
    if (index >= row->count)
        return "";
    const char *cell = row->cells;
    for (; index > 0; index--)
        cell = next_cell(cell);
    return cell;
}

size_t line_number(const char *text, const char *place)
{
    size_t number = 1;
    for (; text < place; text = next_line(text))
        number++;
    return number;
}
