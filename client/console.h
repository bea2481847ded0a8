/* What gpuctl says to a person, and how it ends. Text from users or the daemon never reaches the
 * terminal with its control characters. */
#ifndef GPUD_CLIENT_CONSOLE_H
#define GPUD_CLIENT_CONSOLE_H

#include "common/error.h"
#include "common/json.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_DAEMON = 3,
    EXIT_UNFINISHED = 4,
};

/* The status of a command that did several things: a failure outranks an unfinished job. */
enum exit_status worse(enum exit_status a, enum exit_status b);

/* A line on standard error. */
PRINTF_LIKE(1)
void say(const char *format, ...);

/* Says the error, and returns the status that goes with it. */
enum exit_status complain(const struct error *error);

/* A line on standard output. */
PRINTF_LIKE(1)
void print_line(const char *format, ...);
void print_json(const json_t *value);

/* `rows` is an array of arrays of strings, the heading first. Takes it over. */
void print_table(json_t *rows);

bool console_shows_progress(void);

/* Redraws the line of progress on a terminal. A negative fraction leaves the bar out. */
void console_progress(const char *before, double fraction, const char *after);
void console_clear_progress(void);

/* The progress of a transfer, which shows only if that takes a while. */
struct meter {
    const char *action;
    uint64_t done, total;
    double next_drawing;
};

struct meter meter_start(const char *action, uint64_t total);
void meter_add(struct meter *meter, uint64_t bytes);

#endif
