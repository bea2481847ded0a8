/* result: answers with the size, and then sends that many bytes.
 *
 * The bytes are checksummed as they are read. If they prove damaged the last chunk is never sent,
 * so no client can take them for whole, and the job becomes a failed one that `retry` computes
 * again. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/memory.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"
#include "daemon/store/spool.h"

#define CHUNK_BYTES ((uint64_t)1 << 20)

struct transfer {
    struct request *request;
    struct job *job; /* held in memory */
    char *path;
    uint64_t size, checksum;
    bool announced, reading;

    /* One chunk is read, on another thread, while the one before it is sent. */
    uv_work_t read;
    int file;
    XXH3_state_t *hash;
    uint64_t read_bytes, sent_bytes;
    bool failed, damaged;
    int cause;
    char chunks[];
};

static char *chunk_at(struct transfer *transfer, uint64_t offset)
{
    return transfer->chunks + offset % (2 * CHUNK_BYTES);
}

static bool open_file(struct transfer *transfer)
{
    struct stat about;
    transfer->file = open(transfer->path, O_RDONLY | O_CLOEXEC);
    if (transfer->file < 0 || fstat(transfer->file, &about) != 0) {
        transfer->cause = errno;
        transfer->damaged = errno == ENOENT;
        return false;
    }
    transfer->damaged = (uint64_t)about.st_size != transfer->size;
    return !transfer->damaged;
}

static void read_chunk(uv_work_t *work)
{
    struct transfer *transfer = CONTAINER_OF(work, struct transfer, read);
    char *chunk = chunk_at(transfer, transfer->read_bytes);
    size_t size = MIN(CHUNK_BYTES, transfer->size - transfer->read_bytes);
    transfer->failed = transfer->file < 0 && !open_file(transfer);
    if (transfer->failed)
        return;
    ssize_t count = pread(transfer->file, chunk, size, (off_t)transfer->read_bytes);
    transfer->cause = errno;
    transfer->failed = count < 0; /* which may pass, so it is no damage */
    if (transfer->failed)
        return;
    XXH3_64bits_update(transfer->hash, chunk, size);
    transfer->read_bytes += size;
    transfer->failed = transfer->damaged =
        (size_t)count < size || (transfer->read_bytes == transfer->size &&
                                 XXH3_64bits_digest(transfer->hash) != transfer->checksum);
}

static void free_transfer(struct transfer *transfer)
{
    transfer->job->holders--;
    job_release(transfer->job);
    if (transfer->file >= 0)
        close(transfer->file);
    XXH3_freeState(transfer->hash);
    free(transfer->path);
    free(transfer);
}

static void give_up(struct transfer *transfer)
{
    struct request *request = transfer->request;
    struct job *job = transfer->job;
    if (transfer->damaged)
        job_lose_result(job);
    if (transfer->announced) {
        channel_close(&request->caller->channel);
        request_finish(request);
    } else {
        request_refuse(request, ERROR_FAILED, "job %" PRId64 ": %s", job->record.id,
                       transfer->damaged ? RESULT_IS_DAMAGED : strerror(transfer->cause));
    }
}

static json_t *header_of(const struct transfer *transfer)
{
    const struct job_record *record = &transfer->job->record;
    json_t *header = json_pack("{sI sf}", "size", (json_int_t)transfer->size, "finished_at",
                               record->finished_at);
    struct array array;
    if (result_array(record, &array))
        json_object_update_new(header, array_to_json(&array));
    return header;
}

static void after_read(uv_work_t *work, int status);

/* Called whenever a read or the writes are over. */
static void advance(struct request *request)
{
    struct transfer *transfer = request->context;
    struct channel *channel = &request->caller->channel;
    if (transfer->reading || channel->writes > 0)
        return;
    if (transfer->failed || !channel_is_open(channel) ||
        (transfer->announced && transfer->sent_bytes == transfer->size)) {
        if (transfer->failed)
            give_up(transfer);
        else
            request_finish(request);
        free_transfer(transfer);
        return;
    }
    if (!transfer->announced)
        request_send(request, header_of(transfer));
    transfer->announced = true;
    channel_send_bytes(channel, chunk_at(transfer, transfer->sent_bytes),
                       transfer->read_bytes - transfer->sent_bytes);
    transfer->sent_bytes = transfer->read_bytes;
    transfer->reading = transfer->read_bytes < transfer->size;
    if (transfer->reading)
        uv_queue_work(channel->pipe.loop, &transfer->read, read_chunk, after_read);
}

static void after_read(uv_work_t *work, int status)
{
    (void)status;
    struct transfer *transfer = CONTAINER_OF(work, struct transfer, read);
    transfer->reading = false;
    advance(transfer->request);
}

static void start_transfer(struct request *request, struct job *job)
{
    uint64_t size = (uint64_t)job->record.result_size;
    struct transfer *transfer = allocate(1, sizeof *transfer + MIN(size, 2 * CHUNK_BYTES));
    *transfer = (struct transfer){
        .request = request,
        .job = job,
        .path = spool_result_path(job->ledger->state_folder, job->record.id),
        .size = size,
        .checksum = (uint64_t)job->record.result_checksum,
        .reading = true,
        .file = -1,
        .hash = XXH3_createState(),
    };
    XXH3_64bits_reset(transfer->hash);
    job->holders++;
    request->context = transfer;
    request->abandon = request->caller->drained = advance;
    uv_queue_work(job->ledger->loop, &transfer->read, read_chunk, after_read);
}

void method_result(struct request *request, struct job *job)
{
    const struct job_record *record = &job->record;
    const char *state = job_state_names[job->shown_state];
    if (!request_params_done(request))
        return;
    if (!request->id)
        request_finish(request);
    else if (job->shown_state == JOB_DONE)
        start_transfer(request, job);
    else if (!has_ended(job->shown_state))
        request_refuse(request, ERROR_UNFINISHED, "job %" PRId64 " is still %s", record->id, state);
    else if (record->reason)
        request_refuse(request, ERROR_FAILED, "job %" PRId64 " failed: %s", record->id,
                       record->reason);
    else
        request_refuse(request, ERROR_FAILED, "job %" PRId64 " was %s", record->id, state);
}
