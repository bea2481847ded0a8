#include "client/formats/packing.h"

#include <bzlib.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "client/formats/pieces.h"
#include "common/memory.h"

constexpr size_t PIECE = 1 << 22;
constexpr size_t MEMBER_BYTES = 1 << 20;
constexpr int MOST_FRAME_BYTES = 32;
constexpr int WITH_GZIP_FRAME = 16;
constexpr int USUAL_MEMORY_LEVEL = 8;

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

static size_t most_packed(size_t size)
{
    return compressBound(size) + MOST_FRAME_BYTES;
}

static size_t pack_member(const void *bytes, size_t first, size_t size, void *member)
{
    z_stream stream = {(const unsigned char *)bytes + first, (uInt)size, .next_out = member,
                       (uInt)most_packed(size)};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_FRAME,
                     USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        abort(); /* out of memory */
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return stream.total_out;
}

bool output_write_gzip(struct output *output, const void *bytes, size_t size, struct error *error)
{
    struct pieces members = {pack_member, bytes, size, MEMBER_BYTES, most_packed(MEMBER_BYTES)};
    return write_pieces(&members, output, error);
}
