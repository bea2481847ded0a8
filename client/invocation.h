/* gpuctl's command line. Options may stand anywhere in it. */
#ifndef GPUD_CLIENT_INVOCATION_H
#define GPUD_CLIENT_INVOCATION_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum option_name {
    OPTION_SOCKET,
    OPTION_PRIVATE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_JSON,
    OPTION_ALL,
    OPTION_OUTPUT,
    OPTION_TIMEOUT,
    OPTION_NAME,
    OPTION_PRIORITY,
    OPTION_DEVICE,
    OPTION_TIME_LIMIT,
    OPTION_KEY,
    OPTION_HEX,
    OPTIONS,
};

#define WITH(name) (1U << OPTION_##name)
#define COMMON_OPTIONS (WITH(SOCKET) | WITH(PRIVATE) | WITH(HELP) | WITH(VERSION))
#define JOB_OPTIONS (WITH(NAME) | WITH(PRIORITY) | WITH(DEVICE) | WITH(TIME_LIMIT) | WITH(HEX))

struct invocation {
    const char *command;
    const char **words; /* after the command */
    size_t word_count;
    const char *options[OPTIONS]; /* NULL if not given; "" for a flag that is */
    int64_t *ids;                 /* the words as job ids, for the commands that take those */
};

/* Whatever happens, end with invocation_clear. */
bool invocation_parse(struct invocation *invocation, int argc, char **argv, struct error *error);
void invocation_clear(struct invocation *invocation);

bool invocation_allow(const struct invocation *invocation, unsigned options, struct error *error);
bool invocation_read_ids(struct invocation *invocation, struct error *error);

/* Prints a line of help for each of the options. */
void print_options(unsigned options);

#endif
