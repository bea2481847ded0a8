#include "daemon/server/key.h"

#include <inttypes.h>

static bool differs(const struct job_record *earlier, struct error *error)
{
    return FAIL(error, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs",
                earlier->id);
}

bool key_describes_inputs(const struct job_record *earlier, struct inputs *inputs,
                          struct error *error)
{
    json_t *params = json_loads(earlier->params, 0, NULL);
    bool is_known = true;
    for (size_t i = 0; i < inputs->count; i++)
        is_known &= !inputs->jobs[i] ||
                    array_from_json(json_array_get(json_object_get(params, "inputs"), i),
                                    &inputs->arrays[i], error);
    json_decref(params);
    return is_known || differs(earlier, error);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* An earlier job whose inputs were not synced cannot stand in for one that must last. */
bool key_fits(const struct job_record *earlier, const struct job_record *record,
              struct error *error)
{
    const struct job_record *a = earlier, *b = record;
    return (same_text(a->kind, b->kind) && same_text(a->params, b->params) &&
            same_text(a->name, b->name) && same_text(a->wanted_device, b->wanted_device) &&
            (!b->checksums || same_text(a->checksums, b->checksums)) &&
            same_text(a->prerequisites, b->prerequisites) && a->priority == b->priority &&
            a->time_limit == b->time_limit && (a->durable >= b->durable || !a->upload)) ||
           differs(earlier, error);
}
