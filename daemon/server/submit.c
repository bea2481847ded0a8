/* submit: checks a job, takes its inputs, makes it durable, and only then answers with its id. */
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/server/job_form.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"
#include "daemon/server/upload.h"
#include "daemon/store/spool.h"

struct submission {
    struct store_task task;
    uv_work_t sync;
    struct request *request;
    struct job_form form;
    struct job_record earlier; /* with the same key */
    size_t held;               /* so many of its prerequisites are held in memory */
    bool rests_on_unsynced_files;
    int cause;
};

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
    struct job_record *record = &submission->form.record;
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

/* An earlier job whose inputs were not synced cannot stand in for one that must last. */
static bool stands_in_for(const struct job_record *a, const struct job_record *b)
{
    return same_text(a->kind, b->kind) && same_text(a->params, b->params) &&
           same_text(a->name, b->name) && same_text(a->wanted_device, b->wanted_device) &&
           same_text(a->checksums, b->checksums) && same_text(a->prerequisites, b->prerequisites) &&
           a->priority == b->priority && a->time_limit == b->time_limit &&
           (a->durable >= b->durable || !a->upload);
}

/* Answers with the error, or else with the id. A record that was not adopted leaves no files. */
static void conclude(struct submission *submission, int64_t id, const struct error *error)
{
    struct request *request = submission->request;
    struct ledger *ledger = &request->queue->ledger;
    for (size_t i = 0; i < submission->held; i++) {
        struct job *job = ledger_find(ledger, item_integer(submission->form.prerequisites, i));
        job->dependents--;
        job_release(job);
    }
    if (submission->form.record.upload)
        upload_discard(ledger, submission->form.record.upload);
    form_clear(&submission->form);
    job_record_clear(&submission->earlier);
    if (error)
        request_fail(request, error);
    else
        request_reply(request, json_pack("{sI}", "id", (json_int_t)id));
    free(submission);
}

static void refuse(struct submission *submission, enum error_code code, const char *reason)
{
    struct error error;
    error_set(&error, code, "the job is refused: %s", reason);
    conclude(submission, 0, &error);
}

static void answer_with_earlier(struct submission *submission)
{
    struct error error;
    int64_t id = submission->earlier.id;
    error_set(&error, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs", id);
    conclude(submission, id,
             stands_in_for(&submission->earlier, &submission->form.record) ? NULL : &error);
}

static void after_submission(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct queue *queue = submission->request->queue;
    int64_t id = submission->form.record.id;
    if (error) {
        refuse(submission, error->code, error->message);
    } else if (submission->earlier.id) {
        answer_with_earlier(submission);
    } else {
        prerequisites_attach(queue, ledger_adopt(&queue->ledger, &submission->form.record));
        queue_dispatch(queue);
        conclude(submission, id, NULL);
    }
}

static void commit(struct submission *submission)
{
    submission->task = (struct store_task){run_submission, after_submission};
    store_write(submission->request->queue->ledger.store, &submission->task);
}

static void run_sync(uv_work_t *sync)
{
    struct submission *submission = CONTAINER_OF(sync, struct submission, sync);
    submission->cause = spool_sync(submission->request->queue->ledger.state_folder) ? 0 : errno;
}

static void after_sync(uv_work_t *sync, int status)
{
    (void)status;
    struct submission *submission = CONTAINER_OF(sync, struct submission, sync);
    if (submission->cause)
        refuse(submission, ERROR_FAILED, strerror(submission->cause));
    else
        commit(submission);
}

static void after_inputs(void *context, const struct error *error)
{
    struct submission *submission = context;
    if (error)
        conclude(submission, 0, error);
    else if (submission->earlier.id)
        answer_with_earlier(submission);
    else if (submission->form.record.durable && submission->rests_on_unsynced_files)
        uv_queue_work(submission->request->queue->ledger.loop, &submission->sync, run_sync,
                      after_sync);
    else
        commit(submission);
}

static void check_and_take_inputs(struct submission *submission)
{
    struct job_form *form = &submission->form;
    struct error error;
    if (!form_check(form, submission->request, &error))
        conclude(submission, 0, &error);
    else if (form->inputs.count > 0)
        upload_start(submission->request, &form->inputs, &form->record, after_inputs, submission);
    else
        after_inputs(submission, NULL);
}

static void hold_prerequisite(void *context, struct job *job, const struct error *error);

/* The prerequisites come first, since what an input is may depend on them. */
static void hold_next_prerequisite(struct submission *submission)
{
    const json_t *ids = submission->form.prerequisites;
    if (submission->held < json_array_size(ids))
        ledger_fetch(&submission->request->queue->ledger, item_integer(ids, submission->held),
                     hold_prerequisite, submission);
    else
        check_and_take_inputs(submission);
}

static bool describe_inputs_from(const struct job *job, struct inputs *inputs, struct error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->jobs[i] == job->record.id && !result_array(&job->record, &inputs->arrays[i]))
            return FAIL(error, ERROR_PARAMS, "the result of job %" PRId64 " is no array",
                        job->record.id);
    return true;
}

static void hold_prerequisite(void *context, struct job *job, const struct error *error)
{
    struct submission *submission = context;
    struct error misfit;
    if (!job || !describe_inputs_from(job, &submission->form.inputs, &misfit)) {
        conclude(submission, 0, job ? &misfit : error);
        return;
    }
    job->dependents++;
    submission->held++;
    submission->rests_on_unsynced_files |= !job->record.durable;
    hold_next_prerequisite(submission);
}

static void find_earlier(struct store_task *task, struct database *database)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    const struct job_record *record = &submission->form.record;
    submission->earlier = records_find_key(database, record->uid, record->key);
}

/* The earlier job's prerequisites may be gone by now, but it knows what their results were. */
static void after_finding_earlier(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct inputs *inputs = &submission->form.inputs;
    if (error || !submission->earlier.id) {
        hold_next_prerequisite(submission);
        return;
    }
    json_t *params = json_loads(submission->earlier.params, 0, NULL);
    struct error ignored;
    bool is_known = true;
    for (size_t i = 0; i < inputs->count; i++)
        is_known &= !inputs->jobs[i] ||
                    array_from_json(json_array_get(json_object_get(params, "inputs"), i),
                                    &inputs->arrays[i], &ignored);
    json_decref(params);
    if (is_known)
        check_and_take_inputs(submission);
    else
        answer_with_earlier(submission);
}

void method_submit(struct request *request)
{
    struct submission *submission = NEW(struct submission);
    const struct job_record *record = &submission->form.record;
    struct error error;
    *submission = (struct submission){{find_earlier, after_finding_earlier}, .request = request};
    if (!form_read(&submission->form, request, &error))
        conclude(submission, 0, &error);
    else if (record->key && record->prerequisites)
        store_read(request->queue->ledger.store, &submission->task);
    else
        hold_next_prerequisite(submission);
}
