#include "daemon/worker/mailbox.h"

#include <stdlib.h>

#include "common/memory.h"

constexpr int LONGEST_MESSAGE = 1 << 20;

static struct mailbox *mailbox_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct mailbox, channel);
}

static void drop_message(struct mailbox *mailbox)
{
    json_decref(mailbox->message);
    free(mailbox->attachment);
    mailbox->message = nullptr;
    mailbox->attachment = nullptr;
}

static void on_received(struct channel *channel)
{
    struct mailbox *mailbox = mailbox_of(channel);
    mailbox->events->message(mailbox, mailbox->message, &mailbox->attachment);
    drop_message(mailbox);
}

static void on_line(struct channel *channel, const char *line, size_t length)
{
    struct mailbox *mailbox = mailbox_of(channel);
    mailbox->message = json_loadb(line, length, 0, nullptr);
    size_t size = (size_t)field_integer(mailbox->message, "attached");
    if (size == 0) {
        on_received(channel);
        return;
    }
    mailbox->attachment = allocate(1, sizeof *mailbox->attachment + size);
    mailbox->attachment->size = size;
    channel_expect(channel, size);
    channel_receive(channel, mailbox->attachment->bytes, size);
}

static void on_ended(struct channel *channel, enum channel_end)
{
    mailbox_of(channel)->events->ended(mailbox_of(channel));
}

static void on_closed(struct channel *channel)
{
    struct mailbox *mailbox = mailbox_of(channel);
    drop_message(mailbox);
    if (mailbox->events->closed)
        mailbox->events->closed(mailbox);
}

void mailbox_init(struct mailbox *mailbox, uv_loop_t *loop, const struct mailbox_events *events)
{
    static const struct channel_events of_channel = {
        .line = on_line, .ended = on_ended, .closed = on_closed, .received = on_received};
    *mailbox = (struct mailbox){.events = events};
    channel_init(&mailbox->channel, loop, &of_channel, LONGEST_MESSAGE);
}

void mailbox_send(struct mailbox *mailbox, json_t *message, const struct blob *attachment)
{
    if (attachment)
        json_object_set_new(message, "attached", json_integer((json_int_t)attachment->size));
    channel_send(&mailbox->channel, message, attachment);
}
