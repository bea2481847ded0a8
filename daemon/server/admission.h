/* Whether the devices can take a job at all. */
#ifndef GPUD_SERVER_ADMISSION_H
#define GPUD_SERVER_ADMISSION_H

#include "daemon/queue/queue.h"

/* `wanted` is a device's id, or NULL for any. */
bool check_fit(const struct queue *queue, const struct job_kind *kind, const json_t *params,
               const char *wanted, struct error *error);

#endif
