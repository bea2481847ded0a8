/* The connection to the daemon. It is made at the first call. */
#ifndef GPUD_CLIENT_LINK_H
#define GPUD_CLIENT_LINK_H

#include <stdio.h>

#include "client/payload.h"

struct link {
    char *socket_path;
    bool may_start_daemon, is_solo;
    /* Once it has been connected, a call outlasts a restart of the daemon by being sent again. */
    bool patient;
    double deadline; /* of clock_seconds: the command waits for nothing beyond it */
    bool was_connected;
    FILE *input;
};

/* `socket_path` may be nullptr. A daemon that is chosen but down is an error, never a second
 * queue. */
void link_init(struct link *link, const char *socket_path, bool private);

/* Makes it a link to a solo daemon, which cannot be reached again. `folder` is for messages. */
void link_adopt(struct link *link, int connection, const char *folder);

void link_destroy(struct link *link);

/* Takes `params` over. Returns the result, or nullptr. */
json_t *link_call(struct link *link, const char *method, json_t *params, struct error *error);
json_t *link_call_with(struct link *link, const char *method, json_t *params,
                       const struct payload *payload, struct error *error);
json_t *link_call_on_job(struct link *link, const char *method, int64_t id, struct error *error);

/* Pipelining: post calls that are numbered from 0, then collect as many replies, in that order.
 * link_post takes `params` over, and `payload` may be nullptr. */
bool link_post(struct link *link, const char *method, size_t number, json_t *params,
               const struct payload *payload, struct error *error);
json_t *link_collect(struct link *link, size_t count);

/* Borrowed from the reply; or nullptr. */
json_t *link_result_in(const struct link *link, const json_t *reply, struct error *error);

/* The bytes that follow a reply. Gives fewer if the connection is lost. */
size_t link_read(struct link *link, void *bytes, size_t size);
void link_disconnect(struct link *link);

#endif
