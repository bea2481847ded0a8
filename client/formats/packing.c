#include "client/formats/packing.h"

#include <bzlib.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "client/interrupt.h"
#include "common/memory.h"
#include "common/parallel.h"

#define PIECE ((size_t)1 << 22)
#define WITH_GZIP_FRAME 16
#define USUAL_MEMORY_LEVEL 8

/* A stream that is cut short is an error to the call after the last that gives bytes. */
static int read_gzip(void *stream, void *bytes, int size)
{
    int count = gzread(stream, bytes, (unsigned)size), status;
    gzerror(stream, &status);
    return status == Z_OK || count > 0 ? count : -1;
}

/* Memory grows with what the file really holds, whatever its header claims. */
bool input_unpack(struct input *input, enum packing packing, size_t most, size_t *size,
                  struct error *error)
{
    bool is_gzip = packing == PACKED_GZIP;
    lseek(input->file, input->offset, SEEK_SET);
    void *stream =
        is_gzip ? (void *)gzdopen(dup(input->file), "r") : BZ2_bzdopen(dup(input->file), "r");
    int count = stream ? 1 : -1;
    for (*size = 0; count > 0 && *size < most; *size += (size_t)MAX(count, 0)) {
        size_t piece = MIN(PIECE, most - *size);
        if (powerof2(*size / PIECE))
            input->bytes = reallocate(input->bytes, MIN(2 * *size + PIECE, most), 1);
        count =
            (is_gzip ? read_gzip : BZ2_bzread)(stream, (char *)input->bytes + *size, (int)piece);
    }
    if (is_gzip)
        gzclose(stream);
    else
        BZ2_bzclose(stream);
    return count >= 0 || input_fails(input, error, "its compressed data is damaged or cut short");
}

struct members {
    const unsigned char *bytes;
    size_t size;
    z_stream streams[MAX_THREADS];
    unsigned char *packed[MAX_THREADS];
};

static void pack_member(void *context, size_t thread)
{
    struct members *members = context;
    z_stream *stream = &members->streams[thread];
    *stream = (z_stream){members->bytes + thread * PIECE,
                         (uInt)MIN(PIECE, members->size - thread * PIECE)};
    if (deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_FRAME,
                     USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        abort(); /* out of memory */
    stream->avail_out = (uInt)deflateBound(stream, stream->avail_in);
    stream->next_out = members->packed[thread] = allocate(stream->avail_out, 1);
    deflate(stream, Z_FINISH);
    deflateEnd(stream);
}

bool output_write_gzip(struct output *output, const void *bytes, size_t size, struct error *error)
{
    bool written = true;
    for (size_t done = 0, threads; written && done < size; done += threads * PIECE) {
        struct members members = {(const unsigned char *)bytes + done, size - done};
        threads = threads_for(howmany(members.size, PIECE), 1);
        run_in_parallel(threads, pack_member, &members);
        written = !interrupt_signal() || FAIL(error, ERROR_FAILED, "interrupted");
        for (size_t i = 0; i < threads; i++) {
            written = written &&
                      output_write(output, members.packed[i], members.streams[i].total_out, error);
            free(members.packed[i]);
        }
    }
    return written;
}
