/* stats: shows the times that the daemon has kept, or plots those of pi. */
#include "client/commands/commands.h"
#include "client/times.h"

enum exit_status command_stats(const struct invocation *invocation, struct link *link)
{
    const char *path = invocation->options[OPTION_OUTPUT];
    struct error error;
    json_t *times = link_call(link, "stats", json_object(), &error);
    if (!times || !path)
        return report(invocation, times, print_times, &error);
    bool drawn = plot_times(times, path, &error);
    json_decref(times);
    return drawn ? EXIT_DONE : complain(&error);
}
