/* One run of one job on a worker, from its start or its newest checkpoint to an "ended" message.
 * Everything that happens between steps, for every kind of job, happens here. */
#ifndef GPUD_WORKER_ATTEMPT_H
#define GPUD_WORKER_ATTEMPT_H

#include "daemon/worker/messages.h"
#include "daemon/worker/workshop.h"

/* Sets workshop->attempt until it has ended. Takes the attachment over. */
void attempt_start(struct workshop *workshop, const json_t *order, struct blob **attachment);

void attempt_stop(struct attempt *attempt, enum order order);

#endif
