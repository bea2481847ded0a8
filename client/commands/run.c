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
#include "client/job_text.h"
#include "client/output.h"

/* With a key, a submit that is sent again after a restart finds its job instead of doubling it. */
static json_t *submit(struct link *link, json_t *params, struct error *error)
{
    uint64_t key[2];
    if (getentropy(key, sizeof key) != 0)
        err(EXIT_FAILED, "cannot get random numbers");
    json_object_set_new(params, "key",
                        json_sprintf("run-%016" PRIx64 "%016" PRIx64, key[0], key[1]));
    json_object_set_new(params, "durable", json_false());
    return link_call(link, "submit", params, error);
}

static bool check_output(const char *pattern, json_t *params, struct error *error)
{
    char *path = pattern ? output_path(pattern, params) : NULL;
    bool possible = output_check(path, error);
    free(path);
    return possible;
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

static enum exit_status deliver(struct link *link, const json_t *job, const char *pattern)
{
    struct error error;
    int64_t id = field_integer(job, "id");
    if (!job_succeeded(job, &error))
        return complain(&error);
    if (!fetch_result(link, job, pattern, &error)) {
        complain(&error);
        say("job %" PRId64 " is kept; 'gpuctl result %" PRId64 "' fetches it", id, id);
        return error.code == ERROR_NO_DAEMON ? EXIT_NO_DAEMON : EXIT_FAILED;
    }
    json_t *removed = link_call_on_job(link, "rm", id, &error);
    if (!removed && error.code != ERROR_NOT_FOUND)
        say("job %" PRId64 " was not removed: %s", id, error.message);
    json_decref(removed);
    return EXIT_DONE;
}

static enum exit_status see_through(struct link *link, int64_t id, const char *pattern)
{
    struct error error;
    enum exit_status status;
    json_t *job = follow_job(link, id, &error);
    if (job && job_has_ended(job)) {
        status = deliver(link, job, pattern);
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
    const char *pattern = invocation->options[OPTION_OUTPUT];
    struct error error;
    json_t *params = job_from_words(invocation, &error);
    if (!params || !check_output(pattern, params, &error)) {
        json_decref(params);
        return complain(&error);
    }
    link->patient = true;
    interrupt_catch();
    json_t *reply = submit(link, params, &error);
    if (!reply)
        return complain(&error);
    int64_t id = field_integer(reply, "id");
    json_decref(reply);
    return see_through(link, id, pattern);
}
