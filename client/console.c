#include "client/console.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

constexpr int MAX_COLUMNS = 16;
constexpr int BAR_WIDTH = 30;
constexpr double METER_SECONDS = 0.1;
#define CLEAR_LINE "\r\033[K"

static bool progress_is_showing;

[[gnu::format(printf, 3, 0)]]
static void write_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    char *text = text_vformat(format, arguments), *printable = text_printable(text);
    console_clear_progress();
    fprintf(stream, "%s%s\n", prefix, printable);
    free(printable);
    free(text);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, "gpuctl: ", format, arguments);
    va_end(arguments);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stdout, "", format, arguments);
    va_end(arguments);
}

/* One that ends in a caret has lines of its own for that and the text above it. */
static void say_message(const char *message)
{
    char *copy = text_copy(message), *caret = strrchr(copy, '\n');
    char *excerpt = caret && strcmp(caret + 1 + strspn(caret + 1, " "), "^") == 0
                        ? memrchr(copy, '\n', (size_t)(caret - copy))
                        : nullptr;
    if (excerpt)
        *excerpt++ = *caret++ = '\0';
    say("%s", copy);
    if (excerpt) {
        char *printable = text_printable(excerpt);
        fprintf(stderr, "%s\n%s\n", printable, caret);
        free(printable);
    }
    free(copy);
}

enum exit_status complain(const struct error *error)
{
    say_message(error->message);
    switch (error->code) {
    case ERROR_PARAMS:
        return EXIT_USAGE;
    case ERROR_NO_DAEMON:
        return EXIT_NO_DAEMON;
    case ERROR_UNFINISHED:
        return EXIT_UNFINISHED;
    default:
        return EXIT_FAILED;
    }
}

enum exit_status worse(enum exit_status a, enum exit_status b)
{
    return a == EXIT_DONE || (a == EXIT_UNFINISHED && b != EXIT_DONE) ? b : a;
}

void print_json(const json_t *value)
{
    console_clear_progress();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_PRECISION);
    putchar('\n');
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static const char *cell(const json_t *rows, size_t row, size_t column)
{
    return json_string_value(json_array_get(json_array_get(rows, row), column));
}

void print_table(json_t *rows)
{
    int widths[MAX_COLUMNS] = {};
    size_t columns = MIN(json_array_size(json_array_get(rows, 0)), MAX_COLUMNS);
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t column = 0; column < columns; column++)
            widths[column] = MAX(widths[column], characters_in(cell(rows, row, column)));

    for (size_t row = 0; row < json_array_size(rows); row++) {
        int gap = 0; /* put off, so that no line ends in spaces */
        for (size_t column = 0; column < columns; column++) {
            char *text = text_printable(cell(rows, row, column));
            if (text[0]) {
                printf("%*s%s", gap, "", text);
                gap = 0;
            }
            gap += widths[column] - characters_in(text) + 2;
            free(text);
        }
        putchar('\n');
    }
    json_decref(rows);
}

bool console_shows_progress(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void draw_bar(double fraction, int width)
{
    const char *no_color = getenv("NO_COLOR");
    bool colored = !no_color || !no_color[0];
    int filled = (int)(fraction * width);
    fputs(colored ? " [\033[32m" : " [", stderr);
    for (int i = 0; i < width; i++)
        fputc(i < filled ? '#' : ' ', stderr);
    fputs(colored ? "\033[0m]" : "]", stderr);
}

/* A line that wrapped could not be redrawn, so it is cut to the terminal's width. */
void console_progress(const char *before, double fraction, const char *after)
{
    struct winsize window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int room = (window.ws_col ? window.ws_col : 80) - 1;
    char *left = text_printable(before), *right = text_printable(after);

    fprintf(stderr, CLEAR_LINE "%.*s", room, left);
    room -= (int)strlen(left) + 1;
    int bar = MIN(BAR_WIDTH, room - (int)strlen(right) - 3);
    if (fraction >= 0 && bar > 0)
        draw_bar(fraction, bar);
    if (room > 0)
        fprintf(stderr, " %.*s", room, right);
    fflush(stderr);
    free(left);
    free(right);
    progress_is_showing = true;
}

void console_clear_progress(void)
{
    if (progress_is_showing)
        fputs(CLEAR_LINE, stderr);
    fflush(stderr);
    progress_is_showing = false;
}

struct meter meter_start(const char *action, uint64_t total)
{
    return (struct meter){action, 0, total, clock_seconds() + METER_SECONDS};
}

void meter_add(struct meter *meter, uint64_t bytes)
{
    meter->done += bytes;
    if (!meter->action || clock_seconds() < meter->next_drawing || !console_shows_progress())
        return;
    meter->next_drawing = clock_seconds() + METER_SECONDS;
    char *amount =
        text_format("%s of %s", format_size(meter->done).text, format_size(meter->total).text);
    console_progress(meter->action, (double)meter->done / (double)meter->total, amount);
    free(amount);
}
