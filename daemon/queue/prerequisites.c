#include "daemon/queue/prerequisites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/line.h"
#include "daemon/queue/scheduler.h"

constexpr int PREREQUISITES_AS_LARGE_AS_A_JOB = 16;

struct prerequisite {
    struct job_waiter waiter;
    struct prerequisites *all;
    int64_t id;
    struct job *job; /* nullptr until it is fetched, or if it is gone */
    bool is_input;
    bool is_unreadable;
};

struct prerequisites {
    struct job_waiter waiter; /* on the dependent itself */
    struct queue *queue;
    struct job *dependent;
    size_t count, unfetched;
    struct prerequisite each[];
};

int64_t prerequisites_awaited(const struct job *job)
{
    const struct prerequisites *all = job->prerequisites;
    for (size_t i = 0; all && i < all->count; i++) {
        const struct prerequisite *one = &all->each[i];
        if (one->job ? one->job->shown_state != JOB_DONE
                     : all->unfetched > 0 || one->is_input || one->is_unreadable)
            return one->id;
    }
    return 0;
}

/* A job that was only waited for, and that its owner has removed since, is in nobody's way. */
static const char *trouble_with(const struct prerequisite *one)
{
    if (!one->job)
        return one->is_unreadable ? "could not be looked up"
               : one->is_input    ? "was removed"
                                  : nullptr;
    if (!has_failed(one->job->shown_state))
        return nullptr;
    return one->job->shown_state == JOB_FAILED ? "failed" : "was cancelled";
}

/* A result that was never synced is no reason to lose a job that was promised to last. */
static void recompute_if_lost(struct queue *queue, struct job *job)
{
    if (!job || job->record.state != JOB_FAILED || !job->record.damaged || job->record.durable)
        return;
    job->record.durable = true;
    retry_with_dependents(queue, job);
}

static void fail_or_dispatch(struct prerequisites *all)
{
    struct job *dependent = all->dependent;
    for (const struct prerequisite *one = all->each; one < all->each + all->count; one++) {
        if (dependent->record.durable)
            recompute_if_lost(all->queue, one->job);
        if (!trouble_with(one))
            continue;
        char *reason =
            text_format("job %" PRId64 ", which it needs, %s", one->id, trouble_with(one));
        dependent->record.blamed = one->job ? one->id : 0;
        job_change(dependent, JOB_FAILED, reason);
        free(reason);
        return;
    }
    job_block(dependent, prerequisites_awaited(dependent));
    if (!dependent->is_blocked)
        schedule(all->queue);
}

static void review(struct prerequisites *all)
{
    if (all->unfetched == 0 && all->dependent->record.state == JOB_QUEUED)
        fail_or_dispatch(all);
}

static void on_prerequisite_saved(struct job_waiter *waiter, struct job *job,
                                  const struct error *error)
{
    if (!error && has_ended(job->shown_state))
        review(CONTAINER_OF(waiter, struct prerequisite, waiter)->all);
}

static void detach(struct prerequisites *all)
{
    for (struct prerequisite *one = all->each; one < all->each + all->count; one++) {
        if (!one->job)
            continue;
        job_unwatch(&one->waiter);
        one->job->dependents--;
        job_release(one->job);
    }
    job_unwatch(&all->waiter);
    all->dependent->prerequisites = nullptr;
    all->dependent->owner->prerequisites -= (int64_t)all->count / PREREQUISITES_AS_LARGE_AS_A_JOB;
    free(all);
}

static bool is_excused(const struct job *job)
{
    const struct job *blamed = ledger_find(job->ledger, job->record.blamed);
    return job->record.state == JOB_FAILED && !job->removed && blamed &&
           !has_failed(blamed->record.state);
}

/* The job that it blames may have been retried while its own failure was still being saved. */
static void settle(struct prerequisites *all)
{
    const struct job *dependent = all->dependent;
    if (is_excused(dependent))
        retry_with_dependents(all->queue, all->dependent);
    else if (has_ended(dependent->record.state) && dependent->saving == SAVED && !all->unfetched)
        detach(all);
    else
        review(all);
}

static void on_dependent_saved(struct job_waiter *waiter, struct job *, const struct error *error)
{
    if (!error)
        settle(CONTAINER_OF(waiter, struct prerequisites, waiter));
}

static void on_fetched(void *context, struct job *job, const struct error *error)
{
    struct prerequisite *one = context;
    struct job *dependent = one->all->dependent;
    one->job = job;
    one->is_unreadable = !job && error->code != ERROR_NOT_FOUND;
    if (job) {
        job->dependents++;
        job_watch(job, &one->waiter);
    }
    if (--one->all->unfetched > 0)
        return;
    settle(one->all);
    dependent->holders--;
    job_release(dependent);
}

static bool is_among_inputs(const json_t *params, int64_t id)
{
    const json_t *inputs = json_object_get(params, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (field_integer(json_array_get(inputs, i), "job") == id)
            return true;
    return false;
}

void prerequisites_attach(struct queue *queue, struct job *job)
{
    if (!job->record.prerequisites || job->prerequisites)
        return;
    json_t *ids = json_loads(job->record.prerequisites, 0, nullptr);
    json_t *params = json_loads(job->record.params, 0, nullptr);
    size_t count = json_array_size(ids);
    struct prerequisites *all = allocate(1, sizeof *all + count * sizeof *all->each);
    *all = (struct prerequisites){{on_dependent_saved}, queue, job, count, count};
    for (size_t i = 0; i < count; i++) {
        int64_t id = item_integer(ids, i);
        all->each[i] = (struct prerequisite){
            {on_prerequisite_saved}, all, id, .is_input = is_among_inputs(params, id)};
    }
    json_decref(params);
    json_decref(ids);

    job->prerequisites = all;
    job->owner->prerequisites += (int64_t)count / PREREQUISITES_AS_LARGE_AS_A_JOB;
    job_block(job, true);
    job->holders++;
    job_watch(job, &all->waiter);
    for (size_t i = 0; i < count; i++)
        ledger_fetch(&queue->ledger, all->each[i].id, on_fetched, &all->each[i]);
}

static void retry(struct queue *queue, struct job *job)
{
    struct job_record *record = &job->record;
    record->crashes = record->failed_checks = record->blamed = record->damaged = 0;
    record->limit_starts_at = record->compute_seconds;
    job_requeue(job, "retry");
    prerequisites_attach(queue, job);
}

/* All of them in one read, so that no later request can find one still failed. */
struct search {
    struct store_task task;
    struct queue *queue;
    struct job *retried; /* held in memory */
    struct job_record *records;
    size_t count;
};

static void add_record(void *context, struct job_record *record)
{
    struct search *search = context;
    if (powerof2(search->count))
        search->records = reallocate(search->records, 2 * search->count + 1, sizeof *record);
    search->records[search->count++] = *record;
}

static void find_dependents(struct store_task *task, struct database *database)
{
    struct search *search = CONTAINER_OF(task, struct search, task);
    records_each_blaming(database, search->retried->record.id,
                         search->queue->options.most_unfinished, add_record, search);
}

/* After an error, those not found can still be retried by hand. */
static void retry_dependents(struct store_task *task, const struct error *)
{
    struct search *search = CONTAINER_OF(task, struct search, task);
    for (size_t i = 0; i < search->count; i++) {
        struct job *job = ledger_find_or_adopt(&search->queue->ledger, &search->records[i]);
        if (is_excused(job) &&
            account_unfinished(job->owner) < search->queue->options.most_unfinished)
            retry(search->queue, job);
        job_release(job);
    }
    schedule(search->queue);
    search->retried->holders--;
    job_release(search->retried);
    free(search->records);
    free(search);
}

void retry_with_dependents(struct queue *queue, struct job *job)
{
    struct search *search = NEW(struct search);
    *search = (struct search){{find_dependents, retry_dependents}, queue, job};
    job->holders++;
    /* Before the job's own save, so that they are queued by the time that is answered. */
    store_read(queue->ledger.store, &search->task);
    retry(queue, job);
    schedule(queue);
}
