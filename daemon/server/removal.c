#include "daemon/server/removal.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/parallel.h"
#include "daemon/store/spool.h"

struct removal {
    uv_work_t work;
    struct job_waiter waiter;
    struct store_task task;
    struct job *job;
    removal_done *done;
    void *context;
};

static void finish(struct removal *removal, const struct error *error)
{
    struct job *job = removal->job;
    if (!error)
        account_count(job->owner, &job->record, -1);
    removal->done(removal->context, job, error);
    job->removed = !error;
    job->holders--;
    job_release(job);
    free(removal);
}

static void remove_record(struct store_task *task, struct database *database)
{
    records_delete_job(database, CONTAINER_OF(task, struct removal, task)->job->record.id);
}

static void after_record(struct store_task *task, const struct error *error)
{
    finish(CONTAINER_OF(task, struct removal, task), error);
}

static void when_saved(struct job_waiter *waiter, struct job *job, const struct error *error)
{
    struct removal *removal = CONTAINER_OF(waiter, struct removal, waiter);
    job_unwatch(waiter);
    if (error)
        finish(removal, error);
    else
        store_write(job->ledger->store, &removal->task);
}

static void remove_result_or_others(void *context, size_t index)
{
    const struct job *job = context;
    const char *folder = job->ledger->state_folder;
    if (index == 0) {
        spool_remove_result(folder, job->record.id, job->record.durable);
    } else {
        spool_remove_inputs(folder, job->record.upload, job->record.durable);
        spool_remove_checkpoints(folder, job->record.id, INT64_MAX);
    }
}

/* Freeing the cached pages of a large file takes a while. */
static void remove_files(uv_work_t *work)
{
    run_in_parallel(2, remove_result_or_others, CONTAINER_OF(work, struct removal, work)->job);
}

/* A save that is still owed would find no job to add its events to, so it goes first. */
static void after_files(uv_work_t *work, int)
{
    struct removal *removal = CONTAINER_OF(work, struct removal, work);
    struct job *job = removal->job;
    if (job->saving == SAVED) {
        store_write(job->ledger->store, &removal->task);
    } else {
        job_watch(job, &removal->waiter);
        job_save(job);
    }
}

static bool may_have_files(const struct job_record *record)
{
    return record->upload || record->state != JOB_DONE || !record->has_small_result;
}

void remove_job(struct job *job, removal_done *done, void *context)
{
    struct removal *removal = NEW(struct removal);
    *removal =
        (struct removal){.waiter = {when_saved}, {remove_record, after_record}, job, done, context};
    job->removed = true;
    job->holders++;
    if (may_have_files(&job->record) || job->saving != SAVED)
        uv_queue_work(job->ledger->loop, &removal->work, remove_files, after_files);
    else
        store_write(job->ledger->store, &removal->task);
}
