/* gpud's settings, from its command line and its configuration file. */
#ifndef GPUD_OPTIONS_H
#define GPUD_OPTIONS_H

#include "daemon/queue/queue.h"
#include "daemon/server/server.h"

struct options {
    char *socket, *state_folder, *devices;
    gid_t socket_group;
    uint64_t device_memory; /* 0: no cap */
    struct queue_options queue;
    struct limits limits;
};

struct options options_default(void);

/* For the configuration file: sets the option --`name`. `what` names it in an error. */
bool options_set(struct options *options, const char *name, const char *value, const char *what,
                 struct error *error);

/* Exits after --help, --version or a mistake. */
struct options options_parse(int argc, char **argv);
void options_clear(struct options *options);

#endif
