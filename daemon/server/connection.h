/* A client's connection: who it is, and how many of its requests are taken on at once. */
#ifndef GPUD_SERVER_CONNECTION_H
#define GPUD_SERVER_CONNECTION_H

#include "daemon/queue/queue.h"
#include "daemon/server/limits.h"

struct connections {
    struct queue *queue;
    struct limits limits;
    LIST_HEAD(, connection) open;
    uv_timer_t patrol;
};

void connections_init(struct connections *connections, uv_loop_t *loop, struct queue *queue,
                      struct limits limits);
void connection_accept(struct connections *connections, uv_stream_t *listener);

/* The daemon stops when this one ends. */
void connection_attend(struct connections *connections, int socket);

void connections_close(struct connections *connections);

#endif
