#include "daemon/store/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "common/text.h"

static uint64_t seed_for(const char *description)
{
    return XXH3_64bits(description, strlen(description));
}

/* The seed ties a chunk to its checkpoint and to its place in it. */
static int64_t checksum_of(struct chunk chunk, uint64_t seed)
{
    seed += (uint64_t)chunk.start + ((uint64_t)chunk.part << 56);
    return (int64_t)XXH3_64bits_withSeed(chunk.bytes, chunk.size, seed);
}

static bool cannot_write(struct error *error)
{
    return FAIL(error, ERROR_FAILED, "cannot write it: %s", strerror(errno));
}

bool checkpoint_create(struct checkpoint_writer *writer, char *path, const char *description,
                       struct error *error)
{
    struct database *database = &writer->database;
    *writer = (struct checkpoint_writer){.seed = seed_for(description)};
    if (!spool_file_create(&writer->file, path, true))
        return cannot_write(error);

    /* The rename at the end makes it atomic, so SQLite need neither journal nor sync. */
    database_open(database, writer->file.part_path, SQLITE_OPEN_READWRITE);
    database_script(database, "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF;"
                              "PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
    database_migrate(database, embedded_checkpoint_schema);
    database_script(database, "BEGIN");
    database_run(database,
                 database_query(database, "INSERT INTO checkpoint VALUES (?)", "t", description));
    return database_take_error(database, "write it", error);
}

bool checkpoint_append(struct checkpoint_writer *writer, struct chunk chunk, struct error *error)
{
    struct database *database = &writer->database;
    sqlite3_stmt *insert =
        database_query(database, "INSERT INTO chunks VALUES (?, ?, ?, ?)", "iii", chunk.part,
                       chunk.start, checksum_of(chunk, writer->seed));
    if (insert)
        sqlite3_bind_blob64(insert, 4, chunk.bytes, chunk.size, SQLITE_STATIC);
    database_run(database, insert);
    spool_file_hurry(&writer->file);
    return database_take_error(database, "write it", error);
}

bool checkpoint_commit(struct checkpoint_writer *writer, struct error *error)
{
    database_script(&writer->database, "COMMIT");
    database_close(&writer->database);
    return database_take_error(&writer->database, "write it", error) &&
           (spool_file_publish(&writer->file) || cannot_write(error));
}

void checkpoint_writer_close(struct checkpoint_writer *writer)
{
    database_close(&writer->database);
    spool_file_close(&writer->file);
}

bool checkpoint_open(struct checkpoint_reader *reader, const char *path, struct error *error)
{
    struct database *database = &reader->database;
    struct stat about;
    *reader = (struct checkpoint_reader){};
    if (stat(path, &about) != 0)
        return FAIL(error, ERROR_FAILED, "cannot read it: %s", strerror(errno));

    database_open(database, path, SQLITE_OPEN_READONLY);
    int64_t version = database_integer(database, "PRAGMA user_version");
    int64_t size = database_integer(database, "PRAGMA page_count") *
                   database_integer(database, "PRAGMA page_size");
    if (!database_take_error(database, "read it", error))
        return false;
    /* SQLite reads the missing end of a file as zeros. */
    if (size == 0 || size != about.st_size)
        return FAIL(error, ERROR_FAILED, "it has been cut short");
    if (version != schema_version(embedded_checkpoint_schema))
        return FAIL(error, ERROR_FAILED, "its format is unknown");

    sqlite3_stmt *header = database_query(database, "SELECT description FROM checkpoint", "");
    if (database_next(database, header))
        reader->description = text_copy(column_text(header, 0));
    reader->chunks =
        database_query(database, "SELECT checksum, bytes FROM chunks ORDER BY rowid", "");
    return database_take_error(database, "read it", error) &&
           (reader->description || FAIL(error, ERROR_FAILED, "it has no description"));
}

bool checkpoint_read(struct checkpoint_reader *reader, struct chunk *chunk, struct error *error)
{
    if (!database_next(&reader->database, reader->chunks))
        return database_take_error(&reader->database, "read it", error) &&
               FAIL(error, ERROR_FAILED, "a chunk is missing");
    chunk->bytes = sqlite3_column_blob(reader->chunks, 1);
    chunk->size = (size_t)sqlite3_column_bytes(reader->chunks, 1);
    bool intact = chunk->size > 0 && checksum_of(*chunk, seed_for(reader->description)) ==
                                         sqlite3_column_int64(reader->chunks, 0);
    return intact || FAIL(error, ERROR_FAILED, "a chunk does not match its checksum");
}

void checkpoint_reader_close(struct checkpoint_reader *reader)
{
    database_close(&reader->database);
    free(reader->description);
}
