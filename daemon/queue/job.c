#include "daemon/queue/job.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/queue/line.h"
#include "daemon/store/spool.h"

#define MOST_SMALL_INPUT_BYTES (4 << 20)
#define LONGEST_POSTPONEMENT 300

#define TO(state) (1U << JOB_##state)

static const unsigned legal_changes[JOB_STATES] = {
    [JOB_QUEUED] = TO(RUNNING) | TO(PAUSED) | TO(FAILED) | TO(CANCELLED),
    [JOB_RUNNING] = TO(QUEUED) | TO(PAUSED) | TO(DONE) | TO(FAILED) | TO(CANCELLED),
    [JOB_PAUSED] = TO(QUEUED) | TO(CANCELLED),
    [JOB_DONE] = TO(FAILED), /* its result was found damaged */
    [JOB_FAILED] = TO(QUEUED),
    [JOB_CANCELLED] = TO(QUEUED),
};

struct save {
    struct store_task task;
    uv_work_t cleanup;
    struct job *job;
    struct job_record record;
    struct event *events; /* these two are given back if the save fails */
    struct blob *result;
};

/* A job starts with its id, so an id can stand in for a job. */
static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void free_events(struct event *events)
{
    for (struct event *next; events; events = next) {
        next = events->next;
        free(events);
    }
}

static void free_job(void *memory)
{
    struct job *job = memory;
    line_leave(job);
    job_record_clear(&job->record);
    free_events(job->unsaved_events);
    free(job_take_inputs(job));
    free(job->unsaved_result);
    free(job->prerequisites);
    free(job);
}

void ledger_destroy(struct ledger *ledger)
{
    tdestroy(ledger->by_id, free_job);
    accounts_destroy(&ledger->accounts);
}

static struct fit fit_of(const struct job *job)
{
    const struct job_kind *kind = job_kind_named(job->record.kind);
    assert(kind); /* a new kind comes with a migration, so an older gpud never meets it */
    json_t *params = json_loads(job->record.params, 0, NULL);
    struct need need = kind->need(kind, params);
    json_decref(params);
    return roster_fit(job->ledger->roster, need, job->record.wanted_device);
}

/* Puts the job into its line or out of it, as befits it now. */
static void line_up(struct job *job)
{
    bool is_ready = job->record.state == JOB_QUEUED && !job->is_blocked && !job->postponed_until;
    if (job->record.state == JOB_QUEUED && !job->fit.memory)
        job->fit = fit_of(job);
    if (!is_ready)
        line_leave(job);
    else if (!job->line)
        line_join(job);
}

struct job *ledger_adopt(struct ledger *ledger, struct job_record *record, const struct fit *fit)
{
    struct job *job = NEW(struct job);
    *job = (struct job){*record,
                        account_of(&ledger->accounts, record->uid),
                        record->state,
                        .is_blocked = record->prerequisites,
                        .fit = fit ? *fit : (struct fit){0},
                        .ledger = ledger};
    *record = (struct job_record){0};
    tsearch(job, &ledger->by_id, compare_ids);
    TAILQ_INIT(&job->waiters);
    line_up(job);
    return job;
}

struct job *ledger_find(const struct ledger *ledger, int64_t id)
{
    struct job **found = tfind(&id, &ledger->by_id, compare_ids);
    return found ? *found : NULL;
}

struct job *ledger_find_or_adopt(struct ledger *ledger, struct job_record *record)
{
    struct job *job = ledger_find(ledger, record->id);
    if (!job)
        return ledger_adopt(ledger, record, NULL);
    job_record_clear(record);
    return job;
}

struct fetch {
    struct store_task task;
    struct ledger *ledger;
    int64_t id;
    job_fetched *fetched;
    void *context;
    struct job_record record;
};

static void hand_over(const struct fetch *fetch, struct job *job, const struct error *error)
{
    struct error missing;
    if (job && !job->removed) {
        job->holders++;
        fetch->fetched(fetch->context, job, NULL);
        job->holders--;
        job_release(job);
        return;
    }
    error_set(&missing, ERROR_NOT_FOUND, "there is no job %" PRId64, fetch->id);
    fetch->fetched(fetch->context, NULL, error && !job ? error : &missing);
}

static void run_fetch(struct store_task *task, struct database *database)
{
    struct fetch *fetch = CONTAINER_OF(task, struct fetch, task);
    fetch->record = records_find_job(database, fetch->id);
}

static void after_fetch(struct store_task *task, const struct error *error)
{
    struct fetch *fetch = CONTAINER_OF(task, struct fetch, task);
    hand_over(fetch,
              fetch->record.id ? ledger_find_or_adopt(fetch->ledger, &fetch->record)
                               : ledger_find(fetch->ledger, fetch->id),
              error);
    free(fetch);
}

void ledger_fetch(struct ledger *ledger, int64_t id, job_fetched *fetched, void *context)
{
    const struct fetch fetch = {{run_fetch, after_fetch}, ledger, id, fetched, context};
    struct job *job = ledger_find(ledger, id);
    if (job) {
        hand_over(&fetch, job, NULL);
        return;
    }
    struct fetch *later = NEW(struct fetch);
    *later = fetch;
    store_read(ledger->store, &later->task);
}

struct walk {
    void (*visit)(void *context, struct job *job);
    void *context;
};

static void visit_node(const void *node, VISIT which, void *closure)
{
    const struct walk *walk = closure;
    if (which == postorder || which == leaf)
        walk->visit(walk->context, *(struct job *const *)node);
}

void ledger_each(struct ledger *ledger, void (*visit)(void *context, struct job *job),
                 void *context)
{
    twalk_r(ledger->by_id, visit_node, &(struct walk){visit, context});
}

void job_release(struct job *job)
{
    if (!has_ended(job->record.state) || job->saving != SAVED || job->holders > 0 ||
        job->dependents > 0)
        return;
    tdelete(job, &job->ledger->by_id, compare_ids);
    free_job(job);
}

void job_watch(struct job *job, struct job_waiter *waiter)
{
    waiter->watched = job;
    TAILQ_INSERT_TAIL(&job->waiters, waiter, link);
}

void job_unwatch(struct job_waiter *waiter)
{
    TAILQ_REMOVE(&waiter->watched->waiters, waiter, link);
}

/* A waiter may stop watching when it is woken, but must leave the others alone. */
static void wake_waiters(struct job *job, const struct error *error)
{
    for (struct job_waiter *waiter = TAILQ_FIRST(&job->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        waiter->wake(waiter, job, error);
    }
}

static void append_events(struct event **list, struct event *events)
{
    while (*list)
        list = &(*list)->next;
    *list = events;
}

void job_log(struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    size_t size = strlen(message) + 1;
    struct event *event = allocate(1, sizeof *event + size);
    event->time = clock_date();
    memcpy(event->message, message, size);
    append_events(&job->unsaved_events, event);
    free(message);
}

static void run_save(struct store_task *task, struct database *database)
{
    struct save *save = CONTAINER_OF(task, struct save, task);
    records_update_job(database, &save->record);
    records_save_small(database, SMALL_RESULTS, save->record.id, save->result);
    for (const struct event *event = save->events; event; event = event->next)
        records_add_event(database, save->record.id, event->time, event->message);
}

static void free_save(struct save *save)
{
    job_record_clear(&save->record);
    free(save);
}

static void saved(struct save *save)
{
    struct job *job = save->job;
    bool changed = job->saving == CHANGED_WHILE_SAVING;
    free_save(save);
    job->saving = SAVED;
    if (changed) {
        job_save(job);
        return;
    }
    job->shown_state = job->record.state;
    wake_waiters(job, NULL);
    job_release(job);
}

static void not_saved(struct save *save, const struct error *error)
{
    struct job *job = save->job;
    append_events(&save->events, job->unsaved_events);
    job->unsaved_events = save->events;
    if (save->result)
        job->unsaved_result = save->result;
    free_save(save);
    job->saving = SAVE_FAILED;
    LIST_INSERT_HEAD(&job->ledger->unsaved, job, among_unsaved);
    wake_waiters(job, error);
}

static void remove_checkpoints(uv_work_t *cleanup)
{
    struct save *save = CONTAINER_OF(cleanup, struct save, cleanup);
    spool_remove_checkpoints(save->job->ledger->state_folder, save->record.id, INT64_MAX);
}

static void after_cleanup(uv_work_t *cleanup, int status)
{
    (void)status;
    saved(CONTAINER_OF(cleanup, struct save, cleanup));
}

static void after_save(struct store_task *task, const struct error *error)
{
    struct save *save = CONTAINER_OF(task, struct save, task);
    if (error) {
        not_saved(save, error);
        return;
    }
    free_events(save->events);
    save->job->ledger->unsaved_results -= save->result != NULL;
    free(save->result);
    if (save->record.state == JOB_DONE && save->record.durable &&
        job_kind_named(save->record.kind)->save)
        uv_queue_work(save->job->ledger->loop, &save->cleanup, remove_checkpoints, after_cleanup);
    else
        saved(save);
}

/* One save of a job at a time, so that a failed one cannot later overwrite a newer one. */
void job_save(struct job *job)
{
    if (job->saving == SAVING || job->saving == CHANGED_WHILE_SAVING) {
        job->saving = CHANGED_WHILE_SAVING;
        return;
    }
    if (job->saving == SAVE_FAILED)
        LIST_REMOVE(job, among_unsaved);
    struct save *save = NEW(struct save);
    *save = (struct save){{run_save, after_save},
                          .job = job,
                          .record = job_record_copy(&job->record),
                          .events = job->unsaved_events,
                          .result = job->unsaved_result};
    job->unsaved_events = NULL;
    job->unsaved_result = NULL;
    job->saving = SAVING;
    store_write(job->ledger->store, &save->task);
}

void ledger_retry_saves(struct ledger *ledger)
{
    while (!LIST_EMPTY(&ledger->unsaved))
        job_save(LIST_FIRST(&ledger->unsaved));
}

static void end_postponement(struct job *job)
{
    if (job->postponed_until)
        LIST_REMOVE(job, among_postponed);
    job->postponed_until = 0;
}

void ledger_end_postponements(struct ledger *ledger)
{
    double now = clock_seconds();
    for (struct job *job = LIST_FIRST(&ledger->postponed), *next; job; job = next) {
        next = LIST_NEXT(job, among_postponed);
        if (job->postponed_until <= now) {
            end_postponement(job);
            line_up(job);
        }
    }
}

void job_postpone(struct job *job)
{
    double seconds = fmin(exp2(job->postponements), LONGEST_POSTPONEMENT);
    if (seconds < LONGEST_POSTPONEMENT)
        job->postponements++;
    job->postponed_until = clock_seconds() + seconds;
    LIST_INSERT_HEAD(&job->ledger->postponed, job, among_postponed);
    line_up(job);
}

void job_charge_checkpoints(struct job *job, int64_t bytes)
{
    job->owner->disk_bytes += bytes - job->record.checkpoint_bytes;
    job->record.checkpoint_bytes = bytes;
}

void job_keep_inputs(struct job *job, struct blob **inputs)
{
    if (job->ledger->small_input_bytes + blob_size(*inputs) > MOST_SMALL_INPUT_BYTES)
        return;
    job->ledger->small_input_bytes += blob_size(*inputs);
    job->small_inputs = *inputs;
    *inputs = NULL;
}

struct blob *job_take_inputs(struct job *job)
{
    struct blob *inputs = job->small_inputs;
    job->ledger->small_input_bytes -= blob_size(inputs);
    job->small_inputs = NULL;
    return inputs;
}

void job_take_result(struct job *job, struct blob **result)
{
    job->record.has_small_result = *result != NULL;
    job->ledger->unsaved_results += *result != NULL;
    job->unsaved_result = *result;
    *result = NULL;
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
    end_postponement(job);
    line_up(job);
    if (state == JOB_QUEUED || state == JOB_RUNNING)
        job->shown_state = state;

    free(record->reason);
    record->reason = text_copy(reason);
    record->finished_at = has_ended(state) ? clock_date() : 0;
    if (state == JOB_FAILED) {
        log_line(LOG_WARNING, "job %" PRId64 " (%s) failed: %s", record->id, record->user, reason);
        job_log(job, "failed: %s", reason);
    } else if (state == JOB_PAUSED || state == JOB_CANCELLED) {
        job_log(job, "%s", job_state_names[state]);
    }
    if (state != JOB_RUNNING)
        job_save(job);
}

void job_block(struct job *job, bool is_blocked)
{
    job->is_blocked = is_blocked;
    line_up(job);
}

void job_requeue(struct job *job, const char *command)
{
    job->postponements = 0;
    job_log(job, "queued again by %s", command);
    job_change(job, JOB_QUEUED, NULL);
}

void job_lose_result(struct job *job)
{
    if (job->record.state != JOB_DONE || job->removed)
        return;
    job->record.damaged = true;
    job_change(job, JOB_FAILED, RESULT_IS_DAMAGED);
    job->shown_state = JOB_FAILED;
}
