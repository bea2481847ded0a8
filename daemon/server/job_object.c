#include "daemon/server/job_object.h"

#include <stdlib.h>

static json_t *text_or_null(const char *text)
{
    return text ? json_string(text) : json_null();
}

static json_t *integer_or_null(int64_t value)
{
    return value ? json_integer(value) : json_null();
}

static json_t *real_or_null(double value)
{
    return value > 0 ? json_real(value) : json_null();
}

bool result_array(const struct job_record *record, struct array *array)
{
    const struct job_kind *kind = job_kind_named(record->kind);
    if (!kind->result)
        return false;
    json_t *params = json_loads(record->params, 0, NULL);
    *array = kind->result(kind, params);
    json_decref(params);
    return true;
}

static json_t *object_for(const struct job_record *record, double eta_seconds)
{
    bool done = record->state == JOB_DONE;
    struct array array;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"id", json_integer(record->id)},
        {"kind", json_string(record->kind)},
        {"params", json_loads(record->params, 0, NULL)},
        {"name", text_or_null(record->name)},
        {"user", json_string(record->user)},
        {"priority", json_integer(record->priority)},
        {"after", json_loads(record->prerequisites ? record->prerequisites : "[]", 0, NULL)},
        {"device", text_or_null(record->device ? record->device : record->wanted_device)},
        {"state", json_string(job_state_names[record->state])},
        {"reason", text_or_null(record->reason)},
        {"progress", json_real(record->progress)},
        {"eta_seconds", real_or_null(eta_seconds)},
        {"checkpoint_step", integer_or_null(record->checkpoint_step)},
        {"resumed_from_step", integer_or_null(record->resumed_from)},
        {"compute_seconds", json_real(record->compute_seconds)},
        {"time_limit", real_or_null(record->time_limit)},
        {"verified", json_boolean(done && record->verified)},
        {"durable", json_boolean(record->durable)},
        {"damaged", json_boolean(record->state == JOB_FAILED && record->damaged)},
        {"array", result_array(record, &array) ? array_to_json(&array) : json_null()},
        {"result_size", done ? json_integer(record->result_size) : json_null()},
        {"submitted_at", json_real(record->submitted_at)},
        {"started_at", real_or_null(record->started_at)},
        {"finished_at", real_or_null(has_ended(record->state) ? record->finished_at : 0)},
        {NULL, NULL},
    };
    json_t *object = json_object();
    for (size_t i = 0; fields[i].key; i++)
        json_object_set_new_nocheck(object, fields[i].key, fields[i].value);
    return object;
}

json_t *record_object(const struct job_record *record)
{
    return object_for(record, 0);
}

json_t *job_object(const struct queue *queue, const struct job *job)
{
    struct job_record shown = job->record;
    char *waiting = shown.state == JOB_QUEUED ? queue_wait_reason(queue, job) : NULL;
    char unsaved[] = "its new state cannot be written to the disk yet";
    if (waiting)
        shown.reason = waiting;
    else if (shown.state != job->shown_state)
        shown.reason = job->saving == SAVE_FAILED ? unsaved : NULL;
    shown.state = job->shown_state;

    json_t *object = object_for(&shown, job->record.state == JOB_RUNNING ? job->eta_seconds : 0);
    free(waiting);
    return object;
}
