/* shutdown: stops the daemon, and waits until it has gone. */
#include "client/commands/commands.h"

enum exit_status command_shutdown(const struct invocation *, struct link *link)
{
    struct error error;
    bool is_private = link->may_start_daemon;
    link->may_start_daemon = false;
    json_t *reply = link_call(link, "shutdown", json_object(), &error);
    if (!reply && is_private && !link->was_connected) {
        say("your private daemon is not running");
        return EXIT_DONE;
    }
    if (!reply)
        return complain(&error);
    json_decref(reply);
    char nothing;
    link_read(link, &nothing, 1);
    return EXIT_DONE;
}
