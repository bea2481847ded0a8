#include "common/job_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int DIRECT_BYTES = 4096;

static struct {
    int descriptor;
    char path[PATH_MAX];
} lock = {-1};

void job_lock_adopt(int descriptor)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, lock.path, sizeof lock.path - 1);
    lock.path[length > 0 ? length : 0] = '\0';
    lock.descriptor = descriptor;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_DIRECT); /* a read from the cache would not ask the server */
}

void job_lock_release(void)
{
    if (lock.descriptor >= 0)
        close(lock.descriptor);
    lock.descriptor = -1;
}

int job_lock_descriptor(void)
{
    return lock.descriptor;
}

/* Linux fails every read under a lock that was lost: "Lost locks" in fcntl(2). */
static bool is_granted(void)
{
    alignas(DIRECT_BYTES) char block[DIRECT_BYTES];
    return pread(lock.descriptor, block, sizeof block, 0) >= 0 || (errno != EIO && errno != ESTALE);
}

/* If the file has been removed or moved, the next attempt makes another and locks that. */
static bool is_in_place(void)
{
    struct stat held, named;
    return fstat(lock.descriptor, &held) == 0 && stat(lock.path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

bool job_lock_check(struct error *error)
{
    return lock.descriptor < 0 || (is_granted() && is_in_place()) ||
           FAIL(error, ERROR_FAILED, "this attempt has lost its lock, %s, and writes no more",
                lock.path);
}
