#include "daemon/store/bulk.h"

#include <assert.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_XXH_X86DISPATCH_H
#include <xxh_x86dispatch.h> /* the same sums, with the widest vectors that the CPU has */
#endif

#include "common/files.h"
#include "common/relay.h"

constexpr uint64_t STRIPE_BYTES = 512 << 10; /* a part of the stored format */
constexpr uint64_t FEWEST_STRIPED_BYTES = STRIPE_BYTES * 2 * STRIPES;

static_assert(STRIPE_BYTES == PIECE_BYTES, "each piece must go to the next file");

static size_t stripe_of(uint64_t offset, size_t stripes)
{
    return offset / STRIPE_BYTES % stripes;
}

/* How many of the first `size` bytes are in that file. */
static uint64_t share_of(uint64_t size, size_t stripe, size_t stripes)
{
    uint64_t round = STRIPE_BYTES * stripes, before = STRIPE_BYTES * stripe;
    return size / round * STRIPE_BYTES + MIN(MAX(size % round, before) - before, STRIPE_BYTES);
}

static off_t offset_in_file(uint64_t offset, size_t stripes)
{
    return (off_t)share_of(offset, stripe_of(offset, stripes), stripes);
}

static XXH3_state_t *new_hash(void)
{
    XXH3_state_t *hash = XXH3_createState();
    XXH3_64bits_reset(hash);
    return hash;
}

void bulk_writer_init(struct bulk_writer *writer)
{
    *writer = (struct bulk_writer){.hash = new_hash()};
}

bool bulk_create(struct bulk_writer *writer, const char *path, uint64_t size, bool durable)
{
    size_t stripes = durable || size < FEWEST_STRIPED_BYTES ? 1 : STRIPES;
    for (size_t i = 0; i < stripes; i++) {
        struct spool_file *file = &writer->files[writer->stripes++];
        if (!spool_file_create(file, spool_stripe_path(path, i), durable) ||
            !spool_file_reserve(file, share_of(size, i, stripes)))
            return false;
    }
    return true;
}

struct appending {
    struct bulk_writer *writer;
    const char *bytes;
    atomic_int cause;
};

static bool write_piece(void *context, struct piece piece)
{
    struct appending *chunk = context;
    const struct bulk_writer *writer = chunk->writer;
    uint64_t offset = writer->offset + piece.offset;
    if (writer->stripes == 0 ||
        write_all(writer->files[stripe_of(offset, writer->stripes)].descriptor,
                  chunk->bytes + piece.offset, piece.size))
        return true;
    chunk->cause = errno;
    return false;
}

static bool sum_written(void *context, struct piece piece)
{
    const struct appending *chunk = context;
    const struct bulk_writer *writer = chunk->writer;
    XXH3_64bits_update(writer->hash, chunk->bytes + piece.offset, piece.size);
    if (writer->inspect)
        writer->inspect(writer->context, chunk->bytes + piece.offset, piece.size);
    return true;
}

/* A runner takes no new piece until all before its last are summed. So with no more runners than
 * files, each file gets its pieces in order. */
bool bulk_append(struct bulk_writer *writer, const void *bytes, size_t size)
{
    struct appending chunk = {writer, bytes};
    const struct relay relay = {{write_piece, sum_written},
                                &chunk,
                                writer->stripes == 1 ? 2 : MAX(writer->stripes, 1),
                                .first_in_any_order = writer->stripes > 1};
    bool is_written = relay_run(&relay, size);
    writer->offset += size;
    if (is_written && writer->stripes > 0)
        spool_file_hurry(&writer->files[0]);
    errno = chunk.cause;
    return is_written;
}

uint64_t bulk_checksum(const struct bulk_writer *writer)
{
    return XXH3_64bits_digest(writer->hash);
}

/* The first file last, so that the others are there if it is. */
bool bulk_publish(struct bulk_writer *writer)
{
    for (size_t i = writer->stripes; i-- > 0;)
        if (!spool_file_publish(&writer->files[i]))
            return false;
    return true;
}

void bulk_writer_close(struct bulk_writer *writer)
{
    while (writer->stripes > 0)
        spool_file_close(&writer->files[--writer->stripes]);
    XXH3_freeState(writer->hash);
    writer->hash = nullptr;
}

/* Returns its size, or -1. */
static off_t open_stripe(struct bulk_reader *reader, const char *path)
{
    struct stat about;
    char *name = spool_stripe_path(path, reader->stripes);
    int file = spool_open(name);
    reader->is_damaged = file < 0 && errno == ENOENT;
    free(name);
    if (file < 0)
        return -1;
    reader->files[reader->stripes++] = file;
    return fstat(file, &about) == 0 ? about.st_size : -1;
}

bool bulk_open(struct bulk_reader *reader, const char *path, uint64_t size, uint64_t checksum)
{
    *reader = (struct bulk_reader){.size = size, checksum, .hash = new_hash()};
    for (size_t i = 0; i < STRIPES; i++) {
        off_t found = open_stripe(reader, path);
        if (found < 0)
            return false;
        if (i == 0 && (uint64_t)found == size)
            return true;
        reader->is_damaged = (uint64_t)found != share_of(size, i, STRIPES);
        if (reader->is_damaged)
            return false;
    }
    return true;
}

struct extent bulk_locate(const struct bulk_reader *reader, uint64_t offset, uint64_t end)
{
    if (reader->stripes > 1)
        end = MIN(end, (offset / STRIPE_BYTES + 1) * STRIPE_BYTES);
    return (struct extent){reader->files[stripe_of(offset, reader->stripes)],
                           offset_in_file(offset, reader->stripes), end - offset};
}

struct reading {
    struct bulk_reader *reader;
    char *bytes;
    atomic_int cause;
};

static bool read_piece(void *context, struct piece piece)
{
    struct reading *chunk = context;
    uint64_t offset = chunk->reader->offset + piece.offset;
    struct extent at = bulk_locate(chunk->reader, offset, offset + piece.size);
    ssize_t count = pread(at.file, chunk->bytes + piece.offset, at.size, at.offset);
    if (count != (ssize_t)piece.size)
        chunk->cause = count < 0 ? errno : EIO;
    return count == (ssize_t)piece.size;
}

static bool sum_read(void *context, struct piece piece)
{
    const struct reading *chunk = context;
    XXH3_64bits_update(chunk->reader->hash, chunk->bytes + piece.offset, piece.size);
    return true;
}

bool bulk_read(struct bulk_reader *reader, void *bytes, size_t size)
{
    struct reading chunk = {reader, bytes};
    bool is_read = relay_run(&(struct relay){{read_piece, sum_read}, &chunk, STRIPES, true}, size);
    reader->offset += size;
    reader->is_damaged = is_read && reader->offset == reader->size &&
                         XXH3_64bits_digest(reader->hash) != reader->checksum;
    errno = chunk.cause;
    return is_read && !reader->is_damaged;
}

void bulk_reader_close(struct bulk_reader *reader)
{
    while (reader->stripes > 0)
        close(reader->files[--reader->stripes]);
    XXH3_freeState(reader->hash);
}
