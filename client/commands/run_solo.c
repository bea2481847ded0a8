/* run --state-dir: runs a job on a daemon of its own, and goes on from where the last attempt in
 * that folder stopped. Any signal stops it at a checkpoint; none cancels the job. */
#include <stdlib.h>

#include "client/commands/commands.h"
#include "client/follow.h"
#include "client/interrupt.h"
#include "client/job_text.h"
#include "client/slurm/cluster.h"
#include "client/solo/daemon.h"
#include "client/solo/folder.h"
#include "client/solo/job.h"
#include "client/solo/patience.h"
#include "common/clock.h"
#include "common/job_lock.h"
#include "common/memory.h"

constexpr double SECONDS_BETWEEN_TRIES = 0.25;
constexpr double SECONDS_BETWEEN_DOCKETS = 5;

/* A job that cannot reach a checkpoint within its time limit must not go round for ever. */
constexpr int MOST_IDLE_REQUEUES = 2;

struct solo_run {
    struct watcher watcher;
    const struct invocation *invocation;
    const char *folder;
    struct link *link;
    struct solo_job job;
    struct result_files files;
    struct digest identity;
    struct docket docket;
    double docket_written_at;
    struct patience patience;
    bool heeds_warning;
    struct error trouble; /* why the patience ran out, if it has a code */
};

static bool prepare(struct solo_run *run, struct error *error)
{
    struct solo_job *job = &run->job;
    if (!run->folder[0])
        return FAIL(error, ERROR_PARAMS, "--state-dir needs a folder");
    if (!solo_job_init(job, run->invocation, error))
        return false;
    solo_job_number(job, 1);
    return destination_files(&job->destination, job->order.params, &run->files, error) &&
           check_result_name(&run->files, error) && solo_job_read_inputs(job, error) &&
           solo_job_identify(job, BY_BYTES, &run->identity, error);
}

/* Waits for the lock, unless the job is finished. The docket is read last, to be the final one. */
static bool enter(struct solo_run *run, bool *is_finished, struct error *error)
{
    bool has_lock = false;
    for (int try = 0;; try++) {
        if (!docket_read(&run->docket, run->folder, error) ||
            !docket_admits(&run->docket, run->identity, run->folder, error))
            return false;
        *is_finished = docket_is_fulfilled(&run->docket, &run->files, run->job.output_options);
        if (has_lock || *is_finished)
            return true;
        if (!folder_try_lock(run->folder, &has_lock, error))
            return false;
        if (!has_lock && try == 0)
            say("an earlier attempt still has %s; waiting for it", run->folder);
        clock_sleep(has_lock ? 0 : SECONDS_BETWEEN_TRIES);
    }
}

static bool write_docket(struct solo_run *run, struct error *error)
{
    run->docket_written_at = clock_seconds();
    return docket_write(&run->docket, run->folder, error);
}

/* Calls `method` on the job that `reply` names, if there is one. Takes the reply over. */
static json_t *call_on_reply(struct link *link, json_t *reply, const char *method,
                             struct error *error)
{
    json_t *job =
        reply ? link_call_on_job(link, method, field_integer(reply, "id"), error) : nullptr;
    json_decref(reply);
    return job;
}

/* The daemon may have a job that no docket tells of, and then complains of the key. */
static void explain_refusal(struct solo_run *run, struct error *error)
{
    struct error ignored;
    json_t *jobs = link_call(run->link, "list", json_pack("{sb}", "all", true), &ignored);
    char *summary = json_array_size(jobs) > 0 ? job_summary(json_array_get(jobs, 0)) : nullptr;
    if (summary)
        refuse_folder(run->folder, summary, error);
    free(summary);
    json_decref(jobs);
}

/* The key finds the job of an earlier attempt. If that failed, it gets another chance. */
static json_t *take_up(struct solo_run *run, struct error *error)
{
    struct job_order *order = &run->job.order;
    struct link *link = run->link;
    json_object_set_new(order->params, "key", json_string("solo"));
    json_t *job = call_on_reply(link, order_submit(order, link, error), "status", error);
    if (!job && error->code == ERROR_REFUSED && !run->docket.identity.text[0])
        explain_refusal(run, error);
    if (field_flag(job, "damaged")) {
        json_decref(call_on_reply(link, job, "rm", error));
        return call_on_reply(link, order_submit(order, link, error), "status", error);
    }
    return field_is(job, "state", "failed") ? call_on_reply(link, job, "retry", error) : job;
}

static bool claim_folder(struct solo_run *run, const json_t *job, struct error *error)
{
    struct docket *docket = &run->docket;
    char *summary = job_summary(job);
    snprintf(docket->summary, sizeof docket->summary, "%s", summary);
    free(summary);
    docket->identity = run->identity;
    docket->progress = field_number(job, "progress");
    docket->failure = (struct error){ERROR_NONE};
    return write_docket(run, error);
}

static bool goes_on(struct watcher *watcher, const json_t *job)
{
    struct solo_run *run = CONTAINER_OF(watcher, struct solo_run, watcher);
    struct docket *docket = &run->docket;
    struct error ignored; /* it only tells `slurm --wait` of the progress */
    bool is_under_slurm = run->invocation->options[OPTION_REQUEUE];
    if (field_integer(job, "checkpoint_step") > docket->step) {
        docket->step = field_integer(job, "checkpoint_step");
        docket->idle_requeues = 0;
    }
    docket->progress = field_number(job, "progress");
    if (is_under_slurm && clock_seconds() - run->docket_written_at > SECONDS_BETWEEN_DOCKETS)
        write_docket(run, &ignored);
    run->heeds_warning =
        interrupt_was_warned() && (!is_under_slurm || docket->idle_requeues < MOST_IDLE_REQUEUES);
    return !run->heeds_warning && patience_lasts(&run->patience, run->link, job, &run->trouble);
}

/* The daemon's copy goes only when the docket knows of the result. */
static bool deliver(struct solo_run *run, const json_t *job, struct error *error)
{
    struct error ignored;
    if (job_has_ended(job))
        interrupt_catch(); /* a write may block, and there is nothing left to checkpoint */
    if (!job_succeeded(job, error) || !fetch_result(run->link, job, &run->job.destination, error))
        return false;
    run->docket.progress = 1;
    struct digest stamp = stamp_of(&run->files, run->job.output_options);
    if (stamp.text[0])
        run->docket.written = stamp;
    if (!write_docket(run, error))
        return false;
    json_decref(link_call_on_job(run->link, "rm", field_integer(job, "id"), &ignored));
    return true;
}

static json_t *compute(struct solo_run *run, struct error *error)
{
    json_t *job = take_up(run, error);
    bool is_claimed = job && claim_folder(run, job, error);
    int64_t id = field_integer(job, "id");
    json_decref(job);
    run->patience = patience_for(run->job.time_limit);
    return is_claimed ? follow_job(run->link, id, &run->watcher, error) : nullptr;
}

static bool see_through(struct solo_run *run, struct error *error)
{
    json_t *job = compute(run, error);
    if (field_flag(job, "damaged")) { /* the inputs are still here */
        json_decref(job);
        job = compute(run, error);
    }
    bool is_delivered = job && deliver(run, job, error);
    if (run->trouble.code)
        *error = run->trouble;
    json_decref(job);
    return is_delivered;
}

/* Slurm stops this attempt as soon as it has agreed, so that comes last. */
static void requeue(struct solo_run *run)
{
    struct error error;
    run->docket.idle_requeues++;
    bool is_counted = write_docket(run, &error);
    job_lock_release();
    if (is_counted)
        say("the time limit is near; requeueing");
    if (!is_counted || !cluster_requeue_self(&error))
        complain(&error);
}

static enum exit_status attempt(struct solo_run *run)
{
    struct error error, its_end, ignored;
    char *slurm_id = cluster_own_id();
    snprintf(run->docket.slurm_id, sizeof run->docket.slurm_id, "%s", slurm_id ? slurm_id : "");
    free(slurm_id);
    folder_tidy(run->folder, &run->files);
    interrupt_catch_repeatedly();
    pid_t daemon = solo_daemon_start(run->invocation, &run->job, run->link, &error);
    bool is_done = daemon && see_through(run, &error);
    bool has_stopped_well = daemon && solo_daemon_stop(daemon, run->link, &its_end);
    if (is_done)
        return EXIT_DONE;
    if (interrupt_signal() || run->heeds_warning ||
        (has_stopped_well && error.code == ERROR_NO_DAEMON)) {
        say("stopped; the same command goes on from the last checkpoint in %s", run->folder);
        if (!interrupt_signal() && run->heeds_warning && run->invocation->options[OPTION_REQUEUE])
            requeue(run);
        return EXIT_UNFINISHED;
    }
    if (daemon && error.code == ERROR_NO_DAEMON)
        error = its_end;
    run->docket.failure = error;
    write_docket(run, &ignored);
    return complain(&error);
}

enum exit_status command_run_solo(const struct invocation *invocation, struct link *link)
{
    struct solo_run run = {{goes_on}, invocation, invocation->options[OPTION_STATE_DIR], link};
    struct error error;
    enum exit_status status = EXIT_DONE;
    bool is_finished = false;
    interrupt_catch_warning();
    if (!prepare(&run, &error) || !enter(&run, &is_finished, &error) ||
        (!is_finished && !result_files_check(&run.files, &error)))
        status = complain(&error);
    else if (is_finished)
        say("%s is finished already", run.files.path);
    else
        status = attempt(&run);
    job_lock_release();
    free(run.files.path);
    solo_job_clear(&run.job);
    return status;
}
