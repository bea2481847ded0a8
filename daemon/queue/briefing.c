#include "daemon/queue/briefing.h"

#include <stdlib.h>

#include "common/memory.h"
#include "daemon/jobs/kind.h"

struct briefing {
    struct store_task task;
    json_t *order;
    struct blob *attachment; /* the job's own inputs, and then other jobs' results */
    bool lacks_own_inputs;
    int64_t small_sources[MAX_INPUTS];
    briefing_done *done;
    void *context;
};

static void attach_at(json_t *input, size_t offset)
{
    json_object_set_new(input, "offset", json_integer((json_int_t)offset));
}

/* A job that gives an input is a prerequisite, and so in memory. */
static json_t *locate_inputs(struct briefing *briefing, const struct job *job, const json_t *params)
{
    const struct job_record *record = &job->record;
    const json_t *inputs = json_object_get(params, "inputs");
    json_t *places = json_array(), *checksums = json_loads(record->checksums, 0, nullptr);
    size_t own_bytes = 0;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        int64_t id = field_integer(json_array_get(inputs, i), "job");
        const struct job_record *source = id ? &ledger_find(job->ledger, id)->record : nullptr;
        json_int_t checksum = source ? source->result_checksum : item_integer(checksums, i);
        json_t *place = json_pack("{sI sI sI si}", "checksum", checksum, "job", (json_int_t)id,
                                  "upload", (json_int_t)record->upload, "index", (int)i);
        if (source && source->has_small_result) {
            briefing->small_sources[i] = id;
        } else if (!source && !record->upload) {
            struct array array = job_input(params, i);
            attach_at(place, own_bytes);
            own_bytes += array_bytes(&array);
        }
        json_array_append_new(places, place);
    }
    briefing->lacks_own_inputs = own_bytes > 0 && !briefing->attachment;
    json_decref(checksums);
    return places;
}

static void read_inputs(struct store_task *task, struct database *database)
{
    struct briefing *briefing = CONTAINER_OF(task, struct briefing, task);
    const json_t *places = json_object_get(briefing->order, "inputs");
    if (briefing->lacks_own_inputs)
        records_read_small(database, SMALL_INPUTS, field_integer(briefing->order, "job"),
                           &briefing->attachment);
    for (size_t i = 0; i < MAX_INPUTS; i++) {
        if (!briefing->small_sources[i])
            continue;
        attach_at(json_array_get(places, i), blob_size(briefing->attachment));
        records_read_small(database, SMALL_RESULTS, briefing->small_sources[i],
                           &briefing->attachment);
    }
}

static void hand_over(struct store_task *task, const struct error *error)
{
    struct briefing *briefing = CONTAINER_OF(task, struct briefing, task);
    briefing->done(briefing->context, briefing->order, briefing->attachment, error);
    json_decref(briefing->order);
    free(briefing->attachment);
    free(briefing);
}

void briefing_draw_up(struct job *job, briefing_done *done, void *context)
{
    const struct job_record *record = &job->record;
    struct briefing *briefing = NEW(struct briefing);
    *briefing = (struct briefing){{read_inputs, hand_over},
                                  .attachment = job_take_inputs(job),
                                  .done = done,
                                  .context = context};
    json_t *params = json_loads(record->params, 0, nullptr);
    /* Nothing that the device may still hold is a secret from an administrator. */
    briefing->order =
        json_pack("{ss sI ss so so sI sb sb}", "type", "start", "job", (json_int_t)record->id,
                  "kind", record->kind, "params", params, "inputs",
                  locate_inputs(briefing, job, params), "memory", (json_int_t)job->fit.memory,
                  "durable", (int)record->durable, "clear", !job->owner->is_administrator);
    bool must_read = briefing->lacks_own_inputs;
    for (size_t i = 0; i < MAX_INPUTS; i++)
        must_read |= briefing->small_sources[i] != 0;
    if (must_read)
        store_read(job->ledger->store, &briefing->task);
    else
        hand_over(&briefing->task, nullptr);
}
