/* The daemon of one `run --state-dir` (common/solo.h). This process must have the folder's lock. */
#ifndef GPUD_CLIENT_SOLO_DAEMON_H
#define GPUD_CLIENT_SOLO_DAEMON_H

#include <sys/types.h>

#include "client/solo/job.h"

/* Connects `link` to it. Returns its process, or 0. */
pid_t solo_daemon_start(const struct invocation *invocation, const struct solo_job *job,
                        struct link *link, struct error *error);

/* Hangs up, and waits while it checkpoints. False if it had failed or was killed. */
bool solo_daemon_stop(pid_t daemon, struct link *link, struct error *error);

#endif
