/* Unix stream sockets at paths of any length. Each returns a descriptor, or -1 with errno set. */
#ifndef GPUD_COMMON_UNIX_SOCKET_H
#define GPUD_COMMON_UNIX_SOCKET_H

#define SOCKET_NAME "gpud.sock"
#define SYSTEM_FOLDER "/run/gpud"

int unix_connect(const char *path);
int unix_listen(const char *path);

#endif
