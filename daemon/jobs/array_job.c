#include "daemon/jobs/array_job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"

struct array job_input(const json_t *params, size_t index)
{
    struct array array;
    struct error none; /* it has been checked */
    array_from_json(json_array_get(json_object_get(params, "inputs"), index), &array, &none);
    return array;
}

bool take_axes(json_t *request, int rank, int axes[MAX_RANK], int *count, struct error *error)
{
    int64_t given[MAX_RANK];
    size_t given_count = 0;
    bool is_taken[MAX_RANK] = {false};
    if (!take_integers(request, "axes", given, MAX_RANK, &given_count, error))
        return false;
    for (*count = 0; *count < (int)given_count; ++*count) {
        int64_t axis = given[*count];
        if (axis < -rank || axis >= rank)
            return FAIL(error, ERROR_PARAMS,
                        "there is no axis %" PRId64 ": the input has %d, which count from 0", axis,
                        rank);
        axes[*count] = (int)(axis + rank) % rank;
        if (is_taken[axes[*count]])
            return FAIL(error, ERROR_PARAMS, "axis %d is given twice", axes[*count]);
        is_taken[axes[*count]] = true;
    }
    return true;
}

json_t *axes_to_json(const int *axes, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(axes[i]));
    return list;
}

struct room array_job_need(computation *compute, const void *request, struct array result)
{
    bool doubles = is_double(result.dtype);
    struct demand demand = engine_demand(doubles, compute, request);
    return demand.too_large ? (struct room){UINT64_MAX, UINT64_MAX}
                            : (struct room){demand.memory, demand.largest_buffer, doubles};
}

struct array_job *array_job_start(struct device *device, const json_t *params, computation *compute,
                                  const void *request, size_t request_size, struct array result)
{
    struct array_job *job = allocate(1, sizeof *job + request_size);
    struct shape shape = shape_for(&device->info);
    job->compute = compute;
    job->result = result;
    memcpy(job->request, request, request_size);
    for (size_t i = 0; i < json_array_size(json_object_get(params, "inputs")); i++)
        job->inputs[i] = job_input(params, i);
    engine_init(&job->engine, device, &shape, is_double(result.dtype), compute, request);
    return job;
}

void array_job_warm_up(struct device *device)
{
    struct shape shape = shape_for(&device->info);
    engine_warm_up(device, &shape);
}

struct device_bytes array_job_input(void *context, size_t index)
{
    struct array_job *job = context;
    return (struct device_bytes){*engine_buffer(&job->engine, SLOT_INPUT + (unsigned)index, 0),
                                 array_bytes(&job->inputs[index])};
}

void array_job_step(void *context, struct step_report *report)
{
    struct array_job *job = context;
    struct engine *engine = &job->engine;
    if (!job->is_recorded)
        engine_record(engine, job->compute, job->request);
    job->is_recorded = true;
    report->progress = engine_progress(engine);
    if (engine_step(engine))
        return;
    device_finish(engine->device);
    report->outcome = STEP_FINISHED;
    report->result =
        (struct device_bytes){*engine_buffer(engine, engine->result, 0), array_bytes(&job->result)};
}

void array_job_destroy(void *context)
{
    struct array_job *job = context;
    engine_destroy(&job->engine);
    free(job);
}
