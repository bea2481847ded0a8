/* What each user has in the queue and on the disk. An account lasts as long as the daemon. */
#ifndef GPUD_QUEUE_ACCOUNT_H
#define GPUD_QUEUE_ACCOUNT_H

#include <sys/queue.h>

#include "daemon/queue/policy.h"
#include "daemon/store/records.h"

struct account {
    int64_t uid;
    char *name; /* nullptr until the user has had a job */
    bool is_administrator;
    int64_t connections, jobs[JOB_STATES], disk_bytes;
    int64_t prerequisites; /* of its unfinished jobs, in the memory of a job */
    double device_seconds; /* since the daemon started */
    struct share shares[LANES];
    LIST_HEAD(, line) lines;
};

struct accounts {
    struct account **each;
    size_t count;
};

/* Opens one if there is none. */
struct account *account_of(struct accounts *accounts, int64_t uid);
void accounts_destroy(struct accounts *accounts);

/* Long lists of prerequisites count too, since they take as much memory. */
int64_t account_unfinished(const struct account *account);

/* Counts a job in (1) or out (-1), in the state that its record has now. */
void account_count(struct account *account, const struct job_record *record, int sign);

/* Whether the user may see and change the jobs of `owner`. */
static inline bool account_controls(const struct account *account, int64_t owner)
{
    return account->is_administrator || account->uid == owner;
}

#endif
