#include "client/download.h"

#include <stdlib.h>

#include "client/console.h"
#include "client/interrupt.h"
#include "common/memory.h"
#include "common/relay.h"

constexpr int RUNNERS = 2;
constexpr int MOST_TRIES_WITHOUT_GAIN = 3;

struct download {
    struct link *link;
    chunk_sink *sink;
    void *context;
    struct error *error;
    uint64_t size, taken;
    struct meter meter;
    char *pieces;
    bool has_failed;
};

static bool receive_piece(void *context, struct piece piece)
{
    struct download *download = context;
    return link_read(download->link, download->pieces + piece.runner * PIECE_BYTES, piece.size) ==
           piece.size;
}

/* What was taken before the connection was lost is passed over. */
static bool take_piece(void *context, struct piece piece)
{
    struct download *download = context;
    if (piece.offset < download->taken)
        return true;
    bool is_taken =
        interrupt_signal()
            ? FAIL(download->error, ERROR_FAILED, "interrupted")
            : download->sink(download->context, download->pieces + piece.runner * PIECE_BYTES,
                             piece.size, download->error);
    download->has_failed = !is_taken;
    download->taken += piece.size;
    meter_add(&download->meter, piece.size);
    return is_taken;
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
        relay_run(&(struct relay){{receive_piece, take_piece}, download, RUNNERS}, download->size);
        if (download->has_failed)
            return false;
        tries = download->taken > before ? 0 : tries;
    }
    return true;
}

bool download_result(struct link *link, const json_t *job, const char *action, chunk_sink *sink,
                     void *context, struct error *error)
{
    uint64_t size = (uint64_t)field_integer(job, "result_size");
    char *pieces = allocate_pages(RUNNERS * PIECE_BYTES);
    struct download download = {link,  sink, context, error, size, 0, meter_start(action, size),
                                pieces};
    bool copied = copy_result(&download, job, error);
    if (!copied)
        link_disconnect(link); /* it may be in the middle of the bytes */
    console_clear_progress();
    free(pieces);
    return copied;
}
