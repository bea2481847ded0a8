#include "daemon/worker/intake.h"

#include <errno.h>
#include <stdlib.h>

#include "daemon/store/bulk.h"

struct source {
    struct assignment *assignment;
    struct bulk_reader reader;
    int cause;
};

static bool read_chunk(void *context, void *bytes, size_t size)
{
    struct source *source = context;
    if (!assignment_takes_chunk(source->assignment))
        return false;
    bool is_read = bulk_read(&source->reader, bytes, size);
    source->cause = is_read ? 0 : errno;
    return is_read;
}

static void take_file(struct intake *intake, struct assignment *assignment,
                      struct device_bytes target)
{
    const struct workshop *workshop = assignment->workshop;
    const json_t *input = intake->input;
    struct source source = {assignment};
    int64_t job = field_integer(input, "job");
    char *path = job ? spool_result_path(workshop->state_folder, job)
                     : spool_input_path(workshop->state_folder, field_integer(input, "upload"),
                                        (size_t)field_integer(input, "index"));
    if (bulk_open(&source.reader, path, target.size, (uint64_t)field_integer(input, "checksum")))
        intake->status =
            conveyor_upload(workshop->conveyor, target.buffer, target.size, read_chunk, &source);
    else
        source.cause = errno;

    if (source.reader.is_damaged) {
        intake->outcome = INTAKE_DAMAGED;
    } else if (source.cause) {
        intake->outcome = INTAKE_UNREADABLE;
        error_set(&intake->error, ERROR_FAILED, "cannot read its input: %s",
                  strerror(source.cause));
    }
    bulk_reader_close(&source.reader);
    free(path);
}

/* While it takes its inputs, nothing else of a job uses the device. */
static void take_attached(struct intake *intake, const struct assignment *assignment,
                          struct device_bytes target)
{
    size_t offset = (size_t)field_integer(intake->input, "offset");
    const struct blob *attached = assignment->small_inputs;
    if (attached && offset + target.size <= attached->size &&
        XXH3_64bits(attached->bytes + offset, target.size) ==
            (uint64_t)field_integer(intake->input, "checksum"))
        device_write(assignment->workshop->device, target.buffer, 0, attached->bytes + offset,
                     target.size);
    else
        intake->outcome = INTAKE_DAMAGED;
}

static bool is_attached(const json_t *input)
{
    return json_object_get(input, "offset");
}

bool intake_uses_disk(const struct assignment *assignment)
{
    for (size_t i = 0; i < json_array_size(assignment->inputs); i++)
        if (!is_attached(json_array_get(assignment->inputs, i)))
            return true;
    return false;
}

struct intake take_inputs(struct assignment *assignment, const struct device_bytes targets[])
{
    struct intake intake = {INTAKE_OVER, CL_SUCCESS};
    for (size_t i = 0; i < json_array_size(assignment->inputs) && intake.outcome == INTAKE_OVER &&
                       intake.status == CL_SUCCESS;
         i++) {
        intake.input = json_array_get(assignment->inputs, i);
        if (is_attached(intake.input))
            take_attached(&intake, assignment, targets[i]);
        else
            take_file(&intake, assignment, targets[i]);
    }
    return intake;
}
