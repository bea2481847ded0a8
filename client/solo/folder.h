/* The folder of `run --state-dir`: a lock, the daemon's state, and a docket. The docket says which
 * job the folder is for and how far that has come, so that any host can tell without a daemon. */
#ifndef GPUD_CLIENT_SOLO_FOLDER_H
#define GPUD_CLIENT_SOLO_FOLDER_H

#include "client/fetch.h"
#include "client/solo/digest.h"

#define DAEMON_STATE "gpud.state"
#define REGISTER "gpud-slurm.json"
#define REGISTER_LOCK "gpud-slurm.lock"

struct docket {
    struct digest identity; /* empty until a daemon has accepted a job */
    char summary[256];
    char slurm_id[48]; /* of the last attempt, or empty */
    double progress;
    int64_t step;          /* of the newest checkpoint that an attempt has seen */
    int64_t idle_requeues; /* since that one */
    struct error failure;  /* of the last attempt, if it has a message */
    struct digest written; /* of the result's files, once they are complete */
};

bool docket_read(struct docket *docket, const char *folder, struct error *error);
bool docket_write(const struct docket *docket, const char *folder, struct error *error);

/* Sets the error that the folder belongs to the job of `summary`, and returns false. */
bool refuse_folder(const char *folder, const char *summary, struct error *error);

/* False if the folder is another job's. */
bool docket_admits(const struct docket *docket, struct digest identity, const char *folder,
                   struct error *error);

/* Changes when any of the files does. It is empty unless they all exist, as plain files. */
struct digest stamp_of(const struct result_files *files, struct digest output_options);

/* Whether the result is there, just as it was written. */
bool docket_is_fulfilled(const struct docket *docket, const struct result_files *files,
                         struct digest output_options);

/* False if the result would have the name of a file that gpud keeps in such a folder. */
bool check_result_name(const struct result_files *files, struct error *error);

/* With the lock: removes what earlier attempts were writing when they were killed. */
void folder_tidy(const char *folder, const struct result_files *files);

/* Makes the folder if it is missing. With a true answer, `is_taken` is false if another attempt
 * has the lock; or else this process has it (common/job_lock.h). */
bool folder_try_lock(const char *folder, bool *is_taken, struct error *error);

#endif
