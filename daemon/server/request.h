/* One JSON-RPC request, from its arrival to its answer. A method answers exactly once, now or
 * later; that frees the request. */
#ifndef GPUD_SERVER_REQUEST_H
#define GPUD_SERVER_REQUEST_H

#include "daemon/base/channel.h"
#include "daemon/queue/queue.h"

struct request;

struct method {
    const char *name;
    /* One or the other. `on_job` gets the job that the parameter "id" names. */
    void (*handle)(struct request *request);
    void (*on_job)(struct request *request, struct job *job);
    /* It waits for the connection's earlier requests, and the later ones wait for it. */
    bool alone;
};

/* What a method may know of the connection. */
struct caller {
    struct channel channel;
    struct queue *queue;
    uid_t uid;
    LIST_HEAD(, request) requests;
    size_t request_count;
    void (*answered)(struct caller *caller, struct request *request);
    void (*drained)(struct request *request); /* for the request that is alone */
    struct request *receiver;                 /* the one whose bytes are still to come */
};

struct request {
    struct caller *caller;
    struct queue *queue;
    const struct method *method;
    json_t *id; /* NULL for a notification */
    json_t *params;
    /* Set by a method that may wait long: answers now, since the client has gone. */
    void (*abandon)(struct request *request);
    /* For the caller's receiver: the bytes that it asked for have come, or never will. */
    void (*on_bytes)(struct request *request);
    void *context; /* the method's */
    LIST_ENTRY(request) link;
};

struct request *request_create(struct caller *caller);

/* So many bytes follow the request's line. The method takes them with channel_receive, and any that
 * it has not taken when it answers are skipped. */
void request_expect_bytes(struct request *request, uint64_t size);
void request_skip_bytes(struct request *request);

/* These take `result` over. After request_send, end with request_finish. */
void request_reply(struct request *request, json_t *result);
void request_send(struct request *request, json_t *result);
void request_finish(struct request *request);

void request_fail(struct request *request, const struct error *error);
void request_refuse(struct request *request, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3);

/* False, with the request answered, if it has a parameter that the method did not take. */
bool request_params_done(struct request *request);

#endif
