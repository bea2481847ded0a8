/* The bytes of a job's inputs, which follow its submit. */
#ifndef GPUD_CLIENT_PAYLOAD_H
#define GPUD_CLIENT_PAYLOAD_H

#include "client/formats/input.h"

struct payload {
    struct input inputs[MAX_INPUTS];
    size_t count;
};

uint64_t payload_size(const struct payload *payload);

enum sending {
    SENT,
    CUT_OFF,     /* the daemon has answered already, or has gone */
    NOT_SENDING, /* for a reason of our own, which the error gives */
};

/* It can be sent any number of times, as long as its files stay as they were. Unless it is
 * pipelined, an answer cuts it off. */
enum sending payload_send(const struct payload *payload, int socket, bool is_pipelined,
                          struct error *error);

void payload_clear(struct payload *payload);

#endif
