/* One JSON-RPC request, from its arrival to its answer. A method answers exactly once, now or
 * later; that frees the request. */
#ifndef GPUD_SERVER_REQUEST_H
#define GPUD_SERVER_REQUEST_H

#include "daemon/base/channel.h"
#include "daemon/queue/queue.h"
#include "daemon/server/limits.h"

struct request;

struct method {
    const char *name;
    /* One or the other. `on_job` gets the job that the parameter "id" names. */
    void (*handle)(struct request *request);
    void (*on_job)(struct request *request, struct job *job);
    bool is_public; /* the job may be another user's */
    /* It may take long, and so holds up the connection's later requests: it is alone. */
    bool holds_up_later, awaits_earlier;
};

/* What a method may know of the connection. */
struct caller {
    struct channel channel;
    struct queue *queue;
    const struct limits *limits;
    struct account *account;
    LIST_HEAD(, request) requests;
    size_t request_count, request_bytes;
    json_t *held_replies; /* nullptr unless a long one is being written */
    void (*answered)(struct caller *caller, struct request *request);
    void (*drained)(struct request *request); /* for the request that is alone */
    struct request *receiver;                 /* the one whose bytes are still to come */
};

struct request {
    struct caller *caller;
    struct queue *queue;
    const struct method *method;
    json_t *id; /* nullptr for a notification */
    json_t *params;
    size_t size; /* of its line */
    /* Set by a method that may wait long. Called when the client has gone, and for the caller's
     * receiver when the bytes that it asked for have come or never will. */
    void (*advance)(struct request *request);
    bool is_replying; /* at length */
    void *context;    /* the method's */
    LIST_ENTRY(request) link;
};

/* Its id is null until it is known. */
struct request *request_create(struct caller *caller, size_t size);

/* So many bytes follow the request's line. The method takes them with channel_receive, and any that
 * it has not taken when it answers are skipped. */
void request_expect_bytes(struct request *request, uint64_t size);
void request_skip_bytes(struct request *request);

/* These take `result` over. After request_send, which adds any bytes, end with request_finish. */
void request_reply(struct request *request, json_t *result);
void request_send(struct request *request, json_t *result, const struct blob *bytes);
void request_finish(struct request *request);

/* Writes the answer up to its result into `text`, for the method to send with the rest of the line.
 * Other answers are held back until request_finish. */
void request_begin_long_reply(struct request *request, FILE *text);

void request_fail(struct request *request, const struct error *error);
PRINTF_LIKE(3)
void request_refuse(struct request *request, enum error_code code, const char *format, ...);

/* Whether the caller owns the job or is an administrator. */
bool check_owner(const struct request *request, const struct job *job, struct error *error);

/* `action` completes "only the administrator may ...". */
bool check_administrator(const struct request *request, const char *action, struct error *error);

/* False, with the request answered, if it has a parameter that the method did not take. */
bool request_params_done(struct request *request);

#endif
