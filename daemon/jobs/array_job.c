#include "daemon/jobs/array_job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"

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

struct need array_job_need(const struct job_kind *kind, const json_t *params)
{
    struct array_plan plan = kind->plan(kind, params);
    bool doubles = is_double(plan.result.dtype);
    struct demand demand = engine_demand(doubles, plan.compute, &plan.request);
    if (demand.too_large)
        return (struct need){{UINT64_MAX, UINT64_MAX}};
    return (struct need){
        {demand.memory, demand.largest_buffer, doubles}, array_bytes(&plan.result), demand.work};
}

struct array array_job_result(const struct job_kind *kind, const json_t *params)
{
    struct array result = kind->plan(kind, params).result;
    result.placement = job_input(params, 0).placement;
    return result;
}

void *array_job_start(const struct job_kind *kind, struct device *device, const json_t *params)
{
    struct array_job *job = NEW(struct array_job);
    struct shape shape = shape_for(&device->info);
    job->plan = kind->plan(kind, params);
    for (size_t i = 0; i < kind->input_count; i++)
        job->inputs[i] = job_input(params, i);
    engine_init(&job->engine, device, &shape, is_double(job->plan.result.dtype), job->plan.compute,
                &job->plan.request);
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
        engine_record(engine, job->plan.compute, &job->plan.request);
    job->is_recorded = true;
    report->progress = engine_progress(engine);
    if (engine_step(engine))
        return;
    device_finish(engine->device);
    report->outcome = STEP_FINISHED;
    report->result = (struct device_bytes){*engine_buffer(engine, engine->result, 0),
                                           array_bytes(&job->plan.result)};
}

void array_job_destroy(void *context)
{
    struct array_job *job = context;
    engine_destroy(&job->engine);
    free(job);
}
