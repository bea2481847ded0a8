/* Unix stream sockets at paths of any length. Each returns a descriptor, or -1 with errno set. */
#ifndef GPUD_COMMON_UNIX_SOCKET_H
#define GPUD_COMMON_UNIX_SOCKET_H

#include <stddef.h>

#define SOCKET_NAME "gpud.sock"
#define SYSTEM_FOLDER "/run/gpud"

constexpr size_t SOCKET_BYTES = 2 << 20; /* the buffer that a sender of arrays asks for */

int unix_connect(const char *path);
int unix_listen(const char *path);

#endif
