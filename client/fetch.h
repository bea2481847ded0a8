/* Brings a finished job's result from the daemon. */
#ifndef GPUD_CLIENT_FETCH_H
#define GPUD_CLIENT_FETCH_H

#include "client/link.h"

/* `pattern` is the value of -o, or NULL. A result that the daemon synced is synced here too. */
bool fetch_result(struct link *link, const json_t *job, const char *pattern, struct error *error);

#endif
