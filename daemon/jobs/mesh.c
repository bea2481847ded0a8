/* The `mesh` job: {"inputs": [ARRAY], "level": 0.5, "max_triangles": N}. It gives a PLY file. */
#include "daemon/compute/volumes/mesh.h"

#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/jobs/volume_job.h"

struct mesh_job {
    struct volume_job base;
    struct mesh mesh;
};

static json_t *check(const struct job_kind *, json_t *request, const struct array *inputs,
                     struct error *error)
{
    json_t *params = json_copy(request);
    struct array array;
    enum inside inside;
    double level;
    uint32_t most = 0;
    if (!take_volume(request, inputs, &array, &inside, error) ||
        !require(request, "level", error) || !take_real(request, "level", &level, error) ||
        !check_value(level, "level", error) ||
        !take_up_to(request, "max_triangles", MAX_TRIANGLES, &most, error)) {
        json_decref(params);
        return nullptr;
    }
    struct volume volume;
    volume_init(&volume, &array);
    json_object_set_new(params, "level", json_real(level));
    json_object_set_new(params, "max_triangles",
                        json_integer(most ? most : (int64_t)mesh_usual_triangles(&volume)));
    return params;
}

static void read_job(const json_t *params, struct volume *volume, struct mesh_request *request)
{
    job_volume(params, volume, &request->inside);
    request->level = field_number(params, "level");
    request->most_triangles = (uint64_t)field_integer(params, "max_triangles");
}

static struct need need(const struct job_kind *, const json_t *params)
{
    struct volume volume;
    struct mesh_request request;
    read_job(params, &volume, &request);
    return volume_job_need(&volume, mesh_memory(&volume), mesh_most_bytes(&request), 0);
}

static void *start(const struct job_kind *, struct device *device, const json_t *params)
{
    struct mesh_job *job = NEW(struct mesh_job);
    read_job(params, &job->base.volume, &job->mesh.request);
    volume_job_load(&job->base, device);
    return job;
}

static void step(void *context, struct step_report *report)
{
    struct mesh_job *job = context;
    struct volume_job *base = &job->base;
    if (base->is_prepared) {
        mesh_write(&job->mesh, &base->volume);
        volume_job_finish(base, (struct device_bytes){job->mesh.file, job->mesh.file_bytes},
                          report);
    } else if (volume_survey(&base->volume, &base->failure) &&
               mesh_count(&job->mesh, &base->volume, &base->failure)) {
        base->is_prepared = true;
        report->progress = 0.5;
    } else {
        volume_job_fail(base, report);
    }
}

static void destroy(void *context)
{
    struct mesh_job *job = context;
    mesh_clear(&job->mesh);
    volume_clear(&job->base.volume);
    free(job);
}

const struct job_kind mesh_kind = {
    .name = "mesh",
    .input_count = 1,
    .check = check,
    .need = need,
    .start = start,
    .input = volume_job_input,
    .step = step,
    .destroy = destroy,
};
