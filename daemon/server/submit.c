/* submit: checks a job, takes its inputs, makes it durable, and only then answers with its id.
 * check: only checks it. */
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/queue/scheduler.h"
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
    bool is_trial;             /* for `check` */
    bool is_counted;           /* in its owner's account */
    bool rests_on_unsynced_files;
    int cause;
};

/* Off the loop, since it may ask a directory server. Only the store's thread calls it. */
static char *user_name(int64_t uid)
{
    const struct passwd *account = getpwuid((uid_t)uid);
    return account ? text_copy(account->pw_name) : text_format("%" PRId64, uid);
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
    records_add_job(database, record);
    records_save_small(database, SMALL_INPUTS, record->id, submission->form.small_inputs);
    records_add_event(database, record->id, record->submitted_at, "queued");
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* An earlier job whose inputs were not synced cannot stand in for one that must last. */
static bool earlier_stands_in(const struct submission *submission)
{
    const struct job_record *a = &submission->earlier, *b = &submission->form.record;
    return same_text(a->kind, b->kind) && same_text(a->params, b->params) &&
           same_text(a->name, b->name) && same_text(a->wanted_device, b->wanted_device) &&
           (submission->is_trial || same_text(a->checksums, b->checksums)) &&
           same_text(a->prerequisites, b->prerequisites) && a->priority == b->priority &&
           a->time_limit == b->time_limit && (a->durable >= b->durable || !a->upload);
}

static json_t *answer_for(const struct submission *submission, int64_t id)
{
    const struct caller *caller = submission->request->caller;
    if (!submission->is_trial)
        return json_pack("{sI}", "id", (json_int_t)id);
    return json_pack("{so sI sI sI}", "id", id ? json_integer(id) : json_null(), "disk_bytes",
                     (json_int_t)(id ? 0 : submission->form.record.disk_bytes), "disk_left",
                     (json_int_t)disk_left(caller->limits, caller->account), "jobs_left",
                     (json_int_t)jobs_left(caller->limits, caller->account));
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
    if (submission->is_counted)
        account_count(request->caller->account, &submission->form.record, -1);
    if (error)
        request_fail(request, error);
    else
        request_reply(request, answer_for(submission, id));
    form_clear(&submission->form);
    job_record_clear(&submission->earlier);
    free(submission);
}

static void refuse(struct submission *submission, enum error_code code, const char *reason)
{
    struct error error;
    error_set(&error, code, "the job is refused: %s", reason);
    conclude(submission, 0, &error);
}

static bool key_is_taken(const struct submission *submission, struct error *error)
{
    return FAIL(error, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs",
                submission->earlier.id);
}

static void answer_with_earlier(struct submission *submission)
{
    struct error error;
    bool is_same = earlier_stands_in(submission) || key_is_taken(submission, &error);
    conclude(submission, submission->earlier.id, is_same ? NULL : &error);
}

static void enqueue(struct submission *submission)
{
    struct queue *queue = submission->request->queue;
    struct job_form *form = &submission->form;
    struct job *job = ledger_adopt(&queue->ledger, &form->record, &form->fit);
    submission->is_counted = false; /* the job stays in the account */
    if (!job->owner->name)
        job->owner->name = text_copy(job->record.user);
    job_keep_inputs(job, &form->small_inputs);
    prerequisites_attach(queue, job);
    schedule(queue);
}

static void after_submission(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    int64_t id = submission->form.record.id;
    if (error) {
        refuse(submission, error->code, error->message);
    } else if (submission->earlier.id) {
        answer_with_earlier(submission);
    } else {
        enqueue(submission);
        conclude(submission, id, NULL);
    }
}

static void commit(struct submission *submission)
{
    submission->form.record.user = text_copy(submission->request->caller->account->name);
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
    else if (submission->is_trial)
        conclude(submission, 0, NULL);
    else if (submission->form.record.durable && submission->rests_on_unsynced_files)
        uv_queue_work(submission->request->queue->ledger.loop, &submission->sync, run_sync,
                      after_sync);
    else
        commit(submission);
}

/* A job counts from before its upload, so that many at once cannot pass the limits together.
 * One whose key is known adds nothing. */
static bool admit(struct submission *submission, struct error *error)
{
    const struct caller *caller = submission->request->caller;
    const struct job_record *record = &submission->form.record;
    if (submission->earlier.id) {
        bool may_match = same_text(submission->earlier.params, record->params);
        return may_match || key_is_taken(submission, error);
    }
    if (!check_limits(caller->limits, caller->account, record->disk_bytes, error))
        return false;
    submission->is_counted = !submission->is_trial;
    if (submission->is_counted)
        account_count(caller->account, record, 1);
    return true;
}

static void check_and_take_inputs(struct submission *submission)
{
    struct job_form *form = &submission->form;
    struct error error;
    if (!form_check(form, submission->request, &error) || !admit(submission, &error))
        conclude(submission, 0, &error);
    else if (form->inputs.count > 0 && !submission->is_trial)
        upload_start(submission->request, form, after_inputs, submission);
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
    if (!job || !check_owner(submission->request, job, &misfit) ||
        !describe_inputs_from(job, &submission->form.inputs, &misfit)) {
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

static void start(struct request *request, bool is_trial)
{
    struct submission *submission = NEW(struct submission);
    struct error error;
    *submission = (struct submission){
        {find_earlier, after_finding_earlier}, .request = request, .is_trial = is_trial};
    if (!form_read(&submission->form, request, !is_trial, &error))
        conclude(submission, 0, &error);
    else if (submission->form.record.key)
        store_read(request->queue->ledger.store, &submission->task);
    else
        hold_next_prerequisite(submission);
}

void method_submit(struct request *request)
{
    start(request, false);
}

void method_check(struct request *request)
{
    start(request, true);
}
