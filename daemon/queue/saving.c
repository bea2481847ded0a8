#include "daemon/queue/saving.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/queue/ledger.h"
#include "daemon/store/spool.h"

struct save {
    struct store_task task;
    uv_work_t cleanup;
    struct job *job;
    struct job_record record;
    struct event *events; /* these two are given back if the save fails */
    struct blob *result;
};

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

static void free_events(struct event *events)
{
    for (struct event *next; events; events = next) {
        next = events->next;
        free(events);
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
    log_line(LOG_DEBUG, "%s", message);
    free(message);
}

void job_take_result(struct job *job, struct blob **result)
{
    job->record.has_small_result = *result != nullptr;
    job->ledger->unsaved_results += *result != nullptr;
    job->unsaved_result = *result;
    *result = nullptr;
}

void job_drop_unsaved(struct job *job)
{
    free_events(job->unsaved_events);
    free(job->unsaved_result);
}

static void run_save(struct store_task *task, struct database *database)
{
    struct save *save = CONTAINER_OF(task, struct save, task);
    records_update_job(database, &save->record);
    records_save_small(database, SMALL_RESULTS, save->record.id, save->result);
    for (const struct event *event = save->events; event; event = event->next)
        records_add_event(database, save->record.id, event->time, event->message);
    records_trim_events(database, save->record.id);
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
    wake_waiters(job, nullptr);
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

static void after_cleanup(uv_work_t *cleanup, int)
{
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
    save->job->ledger->unsaved_results -= save->result != nullptr;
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
    job->unsaved_events = nullptr;
    job->unsaved_result = nullptr;
    job->saving = SAVING;
    store_write(job->ledger->store, &save->task);
}

void ledger_retry_saves(struct ledger *ledger)
{
    while (!LIST_EMPTY(&ledger->unsaved))
        job_save(LIST_FIRST(&ledger->unsaved));
}
