#include "daemon/queue/job.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/queue/line.h"
#include "daemon/queue/saving.h"

#define TO(state) (1U << JOB_##state)

static const unsigned legal_changes[JOB_STATES] = {
    [JOB_QUEUED] = TO(RUNNING) | TO(PAUSED) | TO(FAILED) | TO(CANCELLED),
    [JOB_RUNNING] = TO(QUEUED) | TO(PAUSED) | TO(DONE) | TO(FAILED) | TO(CANCELLED),
    [JOB_PAUSED] = TO(QUEUED) | TO(CANCELLED),
    [JOB_DONE] = TO(FAILED), /* its result was found damaged */
    [JOB_FAILED] = TO(QUEUED),
    [JOB_CANCELLED] = TO(QUEUED),
};

void job_charge_checkpoints(struct job *job, int64_t bytes)
{
    job->owner->disk_bytes += bytes - job->record.checkpoint_bytes;
    job->record.checkpoint_bytes = bytes;
}

void job_refund_disk(struct job *job, int64_t bytes)
{
    job->owner->disk_bytes -= bytes;
    job->record.disk_bytes -= bytes;
}

void job_change(struct job *job, enum job_state state, const char *reason)
{
    struct job_record *record = &job->record;
    assert(legal_changes[record->state] & 1U << state);
    account_count(job->owner, record, -1);
    record->state = state;
    account_count(job->owner, record, 1);
    job->ledger->arrivals[state]++;
    job->stop = STOP_NONE;
    job_end_postponement(job);
    if (state == JOB_QUEUED || state == JOB_RUNNING)
        job->shown_state = state;

    free(record->reason);
    record->reason = text_copy(reason);
    record->finished_at = has_ended(state) ? clock_date() : 0;
    if (state == JOB_FAILED) {
        log_line(LOG_NOTICE, "job %" PRId64 " (%s) failed: %s", record->id, record->user, reason);
        job_log(job, "failed: %s", reason);
    } else if (state == JOB_PAUSED || state == JOB_CANCELLED) {
        job_log(job, "%s", job_state_names[state]);
    }
    if (state != JOB_RUNNING)
        job_save(job);
}

void job_requeue(struct job *job, const char *command)
{
    job->postponements = 0;
    job_log(job, "queued again by %s", command);
    job_change(job, JOB_QUEUED, nullptr);
}

void job_lose_result(struct job *job)
{
    if (job->record.state != JOB_DONE || job->removed)
        return;
    job->record.damaged = true;
    job_change(job, JOB_FAILED, RESULT_IS_DAMAGED);
    job->shown_state = JOB_FAILED;
}
