#include "daemon/server/server.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/memory.h"
#include "common/unix_socket.h"
#include "daemon/base/log.h"
#include "daemon/base/systemd.h"

/* Only a socket that nobody listens on is taken for a dead daemon's. */
static bool clear_path(const char *path, struct error *error)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return true;
    if (!S_ISSOCK(about.st_mode))
        return FAIL(error, ERROR_FAILED, "%s exists and is not a socket", path);
    int other = unix_connect(path);
    if (other >= 0) {
        close(other);
        return FAIL(error, ERROR_FAILED, "another program is listening on %s", path);
    }
    if (errno == ECONNREFUSED)
        unlink(path);
    return true;
}

/* A folder that is made for a group's socket lets anyone through to it; the socket decides. */
static bool make_folder_for(const char *path, bool is_shared)
{
    char *folder = parent_folder(path);
    bool made = access(folder, F_OK) == 0 ||
                (make_folder_for(folder, is_shared) && make_folders(folder) &&
                 (!is_shared || chmod(folder, S_IRWXU | S_IXGRP | S_IXOTH) == 0));
    free(folder);
    return made;
}

static bool open_to_group(const char *path, gid_t group, struct error *error)
{
    return (lchown(path, (uid_t)-1, group) == 0 &&
            chmod(path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) == 0) ||
           FAIL(error, ERROR_FAILED, "cannot open %s to the group %u: %s", path, group,
                strerror(errno));
}

bool server_bind(struct server *server, const char *path, gid_t group, struct error *error)
{
    *server = (struct server){};
    if (!systemd_take_socket(&server->socket, error))
        return false;
    if (server->socket >= 0)
        return true;
    server->path = path;
    if (!clear_path(path, error))
        return false;
    if (make_folder_for(path, group != NO_GROUP))
        server->socket = unix_listen(path); /* main's umask keeps it private */
    if (server->socket < 0)
        return FAIL(error, ERROR_FAILED, "cannot listen on %s: %s", path, strerror(errno));
    return group == NO_GROUP || open_to_group(path, group, error);
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status == 0)
        connection_accept(&CONTAINER_OF(listener, struct server, listener)->connections, listener);
    else
        log_line(LOG_WARNING, "cannot accept a client: %s", uv_strerror(status));
}

void server_start(struct server *server, uv_loop_t *loop, struct queue *queue, struct limits limits)
{
    limits_measure_disk(&limits, queue->ledger.state_folder, &queue->ledger.accounts);
    connections_init(&server->connections, loop, queue, limits);
    uv_pipe_init(loop, &server->listener, false);
    if (server->is_connected) {
        connection_attend(&server->connections, server->socket);
        return;
    }
    uv_pipe_open(&server->listener, server->socket);
    uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    log_line(LOG_INFO, "listening on %s", server->path ? server->path : "the socket from systemd");
}

void server_stop(struct server *server)
{
    if (server->socket < 0)
        return;
    if (server->path)
        unlink(server->path);
    if (server->connections.queue) {
        uv_close((uv_handle_t *)&server->listener, nullptr);
        connections_close(&server->connections);
    } else {
        close(server->socket);
    }
    server->socket = -1;
}
