/* Words for a job that the devices cannot take at all. */
#ifndef GPUD_SERVER_ADMISSION_H
#define GPUD_SERVER_ADMISSION_H

#include "daemon/queue/queue.h"

/* Says why a job fits no device. `wanted` is a device's id, or nullptr for any. */
void explain_refusal(const struct queue *queue, const struct job_kind *kind, const json_t *params,
                     const char *wanted, struct error *error);

#endif
