#include "client/fetch.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/interrupt.h"
#include "client/output.h"
#include "common/memory.h"

#define CHUNK_BYTES ((uint64_t)256 << 10)

struct fetch {
    struct link *link;
    struct output output;
    uint64_t size, written;
    char chunk[CHUNK_BYTES];
};

/* True too if the connection was lost on the way. What was written before is passed over. */
static bool copy_stream(struct fetch *fetch, struct error *error)
{
    for (uint64_t received = 0; received < fetch->size;) {
        bool is_new = received >= fetch->written;
        size_t size = MIN(CHUNK_BYTES, (is_new ? fetch->size : fetch->written) - received);
        if (interrupt_signal())
            return FAIL(error, ERROR_FAILED, "interrupted");
        if (link_read(fetch->link, fetch->chunk, size) < size)
            return true;
        if (is_new && !output_write(&fetch->output, fetch->chunk, size, error))
            return false;
        received += size;
        fetch->written = MAX(fetch->written, received);
    }
    return true;
}

/* After a lost connection it asks again, and so learns whether the result was found damaged. */
static bool copy_result(struct fetch *fetch, const json_t *job, struct error *error)
{
    do {
        json_t *header = link_call_on_job(fetch->link, "result", field_integer(job, "id"), error);
        if (!header)
            return false;
        bool same = field_number(header, "finished_at") == field_number(job, "finished_at");
        fetch->size = (uint64_t)field_integer(header, "size");
        json_decref(header);
        if (!same)
            return FAIL(error, ERROR_FAILED, "the job was computed again meanwhile; ask once more");
        if (!copy_stream(fetch, error))
            return false;
    } while (fetch->written < fetch->size);
    return true;
}

bool fetch_result(struct link *link, const json_t *job, const char *pattern, struct error *error)
{
    struct fetch *fetch = NEW(struct fetch);
    char *path = pattern ? output_path(pattern, job) : NULL;
    fetch->link = link;
    bool fetched = output_open(&fetch->output, path, error) && copy_result(fetch, job, error) &&
                   output_commit(&fetch->output, field_flag(job, "durable"), error);
    if (!fetched)
        link_disconnect(link); /* it may be in the middle of the bytes */
    output_close(&fetch->output);
    free(path);
    free(fetch);
    return fetched;
}
