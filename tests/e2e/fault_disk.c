/* Each switch's value is a pattern, for fnmatch, of the paths that it applies to.
 *
 *   full       files cannot grow
 *   broken     writes and syncs fail
 *   unreadable reads fail, as often as the countdown `read_errors` says
 *   slow_sync  a sync takes a second
 *   skip_sync  a sync does nothing, as if it had been left out
 *   durable    what a sync makes durable is copied into the folder `disk`, for power_cut.py:
 *              disk/INODE holds a file's bytes or a folder's entries */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/e2e/faults.h"

static struct path link_to(int file)
{
    struct path link;
    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", file);
    return link;
}

static bool applies(const char *name, int file)
{
    struct path pattern, path = {""};
    return switch_is_on(name, &pattern) &&
           readlink(link_to(file).text, path.text, sizeof path.text - 1) > 0 &&
           fnmatch(pattern.text, path.text, 0) == 0;
}

static bool write_fails(int file, off_t end)
{
    struct stat about;
    int cause = errno;
    if (fstat(file, &about) == 0 && S_ISREG(about.st_mode)) {
        if (applies("broken", file))
            cause = -EIO;
        else if (end > about.st_size && applies("full", file))
            cause = -ENOSPC;
    }
    errno = cause < 0 ? -cause : cause;
    return cause < 0;
}

ssize_t write(int file, const void *bytes, size_t size)
{
    return write_fails(file, LONG_MAX) ? -1 : REAL(write)(file, bytes, size);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset)
{
    return write_fails(file, offset + (off_t)size) ? -1 : REAL(pwrite64)(file, bytes, size, offset);
}

ssize_t pread64(int file, void *bytes, size_t size, off_t offset)
{
    if (!applies("unreadable", file) || !countdown_fires("read_errors"))
        return REAL(pread64)(file, bytes, size, offset);
    errno = EIO;
    return -1;
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset)
{
    return pread64(file, bytes, size, offset);
}

/* A second link keeps the inode's number from being given to another file. */
static void pin(int folder, const char *name, ino_t inode)
{
    linkat(folder, name, AT_FDCWD, fault_path("disk/%lu.pin", inode).text, AT_SYMLINK_FOLLOW);
}

static void copy_entries(int folder, int copy)
{
    DIR *entries = fdopendir(dup(folder));
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (entry->d_type == DT_REG)
            pin(folder, entry->d_name, entry->d_ino);
        if (entry->d_type == DT_REG || (entry->d_type == DT_DIR && entry->d_name[0] != '.'))
            dprintf(copy, "%s %lu %s\n", entry->d_type == DT_DIR ? "folder" : "file", entry->d_ino,
                    entry->d_name);
    }
    if (entries)
        closedir(entries);
}

static void record_as_durable(int file)
{
    struct stat about;
    int lock = open(fault_path("disk").text, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    int source = open(link_to(file).text, O_RDONLY | O_CLOEXEC);
    int copy = open(fault_path("disk/part").text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    fstat(source, &about);
    if (S_ISDIR(about.st_mode)) {
        copy_entries(source, copy);
    } else {
        pin(AT_FDCWD, link_to(file).text, about.st_ino);
        while (sendfile(copy, source, nullptr, INT_MAX) > 0)
            ;
    }
    rename(fault_path("disk/part").text, fault_path("disk/%lu", about.st_ino).text);
    close(copy);
    close(source);
    close(lock);
}

/* No real sync is needed, since the real power stays on. */
int fsync(int file)
{
    if (applies("slow_sync", file))
        sleep(1);
    if (applies("broken", file)) {
        errno = EIO;
        return -1;
    }
    if (applies("durable", file) && !applies("skip_sync", file))
        record_as_durable(file);
    return 0;
}

int fdatasync(int file)
{
    return fsync(file);
}

static int sync_entry(const char *path, const struct stat *, int)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    fsync(file);
    close(file);
    return 0;
}

/* Only below the folder, which is less than a real one does. */
int syncfs(int folder)
{
    struct path path = {""};
    return readlink(link_to(folder).text, path.text, sizeof path.text - 1) > 0
               ? ftw(path.text, sync_entry, 4)
               : -1;
}
