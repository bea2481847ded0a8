/* submit: queues a job and prints its id, which the daemon gives only once the job is durable. */
#include <inttypes.h>

#include "client/commands/commands.h"
#include "client/job_order.h"

static void show(const json_t *reply)
{
    print_line("%" PRId64, field_integer(reply, "id"));
}

enum exit_status command_submit(const struct invocation *invocation, struct link *link)
{
    struct error error;
    struct job_order order;
    if ((invocation->word_count > 0) == (invocation->options[OPTION_FROM] != nullptr)) {
        say("usage: gpuctl submit JOB, or gpuctl submit --from FILE");
        return EXIT_USAGE;
    }
    if (invocation->options[OPTION_FROM])
        return command_submit_from(invocation, link);
    json_t *reply =
        order_from_words(&order, invocation, &error) && order_read_inputs(&order, &error)
            ? order_submit(&order, link, &error)
            : nullptr;
    order_clear(&order);
    enum exit_status status = report(invocation, reply, show, &error);
    if (status == EXIT_NO_DAEMON && link->was_connected)
        say("the job may have been queued all the same; see 'gpuctl list --all'");
    return status;
}
