/* The listening socket and its connections. */
#ifndef GPUD_SERVER_SERVER_H
#define GPUD_SERVER_SERVER_H

#include "daemon/server/connection.h"

struct server {
    uv_pipe_t listener;
    const char *path;
    int socket;
    struct connections connections;
};

/* Makes the socket, for its owner alone. */
bool server_bind(struct server *server, const char *path, struct error *error);
void server_start(struct server *server, uv_loop_t *loop, struct queue *queue);

/* Also undoes a server_bind that was not followed by server_start. */
void server_stop(struct server *server);

#endif
