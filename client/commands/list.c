/* list: shows the jobs as a table. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client/commands/commands.h"
#include "client/job_text.h"

static json_t *row_for(const json_t *job)
{
    const char *device = field_text(job, "device"), *name = field_text(job, "name");
    char *summary = job_summary(job);
    json_t *row = json_pack("[o s s o s s s]", json_sprintf("%" PRId64, field_integer(job, "id")),
                            field_text(job, "user"), field_text(job, "state"),
                            json_sprintf("%3.0f%%", floor(100 * field_number(job, "progress"))),
                            device ? device : "-", summary, name ? name : "");
    free(summary);
    return row;
}

static void show(const json_t *jobs)
{
    json_t *rows = json_pack("[[sssssss]]", "ID", "USER", "STATE", "DONE", "DEVICE", "JOB", "NAME");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        json_array_append_new(rows, row_for(json_array_get(jobs, i)));
    print_table(rows);
}

enum exit_status command_list(const struct invocation *invocation, struct link *link)
{
    struct error error;
    const char *user = invocation->options[OPTION_USER];
    json_t *params = json_pack(user ? "{sb ss}" : "{sb}", "all",
                               invocation->options[OPTION_ALL] != nullptr, "user", user);
    return report(invocation, link_call(link, "list", params, &error), show, &error);
}
