/* gpud's command line. */
#ifndef GPUD_OPTIONS_H
#define GPUD_OPTIONS_H

#include "daemon/queue/queue.h"

struct options {
    char *socket, *state_folder;
    const char *devices;
    struct queue_options queue;
};

/* Exits after --help, --version or a mistake. */
struct options options_parse(int argc, char **argv);
void options_clear(struct options *options);

#endif
