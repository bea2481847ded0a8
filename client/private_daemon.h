/* The user's own daemon, which gpuctl starts when it is not running. */
#ifndef GPUD_CLIENT_PRIVATE_DAEMON_H
#define GPUD_CLIENT_PRIVATE_DAEMON_H

#include "common/error.h"

/* The caller frees it. */
char *private_socket_path(void);

/* Returns a connection, or -1. */
int private_daemon_start(const char *socket_path, struct error *error);

#endif
