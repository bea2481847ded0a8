/* Waits for a job, and shows how it is getting on. */
#ifndef GPUD_CLIENT_FOLLOW_H
#define GPUD_CLIENT_FOLLOW_H

#include "client/link.h"

/* The job when it has ended, the link's deadline has passed or a signal has come.
 * NULL on an error. */
json_t *follow_job(struct link *link, int64_t id, struct error *error);

#endif
