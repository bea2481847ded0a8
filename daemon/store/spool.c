#include "daemon/store/spool.h"

#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/array.h"
#include "common/files.h"
#include "common/parallel.h"
#include "common/text.h"
#include "daemon/store/fence.h"

constexpr off_t MOST_BYTES_IN_FLIGHT = 16 << 20;

constexpr off_t BYTES_FREED_AT_ONCE = 64 << 20;

static const char *const folder_names[SPOOL_FOLDERS] = {"results", "checkpoints", "inputs"};
static const char *const endings[SPOOL_FOLDERS] = {"", ".db", ""};

static char *folder_path(const char *state_folder, enum spool_folder folder)
{
    return text_format("%s/%s", state_folder, folder_names[folder]);
}

bool spool_exists(const char *state_folder)
{
    bool exists = false;
    for (enum spool_folder folder = 0; folder < SPOOL_FOLDERS; folder++) {
        char *path = folder_path(state_folder, folder);
        exists |= access(path, F_OK) == 0;
        free(path);
    }
    return exists;
}

bool spool_create(const char *state_folder, struct error *error)
{
    bool made = true;
    for (enum spool_folder folder = 0; made && folder < SPOOL_FOLDERS; folder++) {
        char *path = folder_path(state_folder, folder);
        made = make_folders(path) ||
               FAIL(error, ERROR_FAILED, "cannot make %s: %s", path, strerror(errno));
        free(path);
    }
    return made;
}

char *spool_result_path(const char *state_folder, int64_t job)
{
    return text_format("%s/%s/%" PRId64, state_folder, folder_names[SPOOL_RESULTS], job);
}

char *spool_checkpoint_path(const char *state_folder, int64_t job, int64_t step)
{
    return text_format("%s/%s/%" PRId64 "-%" PRId64 "%s", state_folder,
                       folder_names[SPOOL_CHECKPOINTS], job, step, endings[SPOOL_CHECKPOINTS]);
}

char *spool_input_path(const char *state_folder, int64_t upload, size_t index)
{
    return text_format("%s/%s/%" PRId64 "-%zu", state_folder, folder_names[SPOOL_INPUTS], upload,
                       index);
}

char *spool_stripe_path(const char *path, size_t stripe)
{
    return stripe == 0 ? text_copy(path) : text_format("%s.%zu", path, stripe);
}

int64_t spool_new_upload(void)
{
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        err(EXIT_FAILURE, "cannot get random numbers");
    return (int64_t)(bits >> 1 | 1);
}

bool spool_file_create(struct spool_file *file, char *path, bool durable)
{
    *file = (struct spool_file){-1, path, text_format("%s.part", path), durable};
    fence_check();
    file->descriptor =
        open(file->part_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return file->descriptor >= 0;
}

bool spool_file_reserve(const struct spool_file *file, uint64_t size)
{
    struct statvfs disk;
    if (fstatvfs(file->descriptor, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bfree * disk.f_frsize < size) {
        errno = ENOSPC;
        return false;
    }
    hint_file_size(file->descriptor, size);
    return true;
}

void spool_file_hurry(struct spool_file *file)
{
    struct stat about;
    if (!file->durable || fstat(file->descriptor, &about) != 0)
        return;
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (about.st_size > MOST_BYTES_IN_FLIGHT &&
        sync_file_range(file->descriptor, 0, about.st_size - MOST_BYTES_IN_FLIGHT,
                        SYNC_FILE_RANGE_WAIT_BEFORE) != 0)
        file->write_error = errno;
}

static bool take_name(const struct spool_file *file)
{
    fence_check();
    return rename(file->part_path, file->path) == 0;
}

bool spool_file_publish(struct spool_file *file)
{
    char *folder = parent_folder(file->path);
    errno = file->write_error;
    bool published = !file->write_error && (!file->durable || fsync(file->descriptor) == 0) &&
                     take_name(file) && (!file->durable || sync_path(folder));
    free(folder);
    return published;
}

void spool_file_close(struct spool_file *file)
{
    if (file->descriptor >= 0) {
        fence_check();
        unlink(file->part_path);
        close(file->descriptor);
    }
    free(file->path);
    free(file->part_path);
    *file = (struct spool_file){-1};
}

bool spool_sync(const char *state_folder)
{
    int folder = open(state_folder, O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool synced = syncfs(folder) == 0;
    close(folder);
    return synced;
}

/* A walk over the files in a folder that have names of ours. */
struct listing {
    DIR *folder;
    const char *ending, *name;
    int64_t job, step;
    bool is_part;
};

static struct listing list_folder(const char *state_folder, enum spool_folder folder)
{
    char *path = folder_path(state_folder, folder);
    struct listing listing = {opendir(path), endings[folder]};
    free(path);
    return listing;
}

static bool parse_name(struct listing *listing)
{
    char *rest;
    size_t ending = strlen(listing->ending);
    listing->job = strtoll(listing->name, &rest, 10);
    listing->step = *rest == '-' ? strtoll(rest + 1, &rest, 10) : 0;
    if (!isdigit((unsigned char)listing->name[0]) || strncmp(rest, listing->ending, ending) != 0)
        return false;
    rest += ending;
    if (rest[0] == '.' && rest[1] > '0' && rest[1] < '0' + STRIPES)
        rest += 2;
    listing->is_part = strcmp(rest, ".part") == 0;
    return listing->is_part || rest[0] == '\0';
}

/* Closes the listing at its end. */
static bool next_file(struct listing *listing)
{
    if (!listing->folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing->folder));) {
        listing->name = entry->d_name;
        if (parse_name(listing))
            return true;
    }
    closedir(listing->folder);
    return false;
}

/* When a large file goes at once, the disk is so busy discarding its blocks that the queue's
 * commits wait. So a durable one with no other name, and no reader's lock, is cut down in steps. */
static void remove_file(int folder, const char *name, bool is_durable)
{
    struct stat about;
    fence_check();
    int file = is_durable ? openat(folder, name, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    unlinkat(folder, name, 0);
    if (file < 0)
        return;
    bool is_ours =
        fstat(file, &about) == 0 && about.st_nlink == 0 && flock(file, LOCK_EX | LOCK_NB) == 0;
    for (off_t steps = is_ours ? about.st_size / BYTES_FREED_AT_ONCE - 1 : 0; steps > 0; steps--)
        if (ftruncate(file, steps * BYTES_FREED_AT_ONCE) != 0 || fsync(file) != 0)
            break;
    close(file);
}

int spool_open(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        flock(file, LOCK_SH | LOCK_NB);
    return file;
}

int64_t spool_newest_checkpoint(const char *state_folder, int64_t job, int64_t before)
{
    int64_t newest = 0;
    for (struct listing at = list_folder(state_folder, SPOOL_CHECKPOINTS); next_file(&at);)
        if (at.job == job && !at.is_part && at.step < before && at.step > newest)
            newest = at.step;
    return newest;
}

void spool_remove_checkpoints(const char *state_folder, int64_t job, int64_t before)
{
    for (struct listing at = list_folder(state_folder, SPOOL_CHECKPOINTS); next_file(&at);)
        if (at.job == job && (at.is_part || at.step < before))
            remove_file(dirfd(at.folder), at.name, !at.is_part);
}

struct striped {
    char *path;
    bool is_durable;
};

static void remove_stripe(void *context, size_t stripe)
{
    const struct striped *files = context;
    char *path = spool_stripe_path(files->path, stripe), *part_path = text_format("%s.part", path);
    remove_file(AT_FDCWD, path, files->is_durable);
    unlink(part_path);
    free(path);
    free(part_path);
}

/* Takes `path` over. Freeing the cached pages of large files takes a while, so they go together. */
static void remove_stripes(char *path, bool is_durable)
{
    struct striped files = {path, is_durable};
    char *second = spool_stripe_path(path, 1);
    if (access(second, F_OK) == 0)
        run_in_parallel(STRIPES, remove_stripe, &files);
    else
        for (size_t stripe = 0; stripe < STRIPES; stripe++)
            remove_stripe(&files, stripe);
    free(second);
    free(path);
}

void spool_remove_result(const char *state_folder, int64_t job, bool is_durable)
{
    remove_stripes(spool_result_path(state_folder, job), is_durable);
}

void spool_remove_inputs(const char *state_folder, int64_t upload, bool are_durable)
{
    for (size_t index = 0; upload && index < MAX_INPUTS; index++)
        remove_stripes(spool_input_path(state_folder, upload, index), are_durable);
}

void spool_sweep(const char *state_folder,
                 bool (*is_wanted)(void *context, enum spool_folder folder, int64_t number),
                 void *context)
{
    for (enum spool_folder folder = 0; folder < SPOOL_FOLDERS; folder++)
        for (struct listing at = list_folder(state_folder, folder); next_file(&at);)
            if (at.is_part || !is_wanted(context, folder, at.job))
                remove_file(dirfd(at.folder), at.name, false);
}
