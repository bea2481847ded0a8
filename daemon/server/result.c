/* result: answers with the size, and then sends that many bytes.
 *
 * The bytes are checksummed ahead of those being sent, which also brings them into the page cache.
 * If they prove damaged the last chunk is never sent, so no client can take them for whole, and the
 * job becomes a failed one that `retry` computes again. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/unix_socket.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"
#include "daemon/store/bulk.h"

constexpr uint64_t CHUNK_BYTES = 4 << 20;
constexpr uint64_t LEAD_BYTES = 4 * CHUNK_BYTES;

struct transfer {
    struct request *request;
    struct job *job; /* held in memory */
    char *path;
    uint64_t size, checksum;
    bool announced, reading;
    uint64_t checked_bytes, sent_bytes;

    /* While a chunk is read, these are the other thread's. */
    uv_work_t read;
    struct bulk_reader reader;
    bool failed;
    int cause;
};

static void read_chunk(uv_work_t *work)
{
    struct transfer *transfer = CONTAINER_OF(work, struct transfer, read);
    struct bulk_reader *reader = &transfer->reader;
    size_t size = MIN(CHUNK_BYTES, transfer->size - reader->offset);
    void *chunk = reallocate(nullptr, size, 1); /* not kept, since a client may stall */
    bool is_open =
        reader->offset > 0 || bulk_open(reader, transfer->path, transfer->size, transfer->checksum);
    transfer->failed = !is_open || !bulk_read(reader, chunk, size);
    transfer->cause = errno;
    free(chunk);
}

static void free_transfer(struct transfer *transfer)
{
    transfer->job->holders--;
    job_release(transfer->job);
    bulk_reader_close(&transfer->reader);
    free(transfer->path);
    free(transfer);
}

static void give_up(struct transfer *transfer)
{
    struct request *request = transfer->request;
    struct job *job = transfer->job;
    if (transfer->reader.is_damaged)
        job_lose_result(job);
    if (transfer->announced) {
        channel_close(&request->caller->channel);
        request_finish(request);
    } else {
        request_refuse(request, ERROR_FAILED, "job %" PRId64 ": %s", job->record.id,
                       transfer->reader.is_damaged ? RESULT_IS_DAMAGED : strerror(transfer->cause));
    }
}

static json_t *header_of(const struct job_record *record, uint64_t size)
{
    json_t *header =
        json_pack("{sI sf}", "size", (json_int_t)size, "finished_at", record->finished_at);
    struct array array;
    if (result_array(record, &array))
        json_object_update_new(header, array_to_json(&array));
    return header;
}

static void after_read(uv_work_t *work, int status);

static void send_more(struct transfer *transfer)
{
    struct channel *channel = &transfer->request->caller->channel;
    if (!transfer->announced)
        request_send(transfer->request, header_of(&transfer->job->record, transfer->size), nullptr);
    transfer->announced = true;
    while (channel->writes == 0 && channel_is_open(channel) &&
           transfer->sent_bytes < transfer->checked_bytes) {
        struct extent next =
            bulk_locate(&transfer->reader, transfer->sent_bytes, transfer->checked_bytes);
        transfer->sent_bytes += channel_send_file(channel, next.file, next.offset, next.size);
    }
}

/* Called whenever a read or the writes are over. */
static void advance(struct request *request)
{
    struct transfer *transfer = request->context;
    struct channel *channel = &request->caller->channel;
    bool failed = !transfer->reading && transfer->failed;
    if (!failed && transfer->checked_bytes > 0 && channel->writes == 0 && channel_is_open(channel))
        send_more(transfer);
    if (transfer->reading)
        return;

    if (!failed && channel_is_open(channel) && transfer->sent_bytes < transfer->size) {
        transfer->reading =
            transfer->checked_bytes < MIN(transfer->size, transfer->sent_bytes + LEAD_BYTES);
        if (transfer->reading)
            uv_queue_work(channel->pipe.loop, &transfer->read, read_chunk, after_read);
        return;
    }
    if (failed)
        give_up(transfer);
    else
        request_finish(request);
    free_transfer(transfer);
}

static void after_read(uv_work_t *work, int)
{
    struct transfer *transfer = CONTAINER_OF(work, struct transfer, read);
    transfer->reading = false;
    transfer->checked_bytes = transfer->reader.offset;
    advance(transfer->request);
}

static void start_transfer(struct request *request, struct job *job)
{
    struct transfer *transfer = NEW(struct transfer);
    *transfer = (struct transfer){
        .request = request,
        .job = job,
        .path = spool_result_path(job->ledger->state_folder, job->record.id),
        .size = (uint64_t)job->record.result_size,
        .checksum = (uint64_t)job->record.result_checksum,
        .reading = true,
    };
    uv_send_buffer_size((uv_handle_t *)&request->caller->channel.pipe, &(int){SOCKET_BYTES});
    job->holders++;
    request->context = transfer;
    request->advance = request->caller->drained = advance;
    uv_queue_work(job->ledger->loop, &transfer->read, read_chunk, after_read);
}

struct small_transfer {
    struct store_task task;
    struct request *request;
    struct job *job; /* held in memory */
    struct blob *bytes;
};

static void read_small(struct store_task *task, struct database *database)
{
    struct small_transfer *transfer = CONTAINER_OF(task, struct small_transfer, task);
    records_read_small(database, SMALL_RESULTS, transfer->job->record.id, &transfer->bytes);
}

static void send_small(struct store_task *task, const struct error *error)
{
    struct small_transfer *transfer = CONTAINER_OF(task, struct small_transfer, task);
    struct request *request = transfer->request;
    struct job *job = transfer->job;
    const struct blob *bytes = transfer->bytes;
    if (error) {
        request_fail(request, error);
    } else if (bytes &&
               XXH3_64bits(bytes->bytes, bytes->size) == (uint64_t)job->record.result_checksum) {
        request_send(request, header_of(&job->record, bytes->size), bytes);
        request_finish(request);
    } else {
        job_lose_result(job);
        request_refuse(request, ERROR_FAILED, "job %" PRId64 ": %s", job->record.id,
                       job->removed ? "it was removed" : RESULT_IS_DAMAGED);
    }
    job->holders--;
    job_release(job);
    free(transfer->bytes);
    free(transfer);
}

static void start_small_transfer(struct request *request, struct job *job)
{
    struct small_transfer *transfer = NEW(struct small_transfer);
    *transfer = (struct small_transfer){{read_small, send_small}, request, job};
    job->holders++;
    store_read(job->ledger->store, &transfer->task);
}

void method_result(struct request *request, struct job *job)
{
    const struct job_record *record = &job->record;
    const char *state = job_state_names[job->shown_state];
    if (!request_params_done(request))
        return;
    if (!request->id)
        request_finish(request);
    else if (job->shown_state == JOB_DONE && record->has_small_result)
        start_small_transfer(request, job);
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
