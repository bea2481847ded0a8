#include "daemon/server/job_object.h"

#include <stdlib.h>

#include "common/memory.h"
#include "daemon/queue/scheduler.h"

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

static bool array_from(const char *kind_name, const json_t *params, struct array *array)
{
    const struct job_kind *kind = job_kind_named(kind_name);
    if (kind->result)
        *array = kind->result(kind, params);
    return kind->result;
}

bool result_array(const struct job_record *record, struct array *array)
{
    json_t *params = json_loads(record->params, 0, nullptr);
    bool is_array = array_from(record->kind, params, array);
    json_decref(params);
    return is_array;
}

/* A field is the owner's unless it says otherwise. Others get null. */
static json_t *object_for(const struct request *request, const struct job_record *record,
                          double eta_seconds)
{
    bool done = record->state == JOB_DONE;
    json_t *params = json_loads(record->params, 0, nullptr);
    struct array array;
    const struct {
        const char *key;
        json_t *value;
        bool is_public;
    } fields[] = {
        {"id", json_integer(record->id), .is_public = true},
        {"kind", json_string(record->kind), .is_public = true},
        {"params", params},
        {"name", text_or_null(record->name)},
        {"user", json_string(record->user), .is_public = true},
        {"priority", json_integer(record->priority)},
        {"after",
         record->prerequisites ? json_loads(record->prerequisites, 0, nullptr) : json_array()},
        {"device", text_or_null(record->device ? record->device : record->wanted_device),
         .is_public = record->device},
        {"state", json_string(job_state_names[record->state]), .is_public = true},
        {"reason", text_or_null(record->reason)},
        {"progress", json_real(record->progress), .is_public = true},
        {"eta_seconds", real_or_null(eta_seconds), .is_public = true},
        {"checkpoint_step", integer_or_null(record->checkpoint_step)},
        {"resumed_from_step", integer_or_null(record->resumed_from)},
        {"compute_seconds", json_real(record->compute_seconds)},
        {"time_limit", real_or_null(record->time_limit)},
        {"verified", json_boolean(done && record->verified)},
        {"durable", json_boolean(record->durable)},
        {"damaged", json_boolean(record->state == JOB_FAILED && record->damaged)},
        {"array", array_from(record->kind, params, &array) ? array_to_json(&array) : json_null()},
        {"result_size", done ? json_integer(record->result_size) : json_null()},
        {"submitted_at", json_real(record->submitted_at), .is_public = true},
        {"started_at", real_or_null(record->started_at), .is_public = true},
        {"finished_at", real_or_null(has_ended(record->state) ? record->finished_at : 0),
         .is_public = true},
    };
    bool sees_all = account_controls(request->caller->account, record->uid);
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        json_object_set_nocheck(object, fields[i].key,
                                sees_all || fields[i].is_public ? fields[i].value : json_null());
        json_decref(fields[i].value);
    }
    return object;
}

json_t *record_object(const struct request *request, const struct job_record *record)
{
    return object_for(request, record, 0);
}

static double eta_of(const struct queue *queue, const struct job *job)
{
    if (job->record.state != JOB_RUNNING)
        return 0;
    return queue_station(queue, job->record.device)->berths[job->lane].notes.eta_seconds;
}

json_t *job_object(const struct request *request, const struct job *job)
{
    struct job_record shown = job->record;
    char *waiting = shown.state == JOB_QUEUED ? wait_reason(request->queue, job) : nullptr;
    char unsaved[] = "its new state cannot be written to the disk yet";
    if (waiting)
        shown.reason = waiting;
    else if (shown.state != job->shown_state)
        shown.reason = job->saving == SAVE_FAILED ? unsaved : nullptr;
    shown.state = job->shown_state;

    json_t *object = object_for(request, &shown, eta_of(request->queue, job));
    free(waiting);
    return object;
}
