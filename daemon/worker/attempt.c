#include "daemon/worker/attempt.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/store/spool.h"
#include "daemon/worker/delivery.h"
#include "daemon/worker/intake.h"
#include "daemon/worker/snapshot.h"

constexpr double REPORT_SECONDS = 0.05;
constexpr int PULSE_MILLISECONDS = 200;

/* The device runs a step behind the host, so the first steps say nothing about the later ones. */
constexpr int STEPS_TO_LEARN_FROM = 3;
/* A very slow machine, going over the job's memory. */
constexpr double FIRST_STEP_BYTES_PER_SECOND = 20e6;
constexpr double COMPILER_SECONDS = 300;
constexpr int PATIENCE_IN_STEPS = 10;
constexpr int DISK_PATIENCE_IN_STALLS = 6; /* a sync on a busy disk can take long */

/* A read error may pass, and giving a checkpoint up costs all its work. */
constexpr int RESTORE_TRIES = 3;
constexpr double RESTORE_PAUSE_SECONDS = 0.3;

struct attempt {
    struct assignment assignment;
    void *job;
    bool durable;
    enum order order;
    struct step_report report;

    uv_idle_t turn;
    uv_timer_t pulse; /* reports while there are no turns */
    unsigned steps;
    double seconds, longest_step, first_patience, reported_at;

    double checkpoint_interval, seconds_at_snapshot;
    struct snapshot snapshot;
    int64_t durable_step;

    struct device_bytes inputs[MAX_INPUTS];

    bool in_background;
    unsigned chunks_seen;
    double stuck_seconds, disk_patience;
    /* While this runs, the fields after it are the other thread's. */
    uv_work_t background;
    bool checkpoint_written;
    double checkpoint_cost;
    struct error checkpoint_error;
    struct intake intake;
    struct delivery delivery;
};

static void take_turn(uv_idle_t *turn);

static struct workshop *workshop_of(const struct attempt *attempt)
{
    return attempt->assignment.workshop;
}

static void tell(const struct attempt *attempt, json_t *message)
{
    mailbox_send(&workshop_of(attempt)->daemon, message, nullptr);
}

static void note(const struct attempt *attempt, char *text)
{
    tell(attempt, json_pack("{ss ss}", "type", "note", "message", text));
    free(text);
}

static void report_progress(struct assignment *assignment)
{
    struct attempt *attempt = CONTAINER_OF(assignment, struct attempt, assignment);
    if (clock_seconds() - attempt->reported_at < REPORT_SECONDS)
        return;
    attempt->reported_at = clock_seconds();
    double patience = attempt->steps < STEPS_TO_LEARN_FROM
                          ? attempt->first_patience
                          : PATIENCE_IN_STEPS * attempt->longest_step;
    tell(attempt,
         json_pack("{ss sf sf sf}", "type", "progress", "progress", attempt->report.progress,
                   "seconds", attempt->seconds, "patience", patience));
}

/* Falls silent, and so is replaced, once the background task has been stuck for long. */
static void on_pulse(uv_timer_t *pulse)
{
    struct attempt *attempt = CONTAINER_OF(pulse, struct attempt, pulse);
    unsigned chunks = attempt->assignment.chunks;
    bool stuck = attempt->in_background && chunks == attempt->chunks_seen;
    attempt->chunks_seen = chunks;
    attempt->stuck_seconds = stuck ? attempt->stuck_seconds + PULSE_MILLISECONDS / 1e3 : 0;
    if (attempt->stuck_seconds < attempt->disk_patience)
        report_progress(&attempt->assignment);
}

static void remove_checkpoints(const struct attempt *attempt, int64_t before)
{
    spool_remove_checkpoints(workshop_of(attempt)->state_folder, attempt->assignment.job, before);
}

static void on_pulse_closed(uv_handle_t *pulse)
{
    free(CONTAINER_OF(pulse, struct attempt, pulse));
}

static void on_turn_closed(uv_handle_t *turn)
{
    uv_close((uv_handle_t *)&CONTAINER_OF(turn, struct attempt, turn)->pulse, on_pulse_closed);
}

/* `details` is an object, which it takes over. */
static void end(struct attempt *attempt, const char *outcome, json_t *details)
{
    struct workshop *workshop = workshop_of(attempt);
    device_finish(workshop->device);
    attempt->assignment.kind->destroy(attempt->job);
    snapshot_release(&attempt->snapshot);
    device_recover(workshop->device);
    bool exiting =
        workshop->device->status != CL_SUCCESS || attempt->delivery.outcome == DELIVERY_FAULT;
    json_object_update_new(details, json_pack("{ss ss sf sb}", "type", "ended", "outcome", outcome,
                                              "seconds", attempt->seconds, "exiting", exiting));
    mailbox_send(&workshop->daemon, details, attempt->delivery.small_result);

    free(attempt->delivery.small_result);
    free(attempt->assignment.small_inputs);
    json_decref(attempt->assignment.params);
    json_decref(attempt->assignment.inputs);
    uv_timer_stop(&attempt->pulse);
    uv_close((uv_handle_t *)&attempt->turn, on_turn_closed);
    workshop->attempt = nullptr;
    if (exiting)
        channel_read(&workshop->daemon.channel, false);
}

static void end_with(struct attempt *attempt, const char *outcome, const char *message)
{
    end(attempt, outcome, json_pack("{ss}", "message", message));
}

/* The error may be in any checkpoint, so the next attempt must not find one. */
static void end_wrong(struct attempt *attempt, const char *objection)
{
    remove_checkpoints(attempt, INT64_MAX);
    end_with(attempt, "wrong", objection);
}

/* A task that touches no file is over sooner than another thread could be woken. */
static void start_task(struct attempt *attempt, bool uses_disk, uv_work_cb work,
                       uv_after_work_cb after)
{
    attempt->in_background = true;
    attempt->assignment.abandon = false;
    attempt->background.data = attempt;
    if (uses_disk) {
        uv_queue_work(attempt->turn.loop, &attempt->background, work, after);
    } else {
        work(&attempt->background);
        after(&attempt->background, 0);
    }
}

static void run_intake(uv_work_t *work)
{
    struct attempt *attempt = work->data;
    attempt->intake = take_inputs(&attempt->assignment, attempt->inputs);
}

static void after_intake(uv_work_t *work, int)
{
    struct attempt *attempt = work->data;
    const struct intake *intake = &attempt->intake;
    attempt->in_background = false;
    device_check(workshop_of(attempt)->device, intake->status, "write to the device");
    if (intake->outcome == INTAKE_DAMAGED)
        end(attempt, "damaged",
            json_pack("{sI}", "job", (json_int_t)field_integer(intake->input, "job")));
    else if (intake->outcome == INTAKE_UNREADABLE)
        end_with(attempt, "fault", intake->error.message);
    else
        uv_idle_start(&attempt->turn, take_turn);
}

static void run_delivery(uv_work_t *work)
{
    struct attempt *attempt = work->data;
    attempt->delivery = deliver(&attempt->assignment, &attempt->report, attempt->durable);
}

static void after_delivery(uv_work_t *work, int)
{
    struct attempt *attempt = work->data;
    const struct delivery *delivery = &attempt->delivery;
    if (delivery->outcome == DELIVERED)
        end(attempt, "done",
            json_pack("{sI sI sb}", "size", (json_int_t)attempt->report.result.size, "checksum",
                      (json_int_t)delivery->checksum, "verified", attempt->report.verified));
    else if (delivery->outcome == DELIVERY_GARBLED)
        end_wrong(attempt, delivery->error.message);
    else
        end_with(attempt, delivery->outcome == DELIVERY_NO_ROOM ? "postponed" : "fault",
                 delivery->error.message);
}

/* A job with a checkpoint is promised to last, and needs its inputs to resume. */
static bool sync_inputs(struct attempt *attempt)
{
    return attempt->durable || !intake_uses_disk(&attempt->assignment) ||
           spool_sync(workshop_of(attempt)->state_folder) ||
           FAIL(&attempt->checkpoint_error, ERROR_FAILED, "cannot sync its inputs: %s",
                strerror(errno));
}

/* The last one stays beside the new one, in case that is never finished or later found damaged. */
static void run_checkpoint(uv_work_t *work)
{
    struct attempt *attempt = work->data;
    double start = clock_seconds();
    remove_checkpoints(attempt, attempt->durable_step);
    attempt->checkpoint_written =
        sync_inputs(attempt) &&
        snapshot_write(&attempt->snapshot, &attempt->assignment, &attempt->checkpoint_error);
    attempt->checkpoint_cost = clock_seconds() - start;
}

static void after_checkpoint(uv_work_t *work, int)
{
    struct attempt *attempt = work->data;
    attempt->in_background = false;
    if (attempt->checkpoint_written) {
        attempt->durable = true;
        attempt->durable_step = attempt->snapshot.step;
        tell(attempt,
             json_pack("{ss sI sf sI}", "type", "checkpointed", "step",
                       (json_int_t)attempt->durable_step, "seconds", attempt->checkpoint_cost,
                       "size", (json_int_t)snapshot_size(&attempt->snapshot)));
    } else if (!attempt->assignment.abandon) {
        note(attempt, text_format("no checkpoint at step %" PRId64 ": %s", attempt->snapshot.step,
                                  attempt->checkpoint_error.message));
    }
    uv_idle_start(&attempt->turn, take_turn);
}

static void count_time(struct attempt *attempt, double start)
{
    double seconds = clock_seconds() - start;
    attempt->seconds += seconds;
    attempt->longest_step = fmax(attempt->longest_step, seconds);
}

/* False if the job has not moved since the last one. */
static bool start_checkpoint(struct attempt *attempt)
{
    if (!attempt->assignment.kind->save)
        return false;
    struct saved_state state = attempt->assignment.kind->save(attempt->job);
    bool is_new = state.step > 0 && state.step != attempt->snapshot.step;
    if (is_new) {
        double start = clock_seconds();
        snapshot_take(&attempt->snapshot, &attempt->assignment, &state);
        count_time(attempt, start); /* it waited for the step */
        attempt->seconds_at_snapshot = attempt->seconds;
        if (workshop_of(attempt)->device->status == CL_SUCCESS)
            start_task(attempt, true, run_checkpoint, after_checkpoint);
    }
    json_decref(state.about);
    return is_new;
}

static void step(struct attempt *attempt)
{
    double start = clock_seconds();
    attempt->assignment.kind->step(attempt->job, &attempt->report);
    device_pace(workshop_of(attempt)->device);
    count_time(attempt, start);
    attempt->steps++;

    double at_risk = attempt->seconds - attempt->seconds_at_snapshot;
    if (attempt->report.outcome != STEP_MORE)
        attempt->assignment.abandon = true; /* a checkpoint now would only delay the result */
    else if (!attempt->in_background &&
             checkpoint_is_due(attempt->checkpoint_interval, at_risk, attempt->checkpoint_cost))
        start_checkpoint(attempt);
}

static void stop(struct attempt *attempt)
{
    if (attempt->order != PAUSE || attempt->snapshot.step == attempt->durable_step) {
        end(attempt, "stopped", json_object());
        return;
    }
    attempt->order = GO_ON;
    attempt->snapshot.step = attempt->durable_step;
    tell(attempt, json_pack("{ss}", "type", "not_paused"));
}

static bool must_wait(const struct attempt *attempt)
{
    if (!attempt->in_background)
        return false;
    bool failed = workshop_of(attempt)->device->status != CL_SUCCESS;
    return failed || attempt->report.outcome != STEP_MORE || attempt->order != GO_ON ||
           attempt->checkpoint_interval == 0;
}

static void take_turn(uv_idle_t *turn)
{
    struct attempt *attempt = CONTAINER_OF(turn, struct attempt, turn);
    const struct device *device = workshop_of(attempt)->device;
    report_progress(&attempt->assignment);

    if (must_wait(attempt))
        uv_idle_stop(turn);
    else if (device->status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        end(attempt, "postponed",
            json_pack("{ss sb}", "message", device->error.message, "by_device", true));
    else if (device->status != CL_SUCCESS)
        end_with(attempt, "fault", device->error.message);
    else if (attempt->report.outcome == STEP_WRONG)
        end_wrong(attempt, attempt->report.objection);
    else if (attempt->report.outcome == STEP_FAILED)
        end_with(attempt, "failed", attempt->report.objection);
    else if (attempt->report.outcome == STEP_FINISHED && attempt->order != CANCEL)
        start_task(attempt, attempt->report.result.size > SMALL_BYTES, run_delivery,
                   after_delivery);
    else if (attempt->order == GO_ON ||
             (attempt->order == PAUSE && attempt->report.is_between_states))
        step(attempt);
    else if (attempt->order == CANCEL || !start_checkpoint(attempt))
        stop(attempt);
}

/* A checkpoint that fails stays on the disk, in case it can be read another time. */
static bool restore(struct attempt *attempt, int64_t step)
{
    struct error error;
    for (int try = 0; try < RESTORE_TRIES && !attempt->job; try++) {
        clock_sleep(try ? RESTORE_PAUSE_SECONDS : 0);
        report_progress(&attempt->assignment);
        attempt->job = snapshot_restore(&attempt->assignment, step, report_progress, &error);
    }
    if (!attempt->job)
        note(attempt,
             text_format("the checkpoint of step %" PRId64 " is damaged: %s", step, error.message));
    return attempt->job;
}

static void restore_or_start(struct attempt *attempt)
{
    struct assignment *assignment = &attempt->assignment;
    struct workshop *workshop = assignment->workshop;
    unsigned compilations = workshop->device->compilations;
    double start = clock_seconds();
    int64_t step = INT64_MAX;
    do
        step = assignment->kind->reopen
                   ? spool_newest_checkpoint(workshop->state_folder, assignment->job, step)
                   : 0;
    while (step > 0 && !restore(attempt, step));
    if (!attempt->job)
        attempt->job =
            assignment->kind->start(assignment->kind, workshop->device, assignment->params);
    if (workshop->device->compilations > compilations)
        note(attempt, text_format("compiled its kernel in %s",
                                  format_duration(clock_seconds() - start).text));
    attempt->durable |= step > 0;
    attempt->durable_step = attempt->snapshot.step = step;
    tell(attempt, json_pack("{ss sI}", "type", "started", "step", (json_int_t)step));
}

void attempt_start(struct workshop *workshop, const json_t *order, struct blob **attachment)
{
    struct attempt *attempt = workshop->attempt = NEW(struct attempt);
    struct assignment *assignment = &attempt->assignment;
    double start = clock_seconds();
    assignment->workshop = workshop;
    assignment->job = field_integer(order, "job");
    assignment->kind = job_kind_named(field_text(order, "kind"));
    assignment->params = json_incref(json_object_get(order, "params"));
    assignment->inputs = json_incref(json_object_get(order, "inputs"));
    assignment->small_inputs = *attachment;
    *attachment = nullptr;
    workshop->device->clears_buffers = field_flag(order, "clear");
    attempt->durable = field_flag(order, "durable");
    attempt->checkpoint_interval = field_number(order, "checkpoint_interval");
    attempt->first_patience = field_number(order, "memory") / FIRST_STEP_BYTES_PER_SECOND;
    attempt->disk_patience =
        attempt->first_patience + DISK_PATIENCE_IN_STALLS * field_number(order, "stall_seconds");
    uv_idle_init(&workshop->loop, &attempt->turn);
    uv_timer_init(&workshop->loop, &attempt->pulse);
    uv_timer_start(&attempt->pulse, on_pulse, PULSE_MILLISECONDS, PULSE_MILLISECONDS);

    double for_compiler = assignment->kind->compiles ? COMPILER_SECONDS : 0;
    attempt->first_patience += for_compiler;
    report_progress(assignment);
    restore_or_start(attempt);
    /* A driver may compile once more at the first launch. */
    attempt->first_patience +=
        fmin(PATIENCE_IN_STEPS * (clock_seconds() - start) - for_compiler, 0);
    for (size_t i = 0; i < json_array_size(assignment->inputs); i++)
        attempt->inputs[i] = assignment->kind->input(attempt->job, i);
    if (intake_uses_disk(assignment)) /* through another queue, so after any clearing */
        device_finish(workshop->device);
    attempt->seconds = clock_seconds() - start;
    if (json_array_size(assignment->inputs) > 0 && workshop->device->status == CL_SUCCESS)
        start_task(attempt, intake_uses_disk(assignment), run_intake, after_intake);
    else
        uv_idle_start(&attempt->turn, take_turn);
}

void attempt_stop(struct attempt *attempt, enum order order)
{
    if (order == CANCEL)
        attempt->assignment.abandon = true;
    if (order > attempt->order)
        attempt->order = order;
}
