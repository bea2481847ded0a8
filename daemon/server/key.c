#include "daemon/server/key.h"

#include <inttypes.h>

#include "common/text.h"

static bool differs(const struct job_record *earlier, struct error *error)
{
    return FAIL(error, ERROR_REFUSED, "that key belongs to job %" PRId64 ", which differs",
                earlier->id);
}

bool key_describes_inputs(const struct job_record *earlier, struct inputs *inputs,
                          struct error *error)
{
    json_t *params = json_loads(earlier->params, 0, nullptr);
    bool is_known = true;
    for (size_t i = 0; i < inputs->count; i++)
        is_known &= !inputs->jobs[i] ||
                    array_from_json(json_array_get(json_object_get(params, "inputs"), i),
                                    &inputs->arrays[i], error);
    json_decref(params);
    return is_known || differs(earlier, error);
}

/* An earlier job whose inputs were not synced cannot stand in for one that must last. */
bool key_fits(const struct job_record *earlier, const struct job_record *record,
              struct error *error)
{
    const struct job_record *a = earlier, *b = record;
    return (text_equals(a->kind, b->kind) && text_equals(a->params, b->params) &&
            text_equals(a->name, b->name) && text_equals(a->wanted_device, b->wanted_device) &&
            (!b->checksums || text_equals(a->checksums, b->checksums)) &&
            text_equals(a->prerequisites, b->prerequisites) && a->priority == b->priority &&
            a->time_limit == b->time_limit && (a->durable >= b->durable || !a->upload)) ||
           differs(earlier, error);
}
