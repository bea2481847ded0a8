/* run: submits a job, follows it, writes its result and removes it.
 * Ctrl-C cancels the job. After any other trouble it stays with the daemon, and its id is told. */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/commands/commands.h"
#include "client/fetch.h"
#include "client/follow.h"
#include "client/interrupt.h"
#include "client/job_order.h"
#include "client/job_text.h"

/* A power cut may spoil files that were not synced, but the inputs are still here. */
constexpr int MOST_SENDINGS = 3;

struct run {
    struct link *link;
    struct job_order order;
    struct destination destination;
    int sendings;
    bool must_send;
};

/* With a key, a submit that is sent again after a restart finds its job instead of doubling it. */
static json_t *submit(struct run *run, struct error *error)
{
    uint64_t key[2];
    if (getentropy(key, sizeof key) != 0)
        err(EXIT_FAILED, "cannot get random numbers");
    json_object_set_new(run->order.params, "key",
                        json_sprintf("run-%016" PRIx64 "%016" PRIx64, key[0], key[1]));
    json_object_set_new(run->order.params, "durable", json_false());
    run->sendings++;
    run->must_send = false;
    return order_submit(&run->order, run->link, error);
}

static enum exit_status cancel(struct link *link, int64_t id)
{
    struct error error;
    interrupt_forget();
    link->patient = false;
    json_t *job = link_call_on_job(link, "cancel", id, &error);
    if (job && job_succeeded(job, &error))
        error_set(&error, ERROR_FAILED, "job %" PRId64 " was already done; its result is kept", id);
    json_decref(job);
    return complain(&error);
}

static void remove_job(struct link *link, int64_t id)
{
    struct error error;
    json_t *removed = link_call_on_job(link, "rm", id, &error);
    if (!removed && error.code != ERROR_NOT_FOUND)
        say("job %" PRId64 " was not removed: %s", id, error.message);
    json_decref(removed);
}

static bool was_lost(struct run *run, int64_t id, const struct error *cause)
{
    struct error ignored;
    if (cause->code != ERROR_FAILED || run->sendings == MOST_SENDINGS ||
        run->destination.is_spoilt || interrupt_signal())
        return false;
    json_t *job = link_call_on_job(run->link, "status", id, &ignored);
    bool is_damaged = field_flag(job, "damaged");
    json_decref(job);
    return is_damaged;
}

static enum exit_status deliver(struct run *run, const json_t *job)
{
    struct error error;
    int64_t id = field_integer(job, "id");
    bool succeeded = job_succeeded(job, &error);
    bool delivered = succeeded && fetch_result(run->link, job, &run->destination, &error);
    run->must_send = !delivered && was_lost(run, id, &error);
    if (run->must_send)
        say("the daemon has lost a file of job %" PRId64 "; sending the job again", id);
    if (delivered || run->must_send) {
        remove_job(run->link, id);
        return EXIT_DONE;
    }
    enum exit_status status = complain(&error);
    if (succeeded)
        say("job %" PRId64 " is kept; 'gpuctl result %" PRId64 "' fetches it", id, id);
    return status;
}

static enum exit_status see_through(struct run *run)
{
    struct link *link = run->link;
    struct error error;
    json_t *reply = submit(run, &error);
    if (!reply)
        return complain(&error);
    int64_t id = field_integer(reply, "id");
    json_decref(reply);

    enum exit_status status;
    json_t *job = follow_job(link, id, nullptr, &error);
    if (job && job_has_ended(job)) {
        status = deliver(run, job);
    } else if (job && interrupt_signal() == SIGINT) {
        status = cancel(link, id);
    } else {
        status = job ? EXIT_UNFINISHED : complain(&error);
        if (job || error.code == ERROR_NO_DAEMON)
            say("job %" PRId64 " stays in the queue; 'gpuctl wait %" PRId64 "' follows it", id, id);
    }
    json_decref(job);
    return status;
}

enum exit_status command_run(const struct invocation *invocation, struct link *link)
{
    struct run run = {link, .must_send = true};
    struct error error;
    enum exit_status status = EXIT_DONE;
    if (invocation->options[OPTION_STATE_DIR])
        return command_run_solo(invocation, link);
    if (invocation_allow(invocation, "run without --state-dir", ~SOLO_OPTIONS, &error) &&
        order_from_words(&run.order, invocation, &error) &&
        destination_init(&run.destination, invocation, &error) &&
        destination_check(&run.destination, run.order.params, &error) &&
        order_read_inputs(&run.order, &error)) {
        link->patient = true;
        interrupt_catch();
        while (run.must_send)
            status = see_through(&run);
    } else {
        status = complain(&error);
    }
    order_clear(&run.order);
    return status;
}
