#include "daemon/worker/delivery.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <xxhash.h>

#include "common/files.h"
#include "common/relay.h"
#include "daemon/compute/fingerprint.h"
#include "daemon/store/spool.h"

struct result_writer {
    struct assignment *assignment;
    bool is_verified;
    struct spool_file file;
    struct blob *small_result;
    struct fingerprint fingerprint;
    XXH3_state_t *hash;
    bool disk_failed;
    const char *chunk;
    int cause;
};

static bool disk_failed(struct result_writer *writer, int cause, struct error *error)
{
    writer->disk_failed = true;
    return FAIL(error, ERROR_FAILED, "cannot write the result: %s", strerror(cause));
}

static bool sum_piece(void *context, struct piece piece)
{
    struct result_writer *writer = context;
    XXH3_64bits_update(writer->hash, writer->chunk + piece.offset, piece.size);
    if (writer->is_verified)
        fingerprint_add(&writer->fingerprint, writer->chunk + piece.offset, piece.size);
    return true;
}

static bool write_piece(void *context, struct piece piece)
{
    struct result_writer *writer = context;
    bool written = write_all(writer->file.descriptor, writer->chunk + piece.offset, piece.size);
    writer->cause = errno;
    return written;
}

static bool write_chunk(void *context, const void *bytes, size_t size, struct error *error)
{
    struct result_writer *writer = context;
    if (!assignment_takes_chunk(writer->assignment))
        return disk_failed(writer, ECANCELED, error);
    writer->chunk = bytes;
    if (!relay_run(&(struct relay){{sum_piece, write_piece}, writer, 2}, size))
        return disk_failed(writer, writer->cause, error);
    spool_file_hurry(&writer->file);
    return true;
}

static bool keep_chunk(void *context, const void *bytes, size_t size, struct error *error)
{
    (void)error;
    struct result_writer *writer = context;
    writer->chunk = bytes;
    blob_append(&writer->small_result, bytes, size);
    return sum_piece(writer, (struct piece){0, size});
}

/* A job's own checkpoints must not keep its result off the disk for ever, so they go, the older
 * first. But with no room at all something else is filling the disk, and would take theirs too. */
static void make_room(const struct assignment *assignment, uint64_t size)
{
    const char *folder = assignment->workshop->state_folder;
    for (int turn = 0; turn < 2; turn++) {
        struct statvfs disk;
        if (statvfs(folder, &disk) != 0 || disk.f_bavail == 0 ||
            disk.f_bavail * disk.f_frsize >= size)
            return;
        int64_t newest = spool_newest_checkpoint(folder, assignment->job, INT64_MAX);
        spool_remove_checkpoints(folder, assignment->job, newest + turn);
    }
}

static bool open_file(struct result_writer *writer, uint64_t size, bool durable,
                      struct error *error)
{
    const struct assignment *assignment = writer->assignment;
    char *path = spool_result_path(assignment->workshop->state_folder, assignment->job);
    make_room(assignment, size);
    return (spool_file_create(&writer->file, path, durable) &&
            spool_file_reserve(&writer->file, size)) ||
           disk_failed(writer, errno, error);
}

struct delivery deliver(struct assignment *assignment, const struct step_report *report,
                        bool durable)
{
    const struct workshop *workshop = assignment->workshop;
    struct result_writer writer = {assignment, report->verified, {-1}, .hash = XXH3_createState()};
    struct delivery delivery = {DELIVERED};
    struct error *error = &delivery.error;
    bool is_small = report->result.size <= SMALL_BYTES;
    XXH3_64bits_reset(writer.hash);

    bool written = (is_small || open_file(&writer, report->result.size, durable, error)) &&
                   download(workshop->conveyor, report->result.buffer, report->result.size,
                            is_small ? keep_chunk : write_chunk, &writer, error);
    if (!written) {
        delivery.outcome = writer.disk_failed ? DELIVERY_NO_ROOM : DELIVERY_FAULT;
    } else if (report->verified && writer.fingerprint.sum != report->fingerprint) {
        delivery.outcome = DELIVERY_GARBLED;
        error_set(error, ERROR_FAILED, "the result changed on its way from the device");
    } else if (!is_small && !spool_file_publish(&writer.file)) {
        delivery.outcome = DELIVERY_NO_ROOM;
        disk_failed(&writer, errno, error);
    }
    delivery.checksum = XXH3_64bits_digest(writer.hash);
    delivery.small_result = writer.small_result;
    XXH3_freeState(writer.hash);
    spool_file_close(&writer.file);
    return delivery;
}
