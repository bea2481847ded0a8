#include "client/slurm/cluster.h"

#include <stdlib.h>
#include <unistd.h>

#include "client/console.h"
#include "client/tool.h"
#include "common/memory.h"
#include "common/text.h"

#define SOURCE "it comes with Slurm"

bool cluster_submit(const json_t *options, const char *script, int64_t *id, struct error *error)
{
    struct tool_output output;
    const char **arguments = allocate(json_array_size(options) + 3, sizeof *arguments);
    arguments[0] = "sbatch";
    arguments[1] = "--parsable";
    for (size_t i = 0; i < json_array_size(options); i++)
        arguments[2 + i] = json_string_value(json_array_get(options, i));
    unsetenv("SBATCH_ARRAY_INX"); /* an array comes from a list alone */
    unsetenv("SBATCH_WAIT");
    bool is_taken = run_tool(arguments, SOURCE, script, &output, error);
    *id = 0;
    /* A site's own sbatch may print more than the id. */
    for (char *rest = output.text, *line; (line = strtok_r(rest, "\n", &rest));)
        if (strspn(line, DIGITS) == strcspn(line, ";"))
            *id = strtoll(line, nullptr, 10);
    for (char *rest = output.complaints, *line; is_taken && (line = strtok_r(rest, "\n", &rest));)
        say("%s", line);
    tool_output_clear(&output);
    free(arguments);
    return is_taken;
}

/* People set these to see only some of their jobs, and a hidden job would count as ended. */
static void drop_filters(void)
{
    for (char **entry = environ; *entry;) {
        char *name = text_format("%.*s", (int)strcspn(*entry, "="), *entry);
        if (strncmp(name, "SQUEUE_", strlen("SQUEUE_")) != 0 || !getenv(name) ||
            unsetenv(name) != 0)
            entry++;
        free(name);
    }
}

json_t *cluster_queue(struct error *error)
{
    static const char *const arguments[] = {
        "squeue", "--me", "--all", "--array", "--noheader", "--format=%i %T %r", nullptr};
    struct tool_output output;
    drop_filters();
    json_t *jobs = run_tool(arguments, SOURCE, "", &output, error) ? json_object() : nullptr;
    for (char *rest = output.text, *line; jobs && (line = strtok_r(rest, "\n", &rest));) {
        const char *id = strsep(&line, " "), *state = strsep(&line, " ");
        json_object_set_new(jobs, id,
                            json_pack("{ss? so?}", "state", state, "reason", json_string(line)));
    }
    tool_output_clear(&output);
    return jobs;
}

/* The last task of an array has the array's id for its own, which would name them all. */
char *cluster_own_id(void)
{
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
    return array && task ? text_format("%s_%s", array, task) : text_copy(getenv("SLURM_JOB_ID"));
}

bool cluster_requeue_self(struct error *error)
{
    char *id = cluster_own_id();
    if (!id)
        return FAIL(error, ERROR_FAILED, "cannot requeue, since this is no Slurm job");
    struct tool_output output;
    bool is_requeued =
        run_tool((const char *[]){"scontrol", "requeue", id, nullptr}, SOURCE, "", &output, error);
    tool_output_clear(&output);
    free(id);
    return is_requeued;
}
