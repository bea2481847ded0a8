/* What one user may ask of the daemon (gpud.conf(5)). */
#ifndef GPUD_SERVER_LIMITS_H
#define GPUD_SERVER_LIMITS_H

#include "daemon/queue/account.h"

struct limits {
    uint64_t request_bytes;
    int64_t nesting, connections, queued_jobs;
    uint64_t disk_bytes;         /* 0 if it was not set */
    uint64_t default_disk_bytes; /* which binds no administrator */
};

/* Sets the default: half of what the disk has free and the jobs hold together. */
void limits_measure_disk(struct limits *limits, const char *state_folder,
                         const struct accounts *accounts);

int64_t jobs_left(const struct limits *limits, const struct account *account);
int64_t disk_left(const struct limits *limits, const struct account *account);

/* Whether the user may have one more unfinished job, which adds so many bytes to the disk. */
bool check_limits(const struct limits *limits, const struct account *account, int64_t disk_bytes,
                  struct error *error);

#endif
