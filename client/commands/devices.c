/* devices: shows the devices, after disabling or enabling one if asked. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/commands/commands.h"
#include "common/text.h"
#include "common/units.h"

static json_t *load_of(const json_t *device)
{
    const json_t *jobs = json_object_get(device, "jobs");
    size_t count = json_array_size(jobs);
    char *text = text_copy(count == 0 ? "idle" : count == 1 ? "job " : "jobs ");
    for (size_t i = 0; i < count; i++)
        text_append(&text, "%" PRId64 "%s", item_integer(jobs, i), i + 1 < count ? " and " : ", ");
    if (count > 0)
        text_append(&text, "%s", format_size((uint64_t)field_integer(device, "memory_used")).text);
    json_t *load = json_string(text);
    free(text);
    return load;
}

static json_t *row_for(const json_t *device)
{
    const char *health = field_text(device, "health"), *reason = field_text(device, "reason");
    return json_pack("[s s s o o]", field_text(device, "id"), field_text(device, "name"),
                     format_size((uint64_t)field_integer(device, "memory")).text, load_of(device),
                     reason ? json_sprintf("%s: %s", health, reason) : json_string(health));
}

static void show(const json_t *devices)
{
    json_t *rows = json_pack("[[sssss]]", "ID", "NAME", "MEMORY", "LOAD", "HEALTH");
    for (size_t i = 0; i < json_array_size(devices); i++)
        json_array_append_new(rows, row_for(json_array_get(devices, i)));
    print_table(rows);
}

enum exit_status command_devices(const struct invocation *invocation, struct link *link)
{
    const char *const *words = invocation->words;
    struct error error;
    if (invocation->word_count > 0 &&
        (invocation->word_count != 2 ||
         (strcmp(words[0], "enable") != 0 && strcmp(words[0], "disable") != 0))) {
        say("usage: gpuctl devices [disable|enable ID]");
        return EXIT_USAGE;
    }
    json_t *params = invocation->word_count ? json_pack("{ss}", words[0], words[1]) : json_object();
    return report(invocation, link_call(link, "devices", params, &error), show, &error);
}
