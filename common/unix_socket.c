#include "common/unix_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/files.h"

/* An address holds 107 bytes, so a longer path is reached through a descriptor of its folder. */
static bool fill_address(struct sockaddr_un *address, const char *path, int *folder)
{
    size_t room = sizeof address->sun_path;
    if ((size_t)snprintf(address->sun_path, room, "%s", path) < room)
        return true;
    char *parent = parent_folder(path);
    *folder = open(parent, O_PATH | O_CLOEXEC);
    free(parent);
    if (*folder < 0)
        return false;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(address->sun_path, room, "/proc/self/fd/%d/%s", *folder,
                            basename(path)) < room;
}

static bool attach(int socket, const struct sockaddr_un *address, bool listening)
{
    const struct sockaddr *generic = (const struct sockaddr *)address;
    if (!listening)
        return connect(socket, generic, sizeof *address) == 0;
    return bind(socket, generic, sizeof *address) == 0 && listen(socket, SOMAXCONN) == 0;
}

static int open_socket(const char *path, bool listening)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder = -1, result = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (result < 0)
        return -1;
    bool attached = fill_address(&address, path, &folder) && attach(result, &address, listening);
    int cause = errno;
    if (folder >= 0)
        close(folder);
    if (!attached)
        close(result);
    errno = cause;
    return attached ? result : -1;
}

int unix_connect(const char *path)
{
    return open_socket(path, false);
}

int unix_listen(const char *path)
{
    return open_socket(path, true);
}
