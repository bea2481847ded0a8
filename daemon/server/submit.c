/* submit: checks a job, makes it durable, and only then answers with its id. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/params.h"
#include "daemon/server/methods.h"

struct submission {
    struct store_task task;
    struct request *request;
    struct job_record record;
    struct job_record earlier; /* with the same key */
};

static bool read_options(json_t *params, struct job_record *record, struct error *error)
{
    bool durable = true, has_limit = json_is_number(json_object_get(params, "time_limit")) ||
                                     json_is_string(json_object_get(params, "time_limit"));
    if (!require(params, "kind", error) || !take_text(params, "kind", &record->kind, error) ||
        !take_text(params, "name", &record->name, error) ||
        !take_text(params, "key", &record->key, error) ||
        !take_text(params, "device", &record->wanted_device, error) ||
        !take_integer(params, "priority", &record->priority, error) ||
        !take_seconds(params, "time_limit", &record->time_limit, error) ||
        !take_flag(params, "durable", &durable, error))
        return false;
    record->durable = durable;
    return !has_limit || record->time_limit > 0 ||
           FAIL(error, ERROR_PARAMS, "time_limit must be more than 0");
}

static bool check_fit(const struct queue *queue, const struct job_kind *kind, const json_t *params,
                      const char *wanted, struct error *error)
{
    struct room capacities[MAX_DEVICES], need = kind->need(params);
    size_t count = 0;
    const struct station *only = wanted ? queue_station(queue, wanted) : NULL;
    if (wanted && !only)
        return FAIL(error, ERROR_REFUSED, "there is no device '%s'", wanted);
    for (size_t i = 0; i < queue->station_count; i++) {
        const struct station *station = &queue->stations[i];
        if (only && station != only)
            continue;
        if (fits(need, station->capacity))
            return true;
        capacities[count++] = station->capacity;
    }
    kind->explain_misfit(params, capacities, count, error);
    return false;
}

static bool read_job(const struct request *request, struct job_record *record, struct error *error)
{
    if (!read_options(request->params, record, error))
        return false;
    const struct job_kind *kind = job_kind_named(record->kind);
    if (!kind)
        return FAIL(error, ERROR_PARAMS, "there is no kind of job '%s'", record->kind);
    json_t *params = kind->check(request->params, error);
    bool accepted = params && nothing_left(request->params, error) &&
                    check_fit(request->queue, kind, params, record->wanted_device, error);
    if (accepted)
        record->params = json_dumps(params, JSON_COMPACT);
    json_decref(params);
    return accepted;
}

/* Off the loop, since it may ask a directory server. Only the store's thread calls it. */
static char *user_name(int64_t uid)
{
    static int64_t last_uid = -1;
    static char last_name[64];
    if (uid != last_uid) {
        const struct passwd *account = getpwuid((uid_t)uid);
        if (account)
            snprintf(last_name, sizeof last_name, "%s", account->pw_name);
        else
            snprintf(last_name, sizeof last_name, "%" PRId64, uid);
        last_uid = uid;
    }
    return text_copy(last_name);
}

static void run_submission(struct store_task *task, struct database *database)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct job_record *record = &submission->record;
    job_record_clear(&submission->earlier);
    if (record->key)
        submission->earlier = records_find_key(database, record->uid, record->key);
    if (submission->earlier.id)
        return;

    if (!record->user)
        record->user = user_name(record->uid);
    record->id = 0;
    records_save_job(database, record);
    json_t *events = json_pack("[{sf ss}]", "time", record->submitted_at, "message", "queued");
    records_add_events(database, record->id, events);
    json_decref(events);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_job(const struct job_record *a, const struct job_record *b)
{
    return same_text(a->kind, b->kind) && same_text(a->params, b->params) &&
           same_text(a->name, b->name) && same_text(a->wanted_device, b->wanted_device) &&
           a->priority == b->priority && a->time_limit == b->time_limit;
}

static void free_submission(struct submission *submission)
{
    job_record_clear(&submission->record);
    job_record_clear(&submission->earlier);
    free(submission);
}

static void after_submission(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct request *request = submission->request;
    int64_t id = submission->earlier.id;
    if (error) {
        request_refuse(request, error->code, "the job is refused: %s", error->message);
    } else if (id && !same_job(&submission->earlier, &submission->record)) {
        request_refuse(request, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs",
                       id);
    } else {
        if (!id)
            id = ledger_adopt(&request->queue->ledger, &submission->record)->record.id;
        queue_dispatch(request->queue);
        request_reply(request, json_pack("{sI}", "id", (json_int_t)id));
    }
    free_submission(submission);
}

void method_submit(struct request *request)
{
    struct submission *submission = NEW(struct submission);
    struct error error;
    *submission = (struct submission){
        {run_submission, after_submission},
        request,
        {.uid = request->caller->uid, .state = JOB_QUEUED, .submitted_at = clock_date()},
    };
    if (read_job(request, &submission->record, &error)) {
        store_write(request->queue->ledger.store, &submission->task);
    } else {
        request_fail(request, &error);
        free_submission(submission);
    }
}
