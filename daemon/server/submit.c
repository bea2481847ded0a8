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
#include "daemon/server/key.h"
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
    bool has_looked_up_key, rests_on_unsynced_files;
    int cause;
};

/* Off the loop, since it may ask a directory server. Only the store's thread calls it. */
static char *user_name(int64_t uid)
{
    const struct passwd *account = getpwuid((uid_t)uid);
    return account ? text_copy(account->pw_name) : text_format("%" PRId64, uid);
}

static void find_earlier(struct store_task *task, struct database *database)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    const struct job_record *record = &submission->form.record;
    job_record_clear(&submission->earlier);
    if (record->key)
        submission->earlier = records_find_key(database, record->uid, record->key);
}

static void run_submission(struct store_task *task, struct database *database)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct job_record *record = &submission->form.record;
    find_earlier(task, database);
    if (submission->earlier.id)
        return;

    if (!record->user)
        record->user = user_name(record->uid);
    records_add_job(database, record);
    records_save_small(database, SMALL_INPUTS, record->id, submission->form.small_inputs);
    records_add_event(database, record->id, record->submitted_at, "queued");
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

static void answer_with_earlier(struct submission *submission)
{
    struct error error;
    bool is_same = key_fits(&submission->earlier, &submission->form.record, &error);
    conclude(submission, submission->earlier.id, is_same ? nullptr : &error);
}

static void enqueue(struct submission *submission)
{
    struct queue *queue = submission->request->queue;
    struct job_form *form = &submission->form;
    struct job *job = ledger_adopt(&queue->ledger, &form->record, &form->fit);
    submission->is_counted = false; /* the job stays in the account */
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
        conclude(submission, id, nullptr);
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

static void after_sync(uv_work_t *sync, int)
{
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
        conclude(submission, 0, nullptr);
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
    if (submission->earlier.id)
        return key_fits(&submission->earlier, record, error);
    if (!check_limits(caller->limits, caller->account, record->disk_bytes, error))
        return false;
    submission->is_counted = !submission->is_trial;
    if (submission->is_counted)
        account_count(caller->account, record, 1);
    return true;
}

/* The commit looks it up too. This is only for those that must know sooner, since it lets the
 * connection's later submits pass. */
static void look_up_key(struct submission *submission,
                        void (*then)(struct store_task *task, const struct error *error))
{
    submission->task = (struct store_task){find_earlier, then};
    submission->has_looked_up_key = true;
    store_read(submission->request->queue->ledger.store, &submission->task);
}

static void admit_again(struct store_task *task, const struct error *error);

/* At a limit, the job may yet be one that was queued before. */
static void take_inputs(struct submission *submission)
{
    struct job_form *form = &submission->form;
    struct error error;
    bool is_admitted = admit(submission, &error);
    if (!is_admitted && form->record.key && !submission->has_looked_up_key)
        look_up_key(submission, admit_again);
    else if (!is_admitted)
        conclude(submission, 0, &error);
    else if (form->inputs.count > 0 && !submission->is_trial)
        upload_start(submission->request, form, submission->earlier.id != 0, after_inputs,
                     submission);
    else
        after_inputs(submission, nullptr);
}

/* After an error, it is refused for the limit. */
static void admit_again(struct store_task *task, const struct error *)
{
    take_inputs(CONTAINER_OF(task, struct submission, task));
}

static void check_and_take_inputs(struct submission *submission)
{
    struct error error;
    struct request *request = submission->request;
    if (form_check(&submission->form, request->params, request->queue, &error))
        take_inputs(submission);
    else
        conclude(submission, 0, &error);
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

static void after_finding_earlier(struct store_task *task, const struct error *error)
{
    struct submission *submission = CONTAINER_OF(task, struct submission, task);
    struct error misfit;
    if (error || !submission->earlier.id)
        hold_next_prerequisite(submission);
    else if (key_describes_inputs(&submission->earlier, &submission->form.inputs, &misfit))
        check_and_take_inputs(submission);
    else
        conclude(submission, 0, &misfit);
}

static void start(struct request *request, bool is_trial)
{
    struct submission *submission = NEW(struct submission);
    struct job_record *record = &submission->form.record;
    struct error error;
    *submission = (struct submission){.request = request, .is_trial = is_trial};
    bool is_read = form_read(&submission->form, request->params, &error);
    record->uid = request->caller->account->uid;
    request_expect_bytes(request, is_trial ? 0 : submission->form.size);
    bool may_be_resuming = request->queue->ledger.roster->solo_kind; /* with its inputs stored */
    if (!is_read)
        conclude(submission, 0, &error);
    else if (record->key && (record->prerequisites || is_trial || may_be_resuming))
        look_up_key(submission, after_finding_earlier);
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
