/* Lines of JSON, and runs of bytes between them, over a stream socket: to a client, or between the
 * daemon and a worker. */
#ifndef GPUD_BASE_CHANNEL_H
#define GPUD_BASE_CHANNEL_H

#include <uv.h>

#include "common/json.h"
#include "daemon/base/blob.h"

struct channel;

enum channel_end {
    CHANNEL_EOF, /* the peer may still be listening */
    CHANNEL_BROKEN,
    CHANNEL_LINE_TOO_LONG,
};

struct channel_events {
    void (*line)(struct channel *channel, const char *line, size_t length);
    void (*ended)(struct channel *channel, enum channel_end why);
    void (*written)(struct channel *channel);  /* optional: a write is over */
    void (*closed)(struct channel *channel);   /* optional: the memory may go now */
    void (*received)(struct channel *channel); /* channel_receive has filled its memory */
};

struct channel {
    uv_pipe_t pipe;
    const struct channel_events *events;
    size_t longest_line;
    char *input;
    size_t consumed, scanned, filled, capacity;
    unsigned writes; /* in flight */
    bool reading, delivering, at_end;

    uint64_t expected; /* bytes that come before the next line */
    char *target;
    size_t room; /* left at the target */
    bool skipping;
};

/* Connect channel->pipe, then call channel_read. */
void channel_init(struct channel *channel, uv_loop_t *loop, const struct channel_events *events,
                  size_t longest_line);

/* Starts or pauses the delivery of lines. */
void channel_read(struct channel *channel, bool reading);

/* From a line's handler: so many bytes follow it. No line is delivered until they have all been
 * received or skipped. */
void channel_expect(struct channel *channel, uint64_t size);

/* Reads the next of them straight into `bytes`, even while lines are paused. */
void channel_receive(struct channel *channel, char *bytes, size_t size);

/* Drops the rest of them, and gives up any memory of channel_receive. */
void channel_skip(struct channel *channel);

/* Sends a line, and then any bytes. Takes the message over. */
void channel_send(struct channel *channel, json_t *message, const struct blob *bytes);

/* Sends a part of a line that is too long to hold. Takes the text over. */
void channel_send_text(struct channel *channel, char *text);

/* Sends some of a file that is in the page cache, without copying it, and returns how much. No
 * write may be in flight. If that was not all, `written` is called when there is room for more. */
size_t channel_send_file(struct channel *channel, int file, off_t offset, size_t size);

/* Closing twice is harmless. */
void channel_close(struct channel *channel);
bool channel_is_open(const struct channel *channel);

#endif
