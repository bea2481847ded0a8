/* One end of the channel between the daemon and a lane of a worker. It carries the messages of
 * messages.h, each with any small arrays attached as bytes. */
#ifndef GPUD_WORKER_MAILBOX_H
#define GPUD_WORKER_MAILBOX_H

#include "daemon/base/blob.h"
#include "daemon/base/channel.h"

struct mailbox;

struct mailbox_events {
    /* The handler may keep the attachment, by setting it to nullptr. */
    void (*message)(struct mailbox *mailbox, const json_t *message, struct blob **attachment);
    void (*ended)(struct mailbox *mailbox);
    void (*closed)(struct mailbox *mailbox); /* optional: the memory may go now */
};

struct mailbox {
    struct channel channel;
    const struct mailbox_events *events;
    json_t *message; /* whose attachment is arriving */
    struct blob *attachment;
};

/* Connect the channel's pipe, then call channel_read. */
void mailbox_init(struct mailbox *mailbox, uv_loop_t *loop, const struct mailbox_events *events);

/* Takes the message over. */
void mailbox_send(struct mailbox *mailbox, json_t *message, const struct blob *attachment);

#endif
