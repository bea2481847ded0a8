#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"

constexpr int SIZE_WORTH_A_HINT = 1 << 20;

void reserve_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

bool write_all(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

void hint_file_size(int file, size_t size)
{
    if (size >= SIZE_WORTH_A_HINT)
        fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
}

bool sync_path(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool synced = fsync(file) == 0;
    close(file);
    return synced;
}

char *parent_folder(const char *path)
{
    char *scratch = text_copy(path), *parent = text_copy(dirname(scratch));
    free(scratch);
    return parent;
}

bool make_folders(const char *path)
{
    if (access(path, F_OK) == 0)
        return true;
    if (errno != ENOENT)
        return false;
    char *parent = parent_folder(path);
    bool made = make_folders(parent) && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
    if (made)
        sync_path(parent); /* a parent that we may write but not read cannot be synced */
    free(parent);
    return made;
}

static char *user_folder(const char *variable, const char *under_home)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0] == '/')
        return text_format("%s/gpud", base);
    if (!home || !home[0]) {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : "";
    }
    return text_format("%s/%s/gpud", home, under_home);
}

char *user_state_folder(void)
{
    return user_folder("XDG_STATE_HOME", ".local/state");
}

char *user_cache_folder(void)
{
    return user_folder("XDG_CACHE_HOME", ".cache");
}
