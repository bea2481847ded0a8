#include "daemon/worker/intake.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/relay.h"
#include "daemon/store/spool.h"

#define READERS 4 /* keep pace with the hash */

struct reader {
    struct assignment *assignment;
    int file;
    XXH3_state_t *hash;
    char *chunk;
    size_t offset; /* of the chunk */
    atomic_int cause;
};

static bool read_piece(void *context, struct piece piece)
{
    struct reader *reader = context;
    ssize_t count = pread(reader->file, reader->chunk + piece.offset, piece.size,
                          (off_t)(reader->offset + piece.offset));
    if (count != (ssize_t)piece.size)
        reader->cause = count < 0 ? errno : EIO;
    return count == (ssize_t)piece.size;
}

static bool hash_piece(void *context, struct piece piece)
{
    struct reader *reader = context;
    XXH3_64bits_update(reader->hash, reader->chunk + piece.offset, piece.size);
    return true;
}

static bool read_chunk(void *context, void *bytes, size_t size)
{
    struct reader *reader = context;
    reader->chunk = bytes;
    bool is_read =
        assignment_takes_chunk(reader->assignment) &&
        relay_run(&(struct relay){{read_piece, hash_piece}, reader, READERS, true}, size);
    reader->offset += size;
    return is_read;
}

static int open_input(const char *folder, const json_t *input)
{
    int64_t job = field_integer(input, "job");
    char *path = job ? spool_result_path(folder, job)
                     : spool_input_path(folder, field_integer(input, "upload"),
                                        (size_t)field_integer(input, "index"));
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return file;
}

static void take_file(struct intake *intake, struct assignment *assignment,
                      struct device_bytes target)
{
    const struct workshop *workshop = assignment->workshop;
    struct reader reader = {assignment, .hash = XXH3_createState()};
    struct stat about;
    bool is_whole = false;
    XXH3_64bits_reset(reader.hash);
    reader.file = open_input(workshop->state_folder, intake->input);
    if (reader.file < 0 || fstat(reader.file, &about) != 0) {
        reader.cause = errno == ENOENT ? 0 : errno;
    } else if ((uint64_t)about.st_size == target.size) {
        intake->status =
            upload(workshop->conveyor, target.buffer, target.size, read_chunk, &reader);
        is_whole =
            XXH3_64bits_digest(reader.hash) == (uint64_t)field_integer(intake->input, "checksum");
    }
    if (reader.cause) {
        intake->outcome = INTAKE_UNREADABLE;
        error_set(&intake->error, ERROR_FAILED, "cannot read its input: %s",
                  strerror(reader.cause));
    } else if (!is_whole && intake->status == CL_SUCCESS && !assignment->abandon) {
        intake->outcome = INTAKE_DAMAGED;
    }
    if (reader.file >= 0)
        close(reader.file);
    XXH3_freeState(reader.hash);
}

/* While it takes its inputs, nothing else of a job uses the device. */
static void take_attached(struct intake *intake, const struct assignment *assignment,
                          struct device_bytes target)
{
    size_t offset = (size_t)field_integer(intake->input, "offset");
    const struct blob *attached = assignment->small_inputs;
    if (offset + target.size <= blob_size(attached) &&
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
