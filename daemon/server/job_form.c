#include "daemon/server/job_form.h"

#include <stdlib.h>

#include "common/clock.h"
#include "daemon/base/params.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/server/admission.h"

constexpr int BYTES_OF_RECORDS = 1024; /* a job's row and log, roughly */

static bool read_options(json_t *params, struct job_record *record, struct error *error)
{
    bool durable = true, has_limit = json_is_number(json_object_get(params, "time_limit")) ||
                                     json_is_string(json_object_get(params, "time_limit"));
    if (!require(params, "kind", error) || !take_text(params, "kind", &record->kind, error) ||
        !take_text(params, "name", &record->name, error) ||
        !take_text(params, "key", &record->key, error) ||
        !take_text(params, "device", &record->wanted_device, error) ||
        !take_integer(params, "priority", &record->priority, error) ||
        !take_seconds(params, "time_limit", &record->time_limit, error) ||
        !take_flag(params, "durable", &durable, error))
        return false;
    record->durable = durable;
    return !has_limit || record->time_limit > 0 ||
           FAIL(error, ERROR_PARAMS, "time_limit must be more than 0");
}

static bool is_repeated(const int64_t *ids, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (ids[i] == ids[index])
            return true;
    return false;
}

static bool read_prerequisites(struct job_form *form, json_t *params, struct error *error)
{
    int64_t ids[MAX_PREREQUISITES + MAX_INPUTS];
    size_t count = 0;
    const json_t *list = json_object_get(params, "after");
    if (json_is_array(list) && json_array_size(list) == 0)
        json_object_del(params, "after");
    if (!take_integers(params, "after", ids, MAX_PREREQUISITES, &count, error))
        return false;
    for (size_t i = 0; i < form->inputs.count; i++)
        if (form->inputs.jobs[i])
            ids[count++] = form->inputs.jobs[i];
    for (size_t i = 0; i < count; i++)
        if (!is_repeated(ids, i))
            json_array_append_new(form->prerequisites, json_integer(ids[i]));
    if (count > 0)
        form->record.prerequisites = json_dumps(form->prerequisites, JSON_COMPACT);
    return true;
}

/* The size comes first, so that the bytes are skipped whatever else is wrong. */
bool form_read(struct job_form *form, json_t *params, struct error *error)
{
    struct job_record *record = &form->record;
    int64_t size = 0;
    *form = (struct job_form){
        {.state = JOB_QUEUED, .submitted_at = clock_date()},
        .prerequisites = json_array(),
    };
    if (!take_integer(params, "size", &size, error))
        return false;
    if (size < 0)
        return FAIL(error, ERROR_PARAMS, "size must be at least 0");
    form->size = (uint64_t)size;
    if (!read_options(params, record, error))
        return false;
    form->kind = job_kind_named(record->kind);
    if (!form->kind)
        return FAIL(error, ERROR_PARAMS, "there is no kind of job '%s'", record->kind);
    bool keep_time = form->kind->keeps_time;
    if (!take_flag(params, "keep_time", &keep_time, error))
        return false;
    record->keep_time = keep_time;
    return take_inputs_of(form->kind, params, form->size, &form->inputs, error) &&
           read_prerequisites(form, params, error);
}

static bool check_fit(struct job_form *form, const struct queue *queue, const json_t *params,
                      struct error *error)
{
    const char *wanted = form->record.wanted_device;
    struct need need = form->kind->need(form->kind, params);
    form->fit = roster_fit(queue->ledger.roster, need, wanted);
    if (!form->fit.devices) {
        explain_refusal(queue, form->kind, params, wanted, error);
        return false;
    }
    form->record.disk_bytes =
        (int64_t)(BYTES_OF_RECORDS + inputs_own_bytes(&form->inputs) + need.result_bytes);
    return true;
}

bool form_check(struct job_form *form, json_t *params, const struct queue *queue,
                struct error *error)
{
    const struct job_kind *kind = form->kind;
    struct inputs *inputs = &form->inputs;
    json_t *checked = kind->check(kind, params, inputs->arrays, error);
    if (checked && inputs->count > 0)
        json_object_set_new(checked, "inputs", inputs_to_json(inputs));
    bool accepted = checked && nothing_left(params, error) &&
                    (!queue || check_fit(form, queue, checked, error));
    if (accepted)
        form->record.params = json_dumps(checked, JSON_COMPACT);
    json_decref(checked);
    return accepted;
}

void form_clear(struct job_form *form)
{
    job_record_clear(&form->record);
    inputs_clear(&form->inputs);
    json_decref(form->prerequisites);
    free(form->small_inputs);
}
