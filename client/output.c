#include "client/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/job_lock.h"
#include "common/text.h"

#define PLAIN_BRACE "{{}"

/* The disk takes a write of this size while the next is made, and not all of them at the sync. */
constexpr size_t WORTH_AN_EARLY_START = 64 << 10;

/* A name is someone's label, so it must not lead to another folder. */
static void write_name(FILE *path, const json_t *job)
{
    const char *name = field_text(job, "name");
    if (!name || name[strspn(name, ".")] == '\0') {
        fprintf(path, "%" PRId64, field_integer(job, "id"));
        return;
    }
    for (; *name; name++)
        fputc(*name == '/' || (unsigned char)*name < ' ' ? '_' : *name, path);
}

char *output_path(const char *pattern, const json_t *job)
{
    char *text = nullptr;
    size_t size;
    FILE *path = open_memstream(&text, &size);
    while (*pattern) {
        if (strncmp(pattern, "{id}", 4) == 0) {
            fprintf(path, "%" PRId64, field_integer(job, "id"));
            pattern += 4;
        } else if (strncmp(pattern, "{name}", 6) == 0) {
            write_name(path, job);
            pattern += 6;
        } else if (strncmp(pattern, PLAIN_BRACE, strlen(PLAIN_BRACE)) == 0) {
            fputc('{', path);
            pattern += strlen(PLAIN_BRACE);
        } else {
            fputc(*pattern++, path);
        }
    }
    fclose(path);
    return text;
}

char *output_pattern_for(const char *path)
{
    char *pattern = text_copy("");
    for (size_t length; *path; path += length) {
        length = *path == '{' ? 1 : strcspn(path, "{");
        if (*path == '{')
            text_append(&pattern, PLAIN_BRACE);
        else
            text_append(&pattern, "%.*s", (int)length, path);
    }
    return pattern;
}

static bool cannot_write(const char *label, enum error_code code, struct error *error)
{
    return FAIL(error, code, "cannot write %s: %s", label, strerror(errno));
}

bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* Under a job's lock it names the lock's file, so that the next attempt knows what this one
 * left. */
static char *temporary_prefix(const char *folder)
{
    struct stat lock;
    if (job_lock_descriptor() < 0 || fstat(job_lock_descriptor(), &lock) != 0)
        return text_format("%s/.gpuctl-", folder);
    return text_format("%s/.gpuctl-%ju.%ld-", folder, (uintmax_t)lock.st_ino, lock.st_mtim.tv_nsec);
}

void output_remove_leftovers(const char *path)
{
    char *target = realpath(path, nullptr), *folder = parent_folder(target ? target : path),
         *prefix = temporary_prefix(folder);
    const char *start = basename(prefix);
    DIR *listing = job_lock_descriptor() >= 0 ? opendir(folder) : nullptr;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strncmp(entry->d_name, start, strlen(start)) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    free(prefix);
    free(folder);
    free(target);
}

/* A file that exists keeps its mode, and a link to it stays a link. */
static bool open_beside(struct output *output, const char *path, const struct stat *existing)
{
    output->path = existing ? realpath(path, nullptr) : text_copy(path);
    if (!output->path || (existing && access(path, W_OK) != 0))
        return false;
    char *folder = parent_folder(output->path);
    output->temporary = temporary_prefix(folder);
    text_append(&output->temporary, "XXXXXX");
    free(folder);
    output->descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (output->descriptor >= 0)
        fchmod(output->descriptor, existing ? existing->st_mode & ACCESSPERMS : default_mode());
    return output->descriptor >= 0;
}

bool output_open(struct output *output, const char *path, bool durable, struct error *error)
{
    struct stat about;
    *output =
        (struct output){-1, is_standard_output(path) ? "the result" : path, .durable = durable};
    if (!job_lock_check(error))
        return false;
    if (is_standard_output(path))
        output->descriptor = dup(STDOUT_FILENO);
    else if (stat(path, &about) == 0 && S_ISREG(about.st_mode))
        open_beside(output, path, &about);
    else if (access(path, F_OK) == 0)
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC); /* a device or a pipe */
    else if (errno == ENOENT && basename(path)[0])
        open_beside(output, path, nullptr);
    return output->descriptor >= 0 || cannot_write(output->label, ERROR_PARAMS, error);
}

bool output_write(struct output *output, const void *bytes, size_t size, struct error *error)
{
    output->has_bytes = true;
    if (!write_all(output->descriptor, bytes, size))
        return cannot_write(output->label, ERROR_FAILED, error);
    if (output->durable && size >= WORTH_AN_EARLY_START)
        sync_file_range(output->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return true;
}

bool output_commit(struct output *output, struct error *error)
{
    /* A pipe cannot be synced. NFS reports a failed write only at a close. */
    bool written = (!output->durable || fsync(output->descriptor) == 0 || errno == EINVAL) &&
                   close(dup(output->descriptor)) == 0;
    if (written && !job_lock_check(error))
        return false;
    if (!written || (output->temporary && rename(output->temporary, output->path) != 0))
        return cannot_write(output->label, ERROR_FAILED, error);
    if (output->durable && output->temporary) {
        char *folder = parent_folder(output->path);
        written = sync_path(folder) || errno == EACCES || cannot_write(folder, ERROR_FAILED, error);
        free(folder);
    }
    free(output->temporary);
    output->temporary = nullptr;
    return written;
}

void output_close(struct output *output)
{
    if (output->descriptor >= 0) {
        if (output->temporary)
            unlink(output->temporary);
        close(output->descriptor);
    }
    free(output->temporary);
    free(output->path);
}

bool output_check(const char *path, struct error *error)
{
    /* Opening a pipe would wait for its reader, and closing it again would send that one away. */
    struct stat about;
    if (!is_standard_output(path) && stat(path, &about) == 0 && S_ISFIFO(about.st_mode))
        return true;
    struct output output;
    bool possible = output_open(&output, path, false, error);
    output_close(&output);
    return possible;
}
