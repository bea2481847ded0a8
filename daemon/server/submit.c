/* submit: checks a job, takes its inputs, makes it durable, and only then answers with its id. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/params.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/server/admission.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"
#include "daemon/server/upload.h"

struct submission {
    struct store_task task;
    struct request *request;
    struct job_record record;
    struct job_record earlier; /* with the same key */
    const struct job_kind *kind;
    struct inputs inputs;
    json_t *prerequisites; /* their ids */
    size_t fetched;        /* so many of them are held in memory */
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

static void add_prerequisite(json_t *ids, int64_t id)
{
    for (size_t i = 0; i < json_array_size(ids); i++)
        if (item_integer(ids, i) == id)
            return;
    json_array_append_new(ids, json_integer(id));
}

static bool read_prerequisites(struct submission *submission, json_t *params, struct error *error)
{
    int64_t after[MAX_PREREQUISITES];
    size_t count = 0;
    const json_t *list = json_object_get(params, "after");
    if (json_is_array(list) && json_array_size(list) == 0)
        json_object_del(params, "after");
    if (!take_integers(params, "after", after, MAX_PREREQUISITES, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        add_prerequisite(submission->prerequisites, after[i]);
    for (size_t i = 0; i < submission->inputs.count; i++)
        if (submission->inputs.jobs[i])
            add_prerequisite(submission->prerequisites, submission->inputs.jobs[i]);
    if (json_array_size(submission->prerequisites) > 0)
        submission->record.prerequisites = json_dumps(submission->prerequisites, JSON_COMPACT);
    return true;
}

/* The size comes first, so that the bytes are skipped whatever else is wrong. */
static bool read_request(struct submission *submission, struct error *error)
{
    json_t *params = submission->request->params;
    struct job_record *record = &submission->record;
    int64_t size = 0;
    if (!take_integer(params, "size", &size, error))
        return false;
    if (size < 0)
        return FAIL(error, ERROR_PARAMS, "size must be at least 0");
    request_expect_bytes(submission->request, (uint64_t)size);
    if (!read_options(params, record, error))
        return false;
    submission->kind = job_kind_named(record->kind);
    if (!submission->kind)
        return FAIL(error, ERROR_PARAMS, "there is no kind of job '%s'", record->kind);
    return take_inputs_of(submission->kind, params, (uint64_t)size, &submission->inputs, error) &&
           read_prerequisites(submission, params, error);
}

static bool check_job(struct submission *submission, struct error *error)
{
    const struct job_kind *kind = submission->kind;
    const struct request *request = submission->request;
    struct inputs *inputs = &submission->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct job *source = ledger_find(&request->queue->ledger, inputs->jobs[i]);
        if (source && !result_array(&source->record, &inputs->arrays[i]))
            return FAIL(error, ERROR_PARAMS, "the result of job %" PRId64 " is no array",
                        source->record.id);
    }
    json_t *params = kind->check(kind, request->params, inputs->arrays, error);
    if (params && inputs->count > 0)
        json_object_set_new(params, "inputs", inputs_to_json(inputs));
    bool accepted =
        params && nothing_left(request->params, error) &&
        check_fit(request->queue, kind, params, submission->record.wanted_device, error);
    if (accepted)
        submission->record.params = json_dumps(params, JSON_COMPACT);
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
           same_text(a->checksums, b->checksums) && same_text(a->prerequisites, b->prerequisites) &&
           a->priority == b->priority && a->time_limit == b->time_limit;
}

/* Answers with the error, or else with the id. A record that was not adopted leaves no files. */
static void conclude(struct submission *submission, int64_t id, const struct error *error)
{
    struct request *request = submission->request;
    struct ledger *ledger = &request->queue->ledger;
    for (size_t i = 0; i < submission->fetched; i++) {
        struct job *job = ledger_find(ledger, item_integer(submission->prerequisites, i));
        job->dependents--;
        job_release(job);
    }
    if (submission->record.upload)
        upload_discard(ledger, submission->record.upload);
    job_record_clear(&submission->record);
    job_record_clear(&submission->earlier);
    inputs_clear(&submission->inputs);
    json_decref(submission->prerequisites);
    free(submission);
    if (error)
        request_fail(request, error);
    else
        request_reply(request, json_pack("{sI}", "id", (json_int_t)id));
}

static void after_submission(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct queue *queue = submission->request->queue;
    int64_t id = submission->earlier.id;
    struct error refusal = {ERROR_NONE};
    if (error) {
        error_set(&refusal, error->code, "the job is refused: %s", error->message);
    } else if (id && !same_job(&submission->earlier, &submission->record)) {
        error_set(&refusal, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs",
                  id);
    } else if (!id) {
        id = submission->record.id;
        prerequisites_attach(queue, ledger_adopt(&queue->ledger, &submission->record));
        queue_dispatch(queue);
    }
    conclude(submission, id, refusal.code ? &refusal : NULL);
}

static void commit(void *context, const struct error *error)
{
    struct submission *submission = context;
    if (error)
        conclude(submission, 0, error);
    else
        store_write(submission->request->queue->ledger.store, &submission->task);
}

static void hold_prerequisite(void *context, struct job *job, const struct error *error);

/* The prerequisites come first, since what an input is may depend on them. */
static void go_on(struct submission *submission)
{
    struct request *request = submission->request;
    struct error error;
    if (submission->fetched < json_array_size(submission->prerequisites))
        ledger_fetch(&request->queue->ledger,
                     item_integer(submission->prerequisites, submission->fetched),
                     hold_prerequisite, submission);
    else if (!check_job(submission, &error))
        conclude(submission, 0, &error);
    else if (submission->inputs.count > 0)
        upload_start(request, &submission->inputs, &submission->record, commit, submission);
    else
        commit(submission, NULL);
}

static void hold_prerequisite(void *context, struct job *job, const struct error *error)
{
    struct submission *submission = context;
    if (!job) {
        conclude(submission, 0, error);
        return;
    }
    job->dependents++;
    submission->fetched++;
    go_on(submission);
}

void method_submit(struct request *request)
{
    struct submission *submission = NEW(struct submission);
    struct error error;
    *submission = (struct submission){
        {run_submission, after_submission},
        request,
        {.uid = request->caller->uid, .state = JOB_QUEUED, .submitted_at = clock_date()},
        .prerequisites = json_array(),
    };
    if (read_request(submission, &error))
        go_on(submission);
    else
        conclude(submission, 0, &error);
}
