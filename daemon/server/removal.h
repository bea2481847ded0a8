/* Removes an ended job. Its files go first, since a full disk may have no room for the commit. */
#ifndef GPUD_SERVER_REMOVAL_H
#define GPUD_SERVER_REMOVAL_H

#include "daemon/queue/ledger.h"

/* `error` is nullptr if the job is gone for good. */
typedef void removal_done(void *context, const struct job *job, const struct error *error);

/* Calls `done` later. No unfinished job may need this one. */
void remove_job(struct job *job, removal_done *done, void *context);

#endif
