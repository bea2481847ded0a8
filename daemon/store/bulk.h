/* The bytes of an input or a result in the spool, checksummed as they are written and read.
 *
 * Only one thread at a time can write to a file, and that is slower than a socket or the bus. So
 * large contents that need no sync are dealt out in pieces among STRIPES files. Functions that
 * return false leave the cause in errno. */
#ifndef GPUD_STORE_BULK_H
#define GPUD_STORE_BULK_H

#include <sys/types.h>
#include <xxhash.h>

#include "daemon/store/spool.h"

struct bulk_writer {
    struct spool_file files[STRIPES];
    size_t stripes; /* 0 while it has no files, and only sums the bytes */
    uint64_t offset;
    XXH3_state_t *hash;
    /* Optional. It is shown all the bytes in order, while they are in some core's cache. */
    void (*inspect)(void *context, const void *bytes, size_t size);
    void *context;
};

/* End with bulk_writer_close. */
void bulk_writer_init(struct bulk_writer *writer);

/* Fails at once if the disk is too full. */
bool bulk_create(struct bulk_writer *writer, const char *path, uint64_t size, bool durable);

/* Every call but the last takes a multiple of PIECE_BYTES. */
bool bulk_append(struct bulk_writer *writer, const void *bytes, size_t size);

uint64_t bulk_checksum(const struct bulk_writer *writer);
bool bulk_publish(struct bulk_writer *writer);

/* Removes the files unless they were published. Closing twice is harmless. */
void bulk_writer_close(struct bulk_writer *writer);

struct bulk_reader {
    int files[STRIPES];
    size_t stripes;
    uint64_t size, checksum, offset;
    XXH3_state_t *hash;
    bool is_damaged; /* rather than unreadable, which may pass */
};

/* The files stay whole while they are open, even if they are removed. Whatever happens, end with
 * bulk_reader_close, which also takes a zeroed reader. */
bool bulk_open(struct bulk_reader *reader, const char *path, uint64_t size, uint64_t checksum);

/* As bulk_append. The last call fails if the checksum is wrong. */
bool bulk_read(struct bulk_reader *reader, void *bytes, size_t size);

void bulk_reader_close(struct bulk_reader *reader);

/* Bytes that follow one another in one file. */
struct extent {
    int file;
    off_t offset;
    size_t size;
};

/* Where the first of the bytes [offset, end) are. Any thread may ask. */
struct extent bulk_locate(const struct bulk_reader *reader, uint64_t offset, uint64_t end);

#endif
