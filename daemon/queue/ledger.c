#include "daemon/queue/ledger.h"

#include <assert.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/line.h"

constexpr size_t MOST_SMALL_INPUT_BYTES = 2 << 20;

/* A job starts with its id, so an id can stand in for a job. */
static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void free_job(void *memory)
{
    struct job *job = memory;
    line_leave(job);
    job->record.user = job->record.kind = nullptr;
    job_record_clear(&job->record);
    job_drop_unsaved(job);
    free(job_take_inputs(job));
    free(job->prerequisites);
    free(job);
}

void ledger_destroy(struct ledger *ledger)
{
    tdestroy(ledger->by_id, free_job);
    accounts_destroy(&ledger->accounts);
}

/* A long queue would hold these a hundred thousand times over. */
static void share_texts(struct job *job)
{
    struct job_record *record = &job->record;
    const struct job_kind *kind = job_kind_named(record->kind);
    assert(kind); /* a new kind comes with a migration, so an older gpud never meets it */
    if (!job->owner->name)
        job->owner->name = text_copy(record->user);
    free(record->user);
    free(record->kind);
    record->user = job->owner->name;
    record->kind = (char *)kind->name;
}

struct job *ledger_adopt(struct ledger *ledger, struct job_record *record, const struct fit *fit)
{
    struct job *job = NEW(struct job);
    *job = (struct job){*record,
                        account_of(&ledger->accounts, record->uid),
                        record->state,
                        .is_blocked = record->prerequisites,
                        .fit = fit ? *fit : (struct fit){},
                        .ledger = ledger};
    *record = (struct job_record){};
    share_texts(job);
    tsearch(job, &ledger->by_id, compare_ids);
    TAILQ_INIT(&job->waiters);
    line_up(job);
    return job;
}

struct job *ledger_find(const struct ledger *ledger, int64_t id)
{
    struct job **found = tfind(&id, &ledger->by_id, compare_ids);
    return found ? *found : nullptr;
}

struct job *ledger_find_or_adopt(struct ledger *ledger, struct job_record *record)
{
    struct job *job = ledger_find(ledger, record->id);
    if (!job)
        return ledger_adopt(ledger, record, nullptr);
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
        fetch->fetched(fetch->context, job, nullptr);
        job->holders--;
        job_release(job);
        return;
    }
    error_set(&missing, ERROR_NOT_FOUND, "there is no job %" PRId64, fetch->id);
    fetch->fetched(fetch->context, nullptr, error && !job ? error : &missing);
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
        hand_over(&fetch, job, nullptr);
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

void job_keep_inputs(struct job *job, struct blob **inputs)
{
    if (job->ledger->small_input_bytes + blob_size(*inputs) > MOST_SMALL_INPUT_BYTES)
        return;
    job->ledger->small_input_bytes += blob_size(*inputs);
    job->small_inputs = *inputs;
    *inputs = nullptr;
}

struct blob *job_take_inputs(struct job *job)
{
    struct blob *inputs = job->small_inputs;
    job->ledger->small_input_bytes -= blob_size(inputs);
    job->small_inputs = nullptr;
    return inputs;
}
