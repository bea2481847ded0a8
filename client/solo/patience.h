/* When `run --state-dir` gives up on a job that has not ended. A shared daemon waits for as long as
 * a device or the disk needs mending, but here nobody is going to mend it. */
#ifndef GPUD_CLIENT_SOLO_PATIENCE_H
#define GPUD_CLIENT_SOLO_PATIENCE_H

#include "client/link.h"

struct patience {
    double time_limit; /* on the computing of all attempts together; or 0 */
    double looked_at;
    double stuck_seconds; /* since the checkpoint of this step */
    int64_t step;
};

struct patience patience_for(double time_limit);

/* Show it the job several times a second. */
bool patience_lasts(struct patience *patience, struct link *link, const json_t *job,
                    struct error *error);

#endif
