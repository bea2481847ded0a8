#include "daemon/server/upload.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/relay.h"
#include "daemon/store/bulk.h"

constexpr size_t CHUNK_BYTES = STRIPES * PIECE_BYTES;

struct parcel {
    size_t input;
    uint64_t offset, size; /* no parcel has the size 0 */
    char *bytes;
};

struct upload {
    struct request *request;
    const struct inputs *inputs;
    struct job_record *record;
    struct blob **small_inputs;
    upload_done *done;
    void *context;

    /* One parcel arrives while the one before it is written, on another thread. */
    struct parcel arriving, leaving;
    bool is_writing;
    uv_work_t write;
    struct bulk_writer writer;
    int64_t checksums[MAX_INPUTS];
    int cause;
    char *chunks[2];
};

static uint64_t size_of(const struct upload *upload, size_t input)
{
    const struct inputs *inputs = upload->inputs;
    return inputs->jobs[input] ? 0 : array_bytes(&inputs->arrays[input]);
}

static bool begin_input(struct upload *upload, size_t input)
{
    const struct job_record *record = upload->record;
    bulk_writer_init(&upload->writer);
    if (!record->upload)
        return true;
    char *path =
        spool_input_path(upload->request->queue->ledger.state_folder, record->upload, input);
    bool is_begun = bulk_create(&upload->writer, path, size_of(upload, input), record->durable);
    free(path);
    return is_begun;
}

static bool write_parcel(struct upload *upload, const struct parcel *parcel)
{
    if ((parcel->offset == 0 && !begin_input(upload, parcel->input)) ||
        !bulk_append(&upload->writer, parcel->bytes, parcel->size))
        return false;
    if (parcel->offset + parcel->size < size_of(upload, parcel->input))
        return true;
    if (!bulk_publish(&upload->writer))
        return false;
    upload->checksums[parcel->input] = (int64_t)bulk_checksum(&upload->writer);
    bulk_writer_close(&upload->writer);
    return true;
}

static void run_write(uv_work_t *write)
{
    struct upload *upload = CONTAINER_OF(write, struct upload, write);
    upload->cause = write_parcel(upload, &upload->leaving) ? 0 : errno;
}

static void advance(struct request *request);

static void after_write(uv_work_t *write, int)
{
    struct upload *upload = CONTAINER_OF(write, struct upload, write);
    upload->is_writing = false;
    advance(upload->request);
}

/* The parcel after `leaving`. An inline array is one parcel, which has arrived already. */
static void ask_for_next(struct upload *upload)
{
    const struct parcel *last = &upload->leaving;
    struct parcel next = {last->input, last->offset + last->size};
    while (next.input < upload->inputs->count && next.offset == size_of(upload, next.input))
        next = (struct parcel){next.input + 1};
    if (next.input < upload->inputs->count) {
        next.size = size_of(upload, next.input) - next.offset;
        next.bytes = upload->inputs->inline_bytes[next.input];
    }
    if (next.size > 0 && !next.bytes) {
        char **chunk = &upload->chunks[last->bytes && last->bytes == upload->chunks[0]];
        next.size = MIN(next.size, CHUNK_BYTES);
        next.bytes = *chunk = reallocate(*chunk, next.size, 1);
        channel_receive(&upload->request->caller->channel, next.bytes, next.size);
    }
    upload->arriving = next;
}

static void free_upload(uv_work_t *work, int)
{
    struct upload *upload = CONTAINER_OF(work, struct upload, write);
    free(upload->chunks[0]);
    free(upload->chunks[1]);
    free(upload);
}

/* Closing a half-written file gives its space back, which takes a while. */
static void close_file(uv_work_t *work)
{
    bulk_writer_close(&CONTAINER_OF(work, struct upload, write)->writer);
}

static void finish(struct upload *upload, const struct error *error)
{
    struct request *request = upload->request;
    uv_loop_t *loop = request->queue->ledger.loop;
    request_skip_bytes(request);
    request->advance = nullptr;
    json_t *checksums = integers_to_json(upload->checksums, upload->inputs->count);
    upload->record->checksums = json_dumps(checksums, JSON_COMPACT);
    json_decref(checksums);
    upload->done(upload->context, error);
    if (upload->writer.hash)
        uv_queue_work(loop, &upload->write, close_file, free_upload);
    else
        free_upload(&upload->write, 0);
}

static void pass_on(struct upload *upload)
{
    const struct parcel *parcel = &upload->leaving;
    bool has_files = upload->record->upload;
    upload->leaving = upload->arriving;
    upload->is_writing = true;
    if (has_files)
        uv_queue_work(upload->request->queue->ledger.loop, &upload->write, run_write, after_write);
    else
        run_write(&upload->write);
    if (!has_files && upload->small_inputs)
        blob_append(upload->small_inputs, parcel->bytes, parcel->size);
    ask_for_next(upload);
    if (!has_files)
        after_write(&upload->write, 0);
}

/* Called whenever a parcel has arrived or been written, or the client has gone. */
static void advance(struct request *request)
{
    struct upload *upload = request->context;
    const struct channel *channel = &request->caller->channel;
    bool is_arriving = request->caller->receiver == request && channel->room > 0;
    struct error error;
    if (upload->is_writing)
        return;
    if (upload->cause) {
        error_set(&error, ERROR_FAILED, "the job is refused: cannot store its input: %s",
                  strerror(upload->cause));
        finish(upload, &error);
    } else if (is_arriving && (channel->at_end || !channel_is_open(channel))) {
        error_set(&error, ERROR_PARAMS, "fewer bytes came than size said");
        finish(upload, &error);
    } else if (upload->arriving.size == 0) {
        finish(upload, nullptr);
    } else if (!is_arriving) {
        pass_on(upload);
    }
}

void upload_start(struct request *request, struct job_form *form, bool is_repeat, upload_done *done,
                  void *context)
{
    struct upload *upload = NEW(struct upload);
    *upload = (struct upload){request,       &form->inputs,
                              &form->record, is_repeat ? nullptr : &form->small_inputs,
                              done,          context};
    if (!is_repeat && inputs_own_bytes(&form->inputs) > SMALL_BYTES)
        form->record.upload = spool_new_upload();
    request->context = upload;
    request->advance = advance;
    upload->is_writing = true; /* the first parcel may arrive at once */
    ask_for_next(upload);
    upload->is_writing = false;
    advance(request);
}

struct discard {
    uv_work_t work;
    const char *state_folder;
    int64_t upload;
};

static void run_discard(uv_work_t *work)
{
    const struct discard *discard = CONTAINER_OF(work, struct discard, work);
    spool_remove_inputs(discard->state_folder, discard->upload, false);
}

static void after_discard(uv_work_t *work, int)
{
    free(CONTAINER_OF(work, struct discard, work));
}

void upload_discard(const struct ledger *ledger, int64_t upload)
{
    struct discard *discard = NEW(struct discard);
    *discard = (struct discard){.state_folder = ledger->state_folder, upload};
    uv_queue_work(ledger->loop, &discard->work, run_discard, after_discard);
}
