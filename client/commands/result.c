/* result: writes the results of finished jobs, which stay with the daemon. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/commands/commands.h"
#include "client/fetch.h"
#include "client/interrupt.h"
#include "client/job_text.h"
#include "client/output.h"

/* No result may overwrite another. */
static bool claim_path(json_t *claimed, const char *pattern, const json_t *job, struct error *error)
{
    if (!pattern || strcmp(pattern, "-") == 0)
        return true;
    char *path = output_path(pattern, job);
    bool is_free =
        !json_object_get(claimed, path) ||
        FAIL(error, ERROR_PARAMS, "two results would go to %s; put {id} in the name", path);
    json_object_set_new_nocheck(claimed, path, json_true());
    free(path);
    return is_free;
}

static json_t *look_up(const struct invocation *invocation, struct link *link, struct error *error)
{
    json_t *jobs = json_array(), *claimed = json_object();
    for (size_t i = 0; jobs && i < invocation->word_count; i++) {
        json_t *job = link_call_on_job(link, "status", invocation->ids[i], error);
        json_array_append_new(jobs, job);
        if (!job || !claim_path(claimed, invocation->options[OPTION_OUTPUT], job, error)) {
            json_decref(jobs);
            jobs = nullptr;
        }
    }
    json_decref(claimed);
    return jobs;
}

/* The daemon shows another user's job without its parameters. */
static bool is_ours(const json_t *job, struct error *error)
{
    return json_is_object(json_object_get(job, "params")) ||
           FAIL(error, ERROR_REFUSED, "job %" PRId64 " belongs to %s", field_integer(job, "id"),
                field_text(job, "user"));
}

static bool takes_options(const json_t *job, const struct invocation *invocation,
                          struct error *error)
{
    bool is_colored =
        field_is(job, "kind", "render") && !field_is(json_object_get(job, "params"), "mode", "mip");
    return !is_colored || invocation_allow(invocation, "a picture that is already rendered",
                                           ~SHADING_OPTIONS, error);
}

enum exit_status command_result(const struct invocation *invocation, struct link *link)
{
    struct error error;
    enum exit_status status = EXIT_DONE;
    struct destination destination;
    json_t *jobs = destination_init(&destination, invocation, &error)
                       ? look_up(invocation, link, &error)
                       : nullptr;
    if (!jobs)
        return complain(&error);
    interrupt_catch();
    for (size_t i = 0; i < json_array_size(jobs) && !interrupt_signal(); i++) {
        const json_t *job = json_array_get(jobs, i);
        if (!is_ours(job, &error) || !job_succeeded(job, &error) ||
            !takes_options(job, invocation, &error) ||
            !fetch_result(link, job, &destination, &error))
            status = worse(status, complain(&error));
    }
    json_decref(jobs);
    return status;
}
