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

bool server_bind(struct server *server, const char *path, struct error *error)
{
    *server = (struct server){.path = path, .socket = -1};
    if (!clear_path(path, error))
        return false;
    char *folder = parent_folder(path);
    if (make_folders(folder))
        server->socket = unix_listen(path); /* main's umask keeps it private */
    if (server->socket < 0)
        error_set(error, ERROR_FAILED, "cannot listen on %s: %s", path, strerror(errno));
    free(folder);
    return server->socket >= 0;
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status == 0)
        connection_accept(&CONTAINER_OF(listener, struct server, listener)->connections, listener);
    else
        log_line("cannot accept a client: %s", uv_strerror(status));
}

void server_start(struct server *server, uv_loop_t *loop, struct queue *queue)
{
    connections_init(&server->connections, loop, queue);
    uv_pipe_init(loop, &server->listener, false);
    uv_pipe_open(&server->listener, server->socket);
    uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    log_line("listening on %s", server->path);
}

void server_stop(struct server *server)
{
    if (server->socket < 0)
        return;
    unlink(server->path);
    if (server->connections.queue) {
        uv_close((uv_handle_t *)&server->listener, NULL);
        connections_close(&server->connections);
    } else {
        close(server->socket);
    }
    server->socket = -1;
}
