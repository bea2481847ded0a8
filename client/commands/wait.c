/* wait: blocks until the jobs have ended. Ctrl-C leaves them running. */
#include <math.h>

#include "client/commands/commands.h"
#include "client/follow.h"
#include "client/interrupt.h"
#include "client/job_text.h"
#include "common/clock.h"
#include "common/units.h"

/* A mistyped id should not come to light only after hours of waiting for the ones before it. */
static bool all_exist(const struct invocation *invocation, struct link *link, struct error *error)
{
    for (size_t i = 1; i < invocation->word_count; i++) {
        json_t *job = link_call_on_job(link, "status", invocation->ids[i], error);
        if (!job)
            return false;
        json_decref(job);
    }
    return true;
}

enum exit_status command_wait(const struct invocation *invocation, struct link *link)
{
    const char *timeout = invocation->options[OPTION_TIMEOUT];
    struct error error;
    double seconds = INFINITY;
    if (timeout && !parse_duration(timeout, "--timeout", &seconds, &error))
        return complain(&error);
    link->patient = true;
    link->deadline = clock_seconds() + seconds;
    if (!all_exist(invocation, link, &error))
        return complain(&error);

    enum exit_status status = EXIT_DONE;
    json_t *jobs = json_array();
    interrupt_catch();
    for (size_t i = 0; i < invocation->word_count && !interrupt_signal(); i++) {
        json_t *job = follow_job(link, invocation->ids[i], nullptr, &error);
        if (!job || !job_succeeded(job, &error))
            status = worse(status, complain(&error));
        if (!job && error.code == ERROR_NO_DAEMON)
            break;
        json_array_append_new(jobs, job);
    }
    if (invocation->options[OPTION_JSON])
        print_json(jobs);
    json_decref(jobs);
    return status;
}
