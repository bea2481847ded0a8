/* The listening socket and its connections. */
#ifndef GPUD_SERVER_SERVER_H
#define GPUD_SERVER_SERVER_H

#include "daemon/server/connection.h"

constexpr gid_t NO_GROUP = (gid_t)-1;

struct server {
    uv_pipe_t listener;
    const char *path; /* nullptr if the socket is systemd's, and must outlast the daemon */
    int socket;
    bool is_connected; /* the socket is no listener, but the only client's connection */
    struct connections connections;
};

/* Takes the socket that systemd passed, or else makes one, for its owner and `group` alone. */
bool server_bind(struct server *server, const char *path, gid_t group, struct error *error);
void server_start(struct server *server, uv_loop_t *loop, struct queue *queue,
                  struct limits limits);

/* Also undoes a server_bind that was not followed by server_start. */
void server_stop(struct server *server);

#endif
