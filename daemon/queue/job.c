#include "daemon/queue/job.h"

#include <assert.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/store/spool.h"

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
    json_t *events;
};

/* A job starts with its id, so an id can stand in for a job. */
static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void free_job(void *memory)
{
    struct job *job = memory;
    job_record_clear(&job->record);
    json_decref(job->unsaved_events);
    free(job->prerequisites);
    free(job);
}

void ledger_init(struct ledger *ledger, uv_loop_t *loop, const char *state_folder)
{
    *ledger = (struct ledger){.loop = loop, .state_folder = state_folder};
    TAILQ_INIT(&ledger->line);
}

void ledger_destroy(struct ledger *ledger)
{
    tdestroy(ledger->by_id, free_job);
}

static bool goes_before(const struct job *a, const struct job *b)
{
    if (a->record.priority != b->record.priority)
        return a->record.priority > b->record.priority;
    return a->record.id < b->record.id;
}

static bool belongs_in_line(const struct job *job)
{
    return job->record.state == JOB_QUEUED && !job->is_blocked;
}

static void leave_line(struct job *job)
{
    if (belongs_in_line(job))
        TAILQ_REMOVE(&job->ledger->line, job, in_line);
}

static void join_line(struct job *job)
{
    if (!belongs_in_line(job))
        return;
    struct job_line *line = &job->ledger->line;
    struct job *ahead = TAILQ_LAST(line, job_line);
    if (ahead && goes_before(job, TAILQ_FIRST(line)))
        ahead = NULL;
    while (ahead && goes_before(job, ahead))
        ahead = TAILQ_PREV(ahead, job_line, in_line);
    if (ahead)
        TAILQ_INSERT_AFTER(line, ahead, job, in_line);
    else
        TAILQ_INSERT_HEAD(line, job, in_line);
}

struct job *ledger_adopt(struct ledger *ledger, struct job_record *record)
{
    struct job *job = NEW(struct job);
    job->record = *record;
    *record = (struct job_record){0};
    job->ledger = ledger;
    job->shown_state = job->record.state;
    const struct job_kind *kind = job_kind_named(job->record.kind);
    assert(kind); /* a new kind comes with a migration, so an older gpud never meets it */
    json_t *params = json_loads(job->record.params, 0, NULL);
    job->need = kind->need(kind, params);
    json_decref(params);

    tsearch(job, &ledger->by_id, compare_ids);
    TAILQ_INIT(&job->waiters);
    job->is_blocked = job->record.prerequisites;
    join_line(job);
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
        return ledger_adopt(ledger, record);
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

void job_log(struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    if (!job->unsaved_events)
        job->unsaved_events = json_array();
    json_array_append_new(job->unsaved_events,
                          json_pack("{sf so}", "time", clock_date(), "message", message));
}

static void run_save(struct store_task *task, struct database *database)
{
    struct save *save = CONTAINER_OF(task, struct save, task);
    records_save_job(database, &save->record);
    records_add_events(database, save->record.id, save->events);
}

static void free_save(struct save *save)
{
    job_record_clear(&save->record);
    json_decref(save->events);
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
    for (size_t i = 0; i < json_array_size(save->events); i++)
        json_array_remove(save->job->unsaved_events, 0);
    if (save->record.state == JOB_DONE && save->record.durable)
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
                          .events = json_deep_copy(job->unsaved_events)};
    job->saving = SAVING;
    store_write(job->ledger->store, &save->task);
}

void ledger_retry_saves(struct ledger *ledger)
{
    while (!LIST_EMPTY(&ledger->unsaved))
        job_save(LIST_FIRST(&ledger->unsaved));
}

void job_change(struct job *job, enum job_state state, const char *reason)
{
    struct job_record *record = &job->record;
    assert(legal_changes[record->state] & 1U << state);
    leave_line(job);
    record->state = state;
    job->stop = STOP_NONE;
    join_line(job);
    if (state == JOB_QUEUED || state == JOB_RUNNING)
        job->shown_state = state;

    free(record->reason);
    record->reason = text_copy(reason);
    record->finished_at = has_ended(state) ? clock_date() : 0;
    if (state == JOB_FAILED) {
        log_line("job %" PRId64 " failed: %s", record->id, reason);
        job_log(job, "failed: %s", reason);
    } else if (state == JOB_PAUSED || state == JOB_CANCELLED) {
        job_log(job, "%s", job_state_names[state]);
    }
    job_save(job);
}

void job_block(struct job *job, bool is_blocked)
{
    if (is_blocked == job->is_blocked)
        return;
    leave_line(job);
    job->is_blocked = is_blocked;
    join_line(job);
}

void job_requeue(struct job *job, const char *command)
{
    job->postponed_until = job->postponement = 0;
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
