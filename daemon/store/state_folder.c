#include "daemon/store/state_folder.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/files.h"
#include "common/job_lock.h"
#include "common/text.h"
#include "daemon/store/records.h"
#include "daemon/store/spool.h"

constexpr int USER_VERSION_OFFSET = 60; /* in the header of a SQLite file */
constexpr double LOCK_PATIENCE_SECONDS = 0.5;

static bool check_version(int64_t version, const char *path, struct error *error)
{
    int64_t known = schema_version(embedded_queue_schema);
    return version <= known ||
           FAIL(error, ERROR_FAILED,
                "%s is from a newer gpud (format %ld; this one reads up to %ld)", path,
                (long)version, (long)known);
}

/* Opening the database would already write beside it, so this reads its header directly. */
static int64_t version_on_disk(const char *database_path)
{
    uint32_t version = 0;
    int file = open(database_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool whole = pread(file, &version, sizeof version, USER_VERSION_OFFSET) == sizeof version;
    close(file);
    return whole ? ntohl(version) : 0;
}

static bool make_private_folder(const char *path, struct error *error)
{
    struct stat about;
    if (!make_folders(path) || stat(path, &about) != 0)
        return FAIL(error, ERROR_FAILED, "cannot make %s: %s", path, strerror(errno));
    if (!S_ISDIR(about.st_mode))
        return FAIL(error, ERROR_FAILED, "%s is not a folder", path);
    if (about.st_uid != geteuid() || (about.st_mode & S_ISVTX))
        return FAIL(error, ERROR_FAILED,
                    "%s is shared or another user's; the state needs a folder of its own", path);
    return chmod(path, S_IRWXU) == 0 ||
           FAIL(error, ERROR_FAILED, "cannot make %s private: %s", path, strerror(errno));
}

/* A daemon that was just killed holds its lock for a moment longer. */
static bool take_lock(const char *path, struct error *error)
{
    char *lock_path = text_format("%s/lock", path);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    free(lock_path);
    double deadline = clock_seconds() + LOCK_PATIENCE_SECONDS;
    while (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return FAIL(error, ERROR_FAILED, "cannot lock %s: %s", path, strerror(errno));
        if (clock_seconds() > deadline)
            return FAIL(error, ERROR_FAILED, "another gpud is using %s", path);
        clock_sleep(0.01);
    }
    return true;
}

static bool open_database(struct database *database, const char *database_path, const char *path,
                          struct error *error)
{
    database_open(database, database_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    /* Exclusive locking needs no shared memory file, which a full disk or NFS could not give. */
    database_script(database, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
                              "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    int64_t version = database_integer(database, "PRAGMA user_version");
    if (!check_version(version, path, error)) {
        sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
        return false;
    }
    /* A new log. No lock covers the old one, and a host that was cut off may yet write to it. */
    if (job_lock_descriptor() >= 0)
        database_script(database, "PRAGMA journal_mode = DELETE");
    database_script(database, "PRAGMA journal_mode = WAL");
    if (version < schema_version(embedded_queue_schema)) {
        database_migrate(database, embedded_queue_schema);
        database_script(database, "PRAGMA wal_checkpoint"); /* puts the version in the header */
    }
    char *action = text_format("open %s", database_path);
    bool opened = database_take_error(database, action, error);
    free(action);
    return opened;
}

/* When the database cannot say, the file stays. */
static bool is_wanted(void *context, enum spool_folder folder, int64_t number)
{
    struct database *database = context;
    if (folder == SPOOL_INPUTS)
        return records_have_upload(database, number) || database->status != SQLITE_OK;
    struct job_record record = records_find_job(database, number);
    bool wanted = record.id != 0 && (record.state == JOB_DONE) == (folder == SPOOL_RESULTS);
    job_record_clear(&record);
    return wanted || database->status != SQLITE_OK;
}

/* The sweep would take such files for leftovers. */
static bool check_not_foreign(const char *database_path, const char *path, struct error *error)
{
    return !spool_exists(path) || access(database_path, F_OK) == 0 ||
           FAIL(error, ERROR_FAILED,
                "%s has results, checkpoints or inputs but no queue.db; "
                "the state needs a folder of its own",
                path);
}

bool state_folder_open(const char *path, struct database *database, struct error *error)
{
    char *database_path = text_format("%s/queue.db", path);
    bool opened = check_version(version_on_disk(database_path), path, error) &&
                  check_not_foreign(database_path, path, error) &&
                  make_private_folder(path, error) && take_lock(path, error) &&
                  open_database(database, database_path, path, error) && spool_create(path, error);
    free(database_path);
    if (opened)
        spool_sweep(path, is_wanted, database);
    return opened && database_take_error(database, "read the queue", error);
}
