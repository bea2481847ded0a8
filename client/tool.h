/* Runs another program to its end, with no shell between. */
#ifndef GPUD_CLIENT_TOOL_H
#define GPUD_CLIENT_TOOL_H

#include <stddef.h>

#include "common/error.h"

struct tool_output {
    char *text; /* with a zero after it */
    size_t size;
    char *complaints;
};

/* `arguments` ends with nullptr. `source` tells the user where to get the program. False unless it
 * exits with 0. Whatever happens, end with tool_output_clear. */
bool run_tool(const char *const *arguments, const char *source, const char *input,
              struct tool_output *output, struct error *error);
void tool_output_clear(struct tool_output *output);

/* This program's path; and that of the gpud that came with it, in the build tree or installed, or
 * else just "gpud". The caller frees them. */
char *client_program(void);
char *daemon_program(void);

#endif
