/* log: shows a job's events. */
#include "client/commands/commands.h"
#include "common/units.h"

static void show(const json_t *events)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        print_line("%s  %s", format_date(field_number(event, "time")).text,
                   field_text(event, "message"));
    }
}

enum exit_status command_log(const struct invocation *invocation, struct link *link)
{
    struct error error;
    return report(invocation, link_call_on_job(link, "log", invocation->ids[0], &error), show,
                  &error);
}
