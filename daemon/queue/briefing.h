/* The "start" message for a job (worker/messages.h), with its small inputs. */
#ifndef GPUD_QUEUE_BRIEFING_H
#define GPUD_QUEUE_BRIEFING_H

#include "daemon/queue/ledger.h"

/* `error` is nullptr if all went well. The rest lasts only for the call. */
typedef void briefing_done(void *context, json_t *order, const struct blob *attachment,
                           const struct error *error);

/* Calls `done` now, or once the database has been read. */
void briefing_draw_up(struct job *job, briefing_done *done, void *context);

#endif
