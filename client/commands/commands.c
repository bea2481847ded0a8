#include "client/commands/commands.h"

enum exit_status report(const struct invocation *invocation, json_t *result,
                        void (*show)(const json_t *result), const struct error *error)
{
    if (!result)
        return complain(error);
    if (invocation->options[OPTION_JSON])
        print_json(result);
    else
        show(result);
    json_decref(result);
    return EXIT_DONE;
}
