#include "daemon/worker/snapshot.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/store/checkpoint.h"

constexpr double DEFAULT_SECONDS_AT_RISK = 10;
constexpr double DEFAULT_SHARE_OF_TIME = 0.05;

bool checkpoint_is_due(double interval, double at_risk, double cost)
{
    if (interval < 0)
        interval = fmax(DEFAULT_SECONDS_AT_RISK, cost / DEFAULT_SHARE_OF_TIME);
    return at_risk >= interval;
}

void snapshot_take(struct snapshot *snapshot, const struct assignment *assignment,
                   const struct saved_state *state)
{
    struct device *device = assignment->workshop->device;
    json_t *description =
        json_pack("{ss sO sI sO}", "kind", assignment->kind->name, "params", assignment->params,
                  "step", (json_int_t)state->step, "state", state->about);
    free(snapshot->description);
    snapshot->description = json_dumps(description, JSON_COMPACT);
    snapshot->step = state->step;
    json_decref(description);

    for (int i = 0; i < MAX_STATE_PARTS && state->parts[i].buffer; i++) {
        struct device_bytes *copy = &snapshot->parts[i], source = state->parts[i];
        if (copy->size != source.size) {
            device_release(copy->buffer);
            *copy = (struct device_bytes){device_allocate(device, source.size), source.size};
        }
        device_copy(device, copy->buffer, source.buffer, source.size);
    }
    device_finish(device);
}

void snapshot_release(struct snapshot *snapshot)
{
    free(snapshot->description);
    for (int i = 0; i < MAX_STATE_PARTS; i++)
        device_release(snapshot->parts[i].buffer);
}

uint64_t snapshot_size(const struct snapshot *snapshot)
{
    uint64_t size = 0;
    for (int i = 0; i < MAX_STATE_PARTS; i++)
        size += snapshot->parts[i].size;
    return size;
}

struct chunk_writer {
    struct assignment *assignment;
    struct checkpoint_writer checkpoint;
    int64_t part, start;
};

static bool write_chunk(void *context, const void *bytes, size_t size, struct error *error)
{
    struct chunk_writer *writer = context;
    struct chunk chunk = {writer->part, writer->start, bytes, size};
    if (!assignment_takes_chunk(writer->assignment))
        return FAIL(error, ERROR_FAILED, "it is no longer needed");
    writer->start += (int64_t)size;
    return checkpoint_append(&writer->checkpoint, chunk, error);
}

bool snapshot_write(const struct snapshot *snapshot, struct assignment *assignment,
                    struct error *error)
{
    const struct workshop *workshop = assignment->workshop;
    struct chunk_writer writer = {assignment};
    char *path = spool_checkpoint_path(workshop->state_folder, assignment->job, snapshot->step);
    bool written = checkpoint_create(&writer.checkpoint, path, snapshot->description, error);
    for (int i = 0; written && i < MAX_STATE_PARTS && snapshot->parts[i].buffer; i++) {
        writer.part = i;
        writer.start = 0;
        written = conveyor_download(workshop->conveyor, snapshot->parts[i].buffer,
                                    snapshot->parts[i].size, write_chunk, &writer, error);
    }
    written = written && checkpoint_commit(&writer.checkpoint, error);
    checkpoint_writer_close(&writer.checkpoint);
    return written;
}

static void *reopen(const struct assignment *assignment, int64_t step, const char *text)
{
    json_t *description = json_loads(text, 0, nullptr);
    void *job = nullptr;
    if (field_is(description, "kind", assignment->kind->name) &&
        json_equal(json_object_get(description, "params"), assignment->params) &&
        field_integer(description, "step") == step)
        job = assignment->kind->reopen(assignment->workshop->device, assignment->params,
                                       json_object_get(description, "state"), step);
    json_decref(description);
    return job;
}

static bool fill_parts(struct assignment *assignment, void *job, struct checkpoint_reader *reader,
                       void (*pulse)(struct assignment *), struct error *error)
{
    struct device *device = assignment->workshop->device;
    struct saved_state state = assignment->kind->save(job);
    json_decref(state.about);
    for (int i = 0; i < MAX_STATE_PARTS; i++) {
        struct chunk chunk = {.part = i};
        for (; (uint64_t)chunk.start < state.parts[i].size; chunk.start += (int64_t)chunk.size) {
            if (!checkpoint_read(reader, &chunk, error))
                return false;
            if (chunk.size > state.parts[i].size - (uint64_t)chunk.start)
                return FAIL(error, ERROR_FAILED, "a part of it is too long");
            device_write(device, state.parts[i].buffer, (size_t)chunk.start, chunk.bytes,
                         chunk.size);
            device_finish(device);
            pulse(assignment);
        }
    }
    return true;
}

void *snapshot_restore(struct assignment *assignment, int64_t step,
                       void (*pulse)(struct assignment *), struct error *error)
{
    char *path = spool_checkpoint_path(assignment->workshop->state_folder, assignment->job, step);
    struct checkpoint_reader reader;
    void *job = nullptr;
    if (checkpoint_open(&reader, path, error)) {
        job = reopen(assignment, step, reader.description);
        if (!job)
            error_set(error, ERROR_FAILED, "its description does not match the job");
    }
    if (job && fill_parts(assignment, job, &reader, pulse, error)) {
        if (assignment->kind->resume)
            assignment->kind->resume(job);
    } else if (job) {
        assignment->kind->destroy(job);
        job = nullptr;
    }
    checkpoint_reader_close(&reader);
    free(path);
    return job;
}
