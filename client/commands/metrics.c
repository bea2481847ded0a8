/* metrics: prints the daemon's figures for Prometheus. */
#include "client/commands/commands.h"

static void show(const json_t *metrics)
{
    fputs(field_text(metrics, "text"), stdout);
}

enum exit_status command_metrics(const struct invocation *invocation, struct link *link)
{
    struct error error;
    return report(invocation, link_call(link, "metrics", json_object(), &error), show, &error);
}
