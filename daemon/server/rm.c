/* rm: removes one ended job, or all of a user's that match some filters. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/server/methods.h"
#include "daemon/server/page.h"
#include "daemon/server/removal.h"

static void answer(void *request, const struct job *job, const struct error *error)
{
    if (error)
        request_fail(request, error);
    else
        request_reply(request, json_pack("{sI}", "id", (json_int_t)job->record.id));
}

void method_rm(struct request *request, struct job *job)
{
    if (!request_params_done(request))
        return;
    if (!has_ended(job->record.state))
        request_refuse(request, ERROR_REFUSED,
                       "job %" PRId64 " is %s; cancel it or let it end first", job->record.id,
                       job_state_names[job->record.state]);
    else if (job->dependents > 0)
        request_refuse(request, ERROR_REFUSED, "job %" PRId64 " is needed by %u unfinished %s",
                       job->record.id, job->dependents, job->dependents == 1 ? "job" : "jobs");
    else
        remove_job(job, answer, request);
}

struct sweep {
    struct page page;
    struct request *request;
    int64_t uid;
    bool states[JOB_STATES];
    double ended_before;

    size_t under_way;
    json_int_t removed, needed, disk_bytes;
    struct error error;
};

static void go_on(struct sweep *sweep)
{
    struct request *request = sweep->request;
    if (--sweep->under_way > 0)
        return;
    if (!sweep->error.code && !sweep->page.is_last && channel_is_open(&request->caller->channel)) {
        page_read(&sweep->page, request->queue->ledger.store);
        return;
    }
    if (sweep->error.code)
        request_fail(request, &sweep->error);
    else
        request_reply(request, json_pack("{sI sI sI}", "removed", sweep->removed, "needed",
                                         sweep->needed, "disk_bytes", sweep->disk_bytes));
    free(sweep);
}

static void count_removed(void *context, const struct job *job, const struct error *error)
{
    struct sweep *sweep = context;
    if (error)
        sweep->error = *error;
    sweep->removed++;
    sweep->disk_bytes += job->record.disk_bytes + job->record.checkpoint_bytes;
    go_on(sweep);
}

static bool matches(const struct sweep *sweep, const struct job_record *record)
{
    return record->uid == sweep->uid && sweep->states[record->state] &&
           record->finished_at <= sweep->ended_before;
}

/* A job in memory may have changed since it was read. */
static void consider(struct sweep *sweep, struct job_record *record)
{
    if (!matches(sweep, record))
        return;
    struct job *job = ledger_find_or_adopt(&sweep->request->queue->ledger, record);
    if (job->removed || !matches(sweep, &job->record))
        return;
    if (job->dependents > 0) {
        sweep->needed++;
        return;
    }
    sweep->under_way++;
    remove_job(job, count_removed, sweep);
}

static void on_page(struct page *page, const struct error *error)
{
    struct sweep *sweep = CONTAINER_OF(page, struct sweep, page);
    sweep->under_way++;
    if (error)
        sweep->error = *error;
    for (size_t i = 0; i < page->count && !error; i++)
        consider(sweep, &page->records[i]);
    page_clear(page);
    go_on(sweep);
}

static bool choose_user(struct sweep *sweep, const char *name, struct error *error)
{
    const struct account *caller = sweep->request->caller->account;
    const struct accounts *accounts = &sweep->request->queue->ledger.accounts;
    sweep->uid = name ? -1 : caller->uid;
    for (size_t i = 0; name && i < accounts->count; i++)
        if (accounts->each[i]->name && strcmp(accounts->each[i]->name, name) == 0)
            sweep->uid = accounts->each[i]->uid;
    if (sweep->uid < 0)
        return FAIL(error, ERROR_NOT_FOUND, "no user '%s' has jobs here", name);
    return account_controls(caller, sweep->uid) ||
           FAIL(error, ERROR_REFUSED, "only the administrator may remove the jobs of %s", name);
}

/* With no state named, every ended one matches. */
static bool take_filters(struct sweep *sweep, json_t *params, char **user, struct error *error)
{
    bool all = false, has_state = false;
    double age = -1;
    for (enum job_state state = JOB_DONE; state < JOB_STATES; state++) {
        if (!take_flag(params, job_state_names[state], &sweep->states[state], error))
            return false;
        has_state |= sweep->states[state];
    }
    if (!take_flag(params, "all", &all, error) ||
        !take_seconds(params, "older_than", &age, error) || !take_text(params, "user", user, error))
        return false;
    for (enum job_state state = JOB_DONE; state < JOB_STATES; state++)
        sweep->states[state] |= all || !has_state;
    sweep->ended_before = clock_date() - (age > 0 ? age : 0);
    return all || has_state || age >= 0 ||
           FAIL(error, ERROR_PARAMS,
                "id is missing; or give a filter: all, done, failed, cancelled or older_than");
}

void method_rm_matching(struct request *request)
{
    struct sweep *sweep = NEW(struct sweep);
    struct error error;
    char *user = nullptr;
    *sweep = (struct sweep){{on_page, .ended_too = true}, request};
    if (take_filters(sweep, request->params, &user, &error) &&
        nothing_left(request->params, &error) && choose_user(sweep, user, &error)) {
        page_read(&sweep->page, request->queue->ledger.store);
    } else {
        request_fail(request, &error);
        free(sweep);
    }
    free(user);
}
