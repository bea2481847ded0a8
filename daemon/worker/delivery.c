#include "daemon/worker/delivery.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "daemon/compute/fingerprint.h"
#include "daemon/store/bulk.h"

struct sink {
    struct assignment *assignment;
    struct bulk_writer writer;
    struct blob *small_result;
    bool disk_failed;
};

static bool disk_failed(struct sink *sink, int cause, struct error *error)
{
    sink->disk_failed = true;
    return FAIL(error, ERROR_FAILED, "cannot write the result: %s", strerror(cause));
}

static void add_to_fingerprint(void *fingerprint, const void *bytes, size_t size)
{
    fingerprint_add(fingerprint, bytes, size);
}

static bool take_chunk(void *context, const void *bytes, size_t size, struct error *error)
{
    struct sink *sink = context;
    if (sink->writer.stripes == 0)
        blob_append(&sink->small_result, bytes, size);
    else if (!assignment_takes_chunk(sink->assignment))
        return disk_failed(sink, ECANCELED, error);
    return bulk_append(&sink->writer, bytes, size) || disk_failed(sink, errno, error);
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

static bool open_files(struct sink *sink, uint64_t size, bool durable, struct error *error)
{
    const struct assignment *assignment = sink->assignment;
    char *path = spool_result_path(assignment->workshop->state_folder, assignment->job);
    make_room(assignment, size);
    bool is_open =
        bulk_create(&sink->writer, path, size, durable) || disk_failed(sink, errno, error);
    free(path);
    return is_open;
}

struct delivery deliver(struct assignment *assignment, const struct step_report *report,
                        bool durable)
{
    struct device_bytes result = report->result;
    struct sink sink = {assignment};
    struct fingerprint fingerprint = {};
    struct delivery delivery = {DELIVERED};
    struct error *error = &delivery.error;
    bulk_writer_init(&sink.writer);
    sink.writer.inspect = report->verified ? add_to_fingerprint : nullptr;
    sink.writer.context = &fingerprint;

    bool written = (result.size <= SMALL_BYTES || open_files(&sink, result.size, durable, error)) &&
                   conveyor_download(assignment->workshop->conveyor, result.buffer, result.size,
                                     take_chunk, &sink, error);
    if (!written) {
        delivery.outcome = sink.disk_failed ? DELIVERY_NO_ROOM : DELIVERY_FAULT;
    } else if (report->verified && fingerprint.sum != report->fingerprint) {
        delivery.outcome = DELIVERY_GARBLED;
        error_set(error, ERROR_FAILED, "the result changed on its way from the device");
    } else if (!bulk_publish(&sink.writer)) {
        delivery.outcome = DELIVERY_NO_ROOM;
        disk_failed(&sink, errno, error);
    }
    delivery.checksum = bulk_checksum(&sink.writer);
    delivery.small_result = sink.small_result;
    bulk_writer_close(&sink.writer);
    return delivery;
}
