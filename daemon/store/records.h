/* The rows of the queue's database (sql/queue). */
#ifndef GPUD_STORE_RECORDS_H
#define GPUD_STORE_RECORDS_H

#include "common/json.h"
#include "daemon/base/blob.h"
#include "daemon/store/database.h"

enum job_state {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_PAUSED,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
    JOB_STATES
};

extern const char *const job_state_names[JOB_STATES];

static inline bool has_ended(enum job_state state)
{
    return state >= JOB_DONE;
}

static inline bool has_failed(enum job_state state)
{
    return state == JOB_FAILED || state == JOB_CANCELLED;
}

/* It owns its texts. */
struct job_record {
    int64_t id, uid;
    char *user, *kind, *params, *name, *key, *wanted_device;
    int64_t priority;
    double time_limit, submitted_at;
    int64_t upload, disk_bytes;
    char *checksums, *prerequisites;

    enum job_state state;
    char *reason, *device;
    int64_t durable, keep_time;
    double started_at, finished_at, progress, compute_seconds, limit_starts_at;
    int64_t crashes, failed_checks, checkpoint_step, checkpoint_bytes, resumed_from;
    int64_t verified, result_size, result_checksum, has_small_result;
    int64_t blamed, damaged;
};

struct device_record {
    char id[32], name[256];
    bool is_cpu, has_doubles, suspect, disabled;
    int64_t compute_units, memory, largest_buffer;
};

/* Each visitor takes the record's texts over. */
typedef void job_record_visitor(void *context, struct job_record *record);

struct job_record job_record_copy(const struct job_record *record);
void job_record_clear(struct job_record *record);

/* Gives the record its id. */
void records_add_job(struct database *database, struct job_record *record);
void records_update_job(struct database *database, struct job_record *record);
void records_delete_job(struct database *database, int64_t id);

/* If there is no such job, the record's id is 0. */
struct job_record records_find_job(struct database *database, int64_t id);
struct job_record records_find_key(struct database *database, int64_t uid, const char *key);
bool records_have_upload(struct database *database, int64_t upload);

/* The jobs with ids above `after`, the oldest first; all of them if `most` is negative. */
void records_each_job(struct database *database, bool ended_too, int64_t after, int64_t most,
                      job_record_visitor *visit, void *context);

/* A user's jobs in one state. */
struct job_totals {
    int64_t uid, count, disk_bytes;
    const char *user;
    enum job_state state;
};

void records_each_total(struct database *database,
                        void (*visit)(void *context, const struct job_totals *totals),
                        void *context);

enum small_table { SMALL_INPUTS, SMALL_RESULTS };

void records_save_small(struct database *database, enum small_table table, int64_t job,
                        const struct blob *blob);

/* Appends the job's bytes to `blob`, if there are any. */
void records_read_small(struct database *database, enum small_table table, int64_t job,
                        struct blob **blob);

constexpr int EVERY_USER = -1;

/* The kept times of a user, as the `stats` method gives them. */
json_t *records_times(struct database *database, int64_t uid);

/* The jobs that failed because of this one, directly or not, the oldest first. */
void records_each_blaming(struct database *database, int64_t job, int64_t most,
                          job_record_visitor *visit, void *context);

constexpr int KEPT_EVENTS = 256;

/* Leaves the newest KEPT_EVENTS. */
void records_trim_events(struct database *database, int64_t job);
void records_add_event(struct database *database, int64_t job, double time, const char *message);
json_t *records_events(struct database *database, int64_t job);
json_t *event_object(double time, const char *message);

void records_save_device(struct database *database, const struct device_record *record);
size_t records_devices(struct database *database, struct device_record *records, size_t room);

#endif
