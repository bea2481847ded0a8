/* The rows of the queue's database (sql/queue). */
#ifndef GPUD_STORE_RECORDS_H
#define GPUD_STORE_RECORDS_H

#include "common/json.h"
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

/* It owns its texts. */
struct job_record {
    int64_t id, uid;
    char *user, *kind, *params, *name, *key, *wanted_device;
    int64_t priority, durable;
    double time_limit, submitted_at;
    int64_t upload;
    char *checksums, *prerequisites;

    enum job_state state;
    char *reason, *device;
    double started_at, finished_at, progress, compute_seconds, limit_starts_at;
    int64_t crashes, failed_checks, checkpoint_step, resumed_from;
    int64_t verified, result_size, result_checksum;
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

/* A record with id 0 is new, and is given one. */
void records_save_job(struct database *database, struct job_record *record);
void records_delete_job(struct database *database, int64_t id);

/* If there is no such job, the record's id is 0. */
struct job_record records_find_job(struct database *database, int64_t id);
struct job_record records_find_key(struct database *database, int64_t uid, const char *key);
bool records_have_upload(struct database *database, int64_t upload);

void records_each_job(struct database *database, bool ended_too, job_record_visitor *visit,
                      void *context);

/* The jobs that failed because of this one, directly or not, the oldest first. */
void records_each_blaming(struct database *database, int64_t job, job_record_visitor *visit,
                          void *context);

/* Events are arrays of {"time", "message"}. */
void records_add_events(struct database *database, int64_t job, const json_t *events);
json_t *records_events(struct database *database, int64_t job);

void records_save_device(struct database *database, const struct device_record *record);
size_t records_devices(struct database *database, struct device_record *records, size_t room);

#endif
