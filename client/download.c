#include "client/download.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/console.h"
#include "client/interrupt.h"
#include "common/memory.h"
#include "common/parallel.h"

#define CHUNK_BYTES ((uint64_t)1 << 20)
#define MOST_TRIES_WITHOUT_GAIN 3

/* One chunk is received while the sink takes the one before it. */
struct download {
    struct link *link;
    chunk_sink *sink;
    void *context;
    struct error *error;
    uint64_t size, taken;
    struct meter meter;
    char *arriving, *leaving;
    size_t arriving_size, leaving_size;
    bool has_arrived, has_left;
};

static void take_or_receive(void *context, size_t index)
{
    struct download *download = context;
    if (index == 0)
        download->has_left =
            download->leaving_size == 0 || download->sink(download->context, download->leaving,
                                                          download->leaving_size, download->error);
    else
        download->has_arrived = link_read(download->link, download->arriving,
                                          download->arriving_size) == download->arriving_size;
}

/* True too if the connection was lost on the way. What was taken before is passed over. */
static bool copy_stream(struct download *download)
{
    uint64_t received = 0, known = download->taken;
    download->has_arrived = true;
    download->leaving_size = 0;
    while (download->has_arrived && download->taken < download->size) {
        if (interrupt_signal())
            return FAIL(download->error, ERROR_FAILED, "interrupted");
        download->arriving_size = MIN(CHUNK_BYTES, download->size - received);
        run_side_by_side(download->leaving_size > 0 && download->arriving_size > 0, take_or_receive,
                         download);
        if (!download->has_left)
            return false;
        download->taken += download->leaving_size;
        meter_add(&download->meter, download->leaving_size);

        char *arrived = download->arriving;
        download->arriving = download->leaving;
        download->leaving = arrived;
        download->leaving_size = received >= known ? download->arriving_size : 0;
        received += download->arriving_size;
    }
    return true;
}

/* After a lost connection it asks again, and so learns whether the result was found damaged. */
static bool copy_result(struct download *download, const json_t *job, struct error *error)
{
    for (int tries = 0; download->taken < download->size; tries++) {
        uint64_t before = download->taken;
        if (tries == MOST_TRIES_WITHOUT_GAIN)
            return FAIL(error, ERROR_FAILED, "the daemon cannot read the whole result");
        json_t *header =
            link_call_on_job(download->link, "result", field_integer(job, "id"), error);
        if (!header)
            return false;
        bool same = field_number(header, "finished_at") == field_number(job, "finished_at");
        json_decref(header);
        if (!same)
            return FAIL(error, ERROR_FAILED, "the job was computed again meanwhile; ask once more");
        if (!copy_stream(download))
            return false;
        tries = download->taken > before ? 0 : tries;
    }
    return true;
}

bool download_result(struct link *link, const json_t *job, const char *action, chunk_sink *sink,
                     void *context, struct error *error)
{
    uint64_t size = (uint64_t)field_integer(job, "result_size"), chunk = MIN(size, CHUNK_BYTES);
    char *chunks = reallocate(NULL, 2, chunk);
    struct download download = {
        link, sink, context, error, size, 0, meter_start(action, size), chunks, chunks + chunk};
    bool copied = copy_result(&download, job, error);
    if (!copied)
        link_disconnect(link); /* it may be in the middle of the bytes */
    console_clear_progress();
    free(chunks);
    return copied;
}
