/* A checkpoint: a SQLite database of its own (sql/checkpoint), so that writing it never delays the
 * queue and deleting it frees the disk. It holds a description and a few runs of bytes. */
#ifndef GPUD_STORE_CHECKPOINT_H
#define GPUD_STORE_CHECKPOINT_H

#include "daemon/store/database.h"
#include "daemon/store/spool.h"

struct chunk {
    int64_t part, start;
    const void *bytes;
    size_t size;
};

struct checkpoint_writer {
    struct spool_file file;
    struct database database;
    uint64_t seed;
};

/* Takes `path` over. Whatever happens, end with checkpoint_writer_close. */
bool checkpoint_create(struct checkpoint_writer *writer, char *path, const char *description,
                       struct error *error);
bool checkpoint_append(struct checkpoint_writer *writer, struct chunk chunk, struct error *error);

/* Once this is true, the checkpoint outlasts a power cut. */
bool checkpoint_commit(struct checkpoint_writer *writer, struct error *error);
void checkpoint_writer_close(struct checkpoint_writer *writer);

struct checkpoint_reader {
    struct database database;
    sqlite3_stmt *chunks;
    char *description; /* vouched for by each chunk's checksum */
};

/* Whatever happens, end with checkpoint_reader_close. */
bool checkpoint_open(struct checkpoint_reader *reader, const char *path, struct error *error);

/* Reads the chunk that should come next: the one at chunk->part and chunk->start. Its bytes last
 * until the next call. */
bool checkpoint_read(struct checkpoint_reader *reader, struct chunk *chunk, struct error *error);
void checkpoint_reader_close(struct checkpoint_reader *reader);

#endif
