/* cancel, pause, resume, retry and rm: call the method of that name for each job. */
#include <inttypes.h>

#include "client/commands/commands.h"
#include "client/job_text.h"

/* A running job may end by itself before it can be stopped. */
static bool took_effect(const char *command, const json_t *job, struct error *error)
{
    bool pausing = strcmp(command, "pause") == 0, cancelling = strcmp(command, "cancel") == 0;
    int64_t id = field_integer(job, "id");
    if (!(pausing || cancelling) || field_is(job, "state", pausing ? "paused" : "cancelled"))
        return true;
    if (job_has_ended(job))
        return FAIL(error, ERROR_REFUSED, "job %" PRId64 " is already %s", id,
                    field_text(job, "state"));
    return FAIL(error, ERROR_REFUSED, "job %" PRId64 " goes on; 'gpuctl log %" PRId64 "' says why",
                id, id);
}

enum exit_status command_change(const struct invocation *invocation, struct link *link)
{
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < invocation->word_count; i++) {
        struct error error;
        json_t *job = link_call_on_job(link, invocation->command, invocation->ids[i], &error);
        if (!job && error.code == ERROR_NO_DAEMON)
            return complain(&error);
        if (!job || !took_effect(invocation->command, job, &error))
            status = worse(status, complain(&error));
        json_decref(job);
    }
    return status;
}
