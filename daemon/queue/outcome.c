#include "daemon/queue/outcome.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

#define MOST_CRASHES 3
#define MOST_FAILED_CHECKS 2
#define FIRST_POSTPONEMENT 1
#define LONGEST_POSTPONEMENT 300

void outcome_begin(struct job *job)
{
    job->earlier_seconds = job->record.compute_seconds;
    job->postponed_until = job->eta_seconds = job->first_report.progress = 0;
}

/* The pace is that of this attempt alone, which may have begun anywhere. */
static void note_progress(struct job *job, double progress, double seconds)
{
    job->record.compute_seconds = job->earlier_seconds + seconds;
    if (progress == 0)
        return;
    job->record.progress = progress;
    if (job->first_report.progress == 0) {
        job->first_report.progress = progress;
        job->first_report.seconds = seconds;
    } else if (progress > job->first_report.progress) {
        job->eta_seconds = (1 - progress) * (seconds - job->first_report.seconds) /
                           (progress - job->first_report.progress);
    }
}

static void note_start(struct job *job, int64_t step)
{
    struct job_record *record = &job->record;
    if (step == 0 && record->checkpoint_step == 0 && record->resumed_from == 0) {
        record->progress = 0;
        return;
    }
    /* The worker looked at the files, which may be newer or fewer than the record knew. */
    if (step > record->checkpoint_step)
        record->crashes = 0;
    record->checkpoint_step = record->resumed_from = step;
    if (step > 0) {
        record->durable = true;
        job_log(job, "resumed from the checkpoint of step %" PRId64, step);
    } else {
        record->progress = 0;
        job_log(job, "no checkpoint is left, so it starts from scratch");
    }
    job_save(job);
}

static void note_checkpoint(struct job *job, int64_t step, double seconds)
{
    job->record.checkpoint_step = step;
    job->record.durable = true;
    job->record.crashes = 0;
    job_log(job, "checkpointed step %" PRId64 " in %s", step, format_duration(seconds).text);
    job_save(job);
}

void outcome_news(struct job *job, const json_t *message)
{
    if (field_is(message, "type", "progress")) {
        note_progress(job, field_number(message, "progress"), field_number(message, "seconds"));
    } else if (field_is(message, "type", "started")) {
        note_start(job, field_integer(message, "step"));
    } else if (field_is(message, "type", "checkpointed")) {
        note_checkpoint(job, field_integer(message, "step"), field_number(message, "seconds"));
    } else if (field_is(message, "type", "note")) {
        job_log(job, "%s", field_text(message, "message"));
        job_save(job);
    } else if (field_is(message, "type", "not_paused") && job->stop == STOP_PAUSE) {
        job->stop = STOP_NONE;
        job_log(job, "not paused, since its work would be lost");
        job_save(job);
    }
}

static void fail(struct job *job, char *reason)
{
    job_change(job, JOB_FAILED, reason);
    free(reason);
}

/* The job has left its device unfinished. It queues again, unless it had been told to stop. */
static void set_down(struct job *job, const char *reason)
{
    enum stop_cause cause = job->stop;
    if (cause == STOP_TIME_LIMIT) {
        fail(job, text_format("it reached its time limit of %s",
                              format_duration(job->record.time_limit).text));
    } else if (cause == STOP_PAUSE || cause == STOP_CANCEL) {
        job_change(job, cause == STOP_PAUSE ? JOB_PAUSED : JOB_CANCELLED, NULL);
    } else {
        job_log(job, "queued again: %s", reason);
        job_change(job, JOB_QUEUED, reason);
    }
}

static void crash(struct job *job, const char *reason)
{
    if (job->stop >= STOP_PAUSE || ++job->record.crashes < MOST_CRASHES)
        set_down(job, reason);
    else
        fail(job, text_format("%s, %d times without progress", reason, MOST_CRASHES));
}

static void finish(struct job *job, const json_t *message)
{
    struct job_record *record = &job->record;
    record->progress = 1;
    record->verified = field_flag(message, "verified");
    record->result_size = field_integer(message, "size");
    record->result_checksum = field_integer(message, "checksum");
    job_log(job, "done%s after %s of computing", record->verified ? " and verified" : "",
            format_duration(record->compute_seconds).text);
    job_change(job, JOB_DONE, NULL);
}

static bool fail_check(struct job *job, const char *objection)
{
    job->record.checkpoint_step = 0;
    if (++job->record.failed_checks >= MOST_FAILED_CHECKS) {
        fail(job, text_format("its check failed twice: %s", objection));
        return true;
    }
    job_log(job, "its check failed: %s", objection);
    set_down(job, "to run once more, from scratch");
    return false;
}

static void postpone(struct job *job, const char *reason)
{
    job->postponement = fmin(fmax(2 * job->postponement, FIRST_POSTPONEMENT), LONGEST_POSTPONEMENT);
    job->postponed_until = clock_seconds() + job->postponement;
    set_down(job, reason);
}

/* If the input was another job's result, the trouble is that job's (queue/prerequisites.h). */
static void lose_input(struct job *job, int64_t source_id)
{
    struct job *source = ledger_find(job->ledger, source_id);
    if (source) {
        job_lose_result(source);
        set_down(job, "its input is damaged");
    } else {
        job->record.damaged = true;
        job_change(job, JOB_FAILED, "its stored input is damaged; submit it again");
    }
}

bool outcome_ended(struct job *job, const json_t *message)
{
    const char *text = field_text(message, "message");
    note_progress(job, 0, field_number(message, "seconds"));
    if (field_is(message, "outcome", "wrong"))
        return fail_check(job, text);

    if (field_is(message, "outcome", "done"))
        finish(job, message);
    else if (field_is(message, "outcome", "failed"))
        job_change(job, JOB_FAILED, text);
    else if (field_is(message, "outcome", "damaged"))
        lose_input(job, field_integer(message, "job"));
    else if (field_is(message, "outcome", "postponed"))
        postpone(job, text);
    else if (field_is(message, "outcome", "fault"))
        crash(job, text);
    else
        set_down(job, job->stop == STOP_SHUTDOWN ? "the daemon stopped" : "it was resumed");
    return false;
}

void outcome_lost(struct job *job, const char *how, bool may_be_to_blame)
{
    char *reason = text_format("its worker %s", how);
    if (may_be_to_blame)
        crash(job, reason);
    else
        set_down(job, reason);
    free(reason);
}
