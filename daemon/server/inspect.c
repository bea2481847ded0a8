/* status, log and stats: they report and change nothing. */
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"

struct query {
    struct store_task task;
    struct request *request;
    int64_t subject; /* a job, or a user */
    json_t *rows;
};

void method_status(struct request *request, struct job *job)
{
    if (request_params_done(request))
        request_reply(request, job_object(request, job));
}

static void answer(struct store_task *task, const struct error *error)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    if (error)
        request_fail(query->request, error);
    else
        request_reply(query->request, json_incref(query->rows));
    json_decref(query->rows);
    free(query);
}

static void start_query(struct query contents)
{
    if (!request_params_done(contents.request))
        return;
    struct query *query = NEW(struct query);
    *query = contents;
    store_read(query->request->queue->ledger.store, &query->task);
}

static void read_events(struct store_task *task, struct database *database)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    query->rows = records_events(database, query->subject);
}

static void add_unsaved_events(struct store_task *task, const struct error *error)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    const struct job *job = ledger_find(&query->request->queue->ledger, query->subject);
    for (const struct event *event = job ? job->unsaved_events : nullptr; event;
         event = event->next)
        json_array_append_new(query->rows, event_object(event->time, event->message));
    answer(task, error);
}

void method_log(struct request *request, struct job *job)
{
    start_query((struct query){{read_events, add_unsaved_events}, request, job->record.id});
}

static void read_times(struct store_task *task, struct database *database)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    query->rows = records_times(database, query->subject);
}

/* A time comes with its job's parameters, which are the owner's. */
void method_stats(struct request *request)
{
    const struct account *account = request->caller->account;
    start_query((struct query){
        {read_times, answer}, request, account->is_administrator ? EVERY_USER : account->uid});
}
