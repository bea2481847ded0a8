/* status, list and log: they report and change nothing. */
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"

struct query {
    struct store_task task;
    struct request *request;
    int64_t job;
    bool all;
    json_t *rows;
};

void method_status(struct request *request, struct job *job)
{
    if (request_params_done(request))
        request_reply(request, job_object(request->queue, job));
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
    query->rows = records_events(database, query->job);
}

static void add_unsaved_events(struct store_task *task, const struct error *error)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    const struct job *job = ledger_find(&query->request->queue->ledger, query->job);
    if (job)
        json_array_extend(query->rows, job->unsaved_events);
    answer(task, error);
}

void method_log(struct request *request, struct job *job)
{
    start_query((struct query){{read_events, add_unsaved_events}, request, job->record.id});
}

static void add_row(void *rows, struct job_record *record)
{
    json_array_append_new(rows, record_object(record));
    job_record_clear(record);
}

static void read_jobs(struct store_task *task, struct database *database)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    query->rows = json_array();
    records_each_job(database, query->all, add_row, query->rows);
}

/* Progress, and why a job waits, are known only in memory. */
static void bring_up_to_date(struct store_task *task, const struct error *error)
{
    struct query *query = CONTAINER_OF(task, struct query, task);
    const struct queue *queue = query->request->queue;
    for (size_t i = 0; i < json_array_size(query->rows); i++) {
        int64_t id = field_integer(json_array_get(query->rows, i), "id");
        const struct job *job = ledger_find(&queue->ledger, id);
        if (job)
            json_array_set_new(query->rows, i, job_object(queue, job));
    }
    answer(task, error);
}

void method_list(struct request *request)
{
    struct query query = {{read_jobs, bring_up_to_date}, request};
    struct error error;
    if (take_flag(request->params, "all", &query.all, &error))
        start_query(query);
    else
        request_fail(request, &error);
}
