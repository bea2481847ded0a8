/* rm: removes the jobs that are named, or those that match the filters. */
#include "client/commands/commands.h"
#include "common/units.h"

static void tell_outcome(const json_t *outcome)
{
    uint64_t removed = (uint64_t)field_integer(outcome, "removed");
    uint64_t needed = (uint64_t)field_integer(outcome, "needed");
    say("removed %s %s, %s", format_count(removed).text, removed == 1 ? "job" : "jobs",
        format_size((uint64_t)field_integer(outcome, "disk_bytes")).text);
    if (needed > 0)
        say("kept %s that unfinished jobs need", format_count(needed).text);
}

enum exit_status command_rm(const struct invocation *invocation, struct link *link)
{
    const char *const *options = invocation->options;
    bool all = options[OPTION_ALL], done = options[OPTION_DONE], failed = options[OPTION_FAILED];
    bool cancelled = options[OPTION_CANCELLED];
    const char *age = options[OPTION_OLDER_THAN], *user = options[OPTION_USER];
    bool has_filter = all || done || failed || cancelled || age;
    struct error error;
    double seconds;
    if (invocation->word_count > 0 && !has_filter && !user && !options[OPTION_JSON])
        return command_change(invocation, link);
    if (invocation->word_count > 0 || !has_filter) {
        say("usage: gpuctl rm ID..., or gpuctl rm with --done, --failed, --cancelled, --all or "
            "--older-than");
        return EXIT_USAGE;
    }
    if (age && !parse_duration(age, "--older-than", &seconds, &error))
        return complain(&error);
    json_t *filters =
        json_pack("{sb sb sb sb ss? so}", "all", all, "done", done, "failed", failed, "cancelled",
                  cancelled, "older_than", age, "user", user ? json_string(user) : json_null());
    return report(invocation, link_call(link, "rm", filters, &error), tell_outcome, &error);
}
