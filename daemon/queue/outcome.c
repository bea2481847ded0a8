#include "daemon/queue/outcome.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "daemon/queue/line.h"

constexpr int MOST_CRASHES = 3;
constexpr int MOST_FAILED_CHECKS = 2;
constexpr int KEPT_CHECKPOINTS = 2;

/* The pace is that of this attempt alone, which may have begun anywhere. */
static void note_progress(struct job *job, struct attempt_notes *notes, double progress,
                          double seconds)
{
    double now = job->record.compute_seconds = notes->started_at + seconds;
    if (progress == 0)
        return;
    job->record.progress = progress;
    if (notes->first_progress == 0) {
        notes->first_progress = progress;
        notes->turn_began_at = notes->first_progress_at = now;
    } else if (progress > notes->first_progress) {
        notes->eta_seconds =
            (1 - progress) * (now - notes->first_progress_at) / (progress - notes->first_progress);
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

static void note_checkpoint(struct job *job, const json_t *message)
{
    job->record.checkpoint_step = field_integer(message, "step");
    job->record.durable = true;
    job->record.crashes = 0;
    job_charge_checkpoints(job, KEPT_CHECKPOINTS * field_integer(message, "size"));
    job_log(job, "checkpointed step %" PRId64 " in %s", job->record.checkpoint_step,
            format_duration(field_number(message, "seconds")).text);
    job_save(job);
}

static void note_refusal_to_pause(struct job *job, struct attempt_notes *notes)
{
    if (job->stop != STOP_PAUSE && job->stop != STOP_TURN_IS_OVER)
        return;
    job_log(job, "not %s, since its work would be lost",
            job->stop == STOP_PAUSE ? "paused" : "stopped for another job");
    job->stop = STOP_NONE;
    notes->turn_began_at = job->record.compute_seconds;
    job_save(job);
}

void outcome_news(struct job *job, struct attempt_notes *notes, const json_t *message)
{
    if (field_is(message, "type", "progress")) {
        note_progress(job, notes, field_number(message, "progress"),
                      field_number(message, "seconds"));
        if (job->unsaved_events && job->saving == SAVED && field_number(message, "seconds") > 0)
            job_save(job); /* its start */
    } else if (field_is(message, "type", "started")) {
        note_start(job, field_integer(message, "step"));
    } else if (field_is(message, "type", "checkpointed")) {
        note_checkpoint(job, message);
    } else if (field_is(message, "type", "note")) {
        job_log(job, "%s", field_text(message, "message"));
        job_save(job);
    } else if (field_is(message, "type", "not_paused")) {
        note_refusal_to_pause(job, notes);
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
        job_change(job, cause == STOP_PAUSE ? JOB_PAUSED : JOB_CANCELLED, nullptr);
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

static void finish(struct job *job, const json_t *message, struct blob **attachment)
{
    struct job_record *record = &job->record;
    record->progress = 1;
    record->verified = field_flag(message, "verified");
    /* If it was done once before, it is already charged just for that result. */
    int64_t charged = record->result_size ? record->result_size : (int64_t)job->fit.result_bytes;
    record->result_size = field_integer(message, "size");
    job_refund_disk(job, charged - record->result_size);
    record->result_checksum = field_integer(message, "checksum");
    job_take_result(job, attachment);
    job_charge_checkpoints(job, 0);
    job_log(job, "done%s after %s of computing", record->verified ? " and verified" : "",
            format_duration(record->compute_seconds).text);
    job_change(job, JOB_DONE, nullptr);
}

static bool fail_check(struct job *job, const char *objection)
{
    job->record.checkpoint_step = 0;
    job_charge_checkpoints(job, 0);
    if (++job->record.failed_checks >= MOST_FAILED_CHECKS) {
        fail(job, text_format("its check failed twice: %s", objection));
        return true;
    }
    job_log(job, "its check failed: %s", objection);
    set_down(job, "to run once more, from scratch");
    return false;
}

void outcome_postponed(struct job *job, const char *reason)
{
    set_down(job, reason);
    if (job->record.state == JOB_QUEUED)
        job_postpone(job);
}

static const char *why_stopped(const struct job *job)
{
    if (job->stop == STOP_TURN_IS_OVER)
        return "it has had its share of the device for now";
    return job->stop == STOP_SHUTDOWN ? "the daemon stopped" : "it was resumed";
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

bool outcome_ended(struct job *job, struct attempt_notes *notes, const json_t *message,
                   struct blob **attachment)
{
    const char *text = field_text(message, "message");
    note_progress(job, notes, 0, field_number(message, "seconds"));
    if (field_is(message, "outcome", "wrong"))
        return fail_check(job, text);

    if (field_is(message, "outcome", "done"))
        finish(job, message, attachment);
    else if (field_is(message, "outcome", "failed"))
        job_change(job, JOB_FAILED, text);
    else if (field_is(message, "outcome", "damaged"))
        lose_input(job, field_integer(message, "job"));
    else if (field_is(message, "outcome", "postponed"))
        outcome_postponed(job, text);
    else if (field_is(message, "outcome", "fault"))
        crash(job, text);
    else
        set_down(job, why_stopped(job));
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
