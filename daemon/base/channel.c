#include "daemon/base/channel.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "common/memory.h"

constexpr int READ_BYTES = 4096;

struct write {
    uv_write_t request;
    char *owned;
};

static uv_stream_t *stream_of(struct channel *channel)
{
    return (uv_stream_t *)&channel->pipe;
}

bool channel_is_open(const struct channel *channel)
{
    return !uv_is_closing((const uv_handle_t *)&channel->pipe);
}

void channel_init(struct channel *channel, uv_loop_t *loop, const struct channel_events *events,
                  size_t longest_line)
{
    *channel = (struct channel){.events = events, longest_line};
    uv_pipe_init(loop, &channel->pipe, false);
    channel->pipe.data = channel;
}

static void end(struct channel *channel, enum channel_end why)
{
    channel->at_end = true;
    uv_read_stop(stream_of(channel));
    if (channel_is_open(channel))
        channel->events->ended(channel, why);
}

static void deliver_line(struct channel *channel)
{
    const char *line = channel->input + channel->consumed;
    const char *newline =
        memchr(channel->input + channel->scanned, '\n', channel->filled - channel->scanned);
    channel->scanned = newline ? (size_t)(newline + 1 - channel->input) : channel->filled;
    if (channel->scanned - channel->consumed > channel->longest_line) {
        channel->scanned = channel->filled;
        end(channel, CHANNEL_LINE_TOO_LONG);
    } else if (newline) {
        channel->consumed = channel->scanned;
        channel->events->line(channel, line, (size_t)(newline - line));
    }
}

static void count_received(struct channel *channel, size_t count)
{
    channel->expected -= count;
    if (channel->skipping)
        return;
    channel->target += count;
    channel->room -= count;
    if (channel->room == 0)
        channel->events->received(channel);
}

/* Those that were read along with a line. */
static void deliver_bytes(struct channel *channel)
{
    size_t count = MIN(channel->filled - channel->consumed,
                       channel->skipping ? channel->expected : channel->room);
    if (!channel->skipping)
        memcpy(channel->target, channel->input + channel->consumed, count);
    channel->scanned = channel->consumed += count;
    count_received(channel, count);
}

static bool wants_input(const struct channel *channel)
{
    return channel_is_open(channel) &&
           (channel->expected > 0 ? channel->skipping || channel->room > 0 : channel->reading);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);
static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer);

/* A handler may pause, resume or close the channel, so the state is read anew each time round. */
static void deliver(struct channel *channel)
{
    if (channel->delivering)
        return;
    channel->delivering = true;
    while (wants_input(channel) && channel->scanned < channel->filled) {
        if (channel->expected > 0)
            deliver_bytes(channel);
        else
            deliver_line(channel);
    }
    channel->delivering = false;
    if (wants_input(channel) && !channel->at_end)
        uv_read_start(stream_of(channel), on_allocate, on_read);
    else
        uv_read_stop(stream_of(channel));
}

static void on_allocate(uv_handle_t *handle, size_t, uv_buf_t *buffer)
{
    struct channel *channel = handle->data;
    if (channel->room > 0) {
        *buffer = uv_buf_init(channel->target, (unsigned)channel->room);
        return;
    }
    if (channel->consumed > 0) {
        channel->filled -= channel->consumed;
        channel->scanned -= channel->consumed;
        memmove(channel->input, channel->input + channel->consumed, channel->filled);
        channel->consumed = 0;
    }
    if (channel->capacity - channel->filled < READ_BYTES) {
        channel->capacity = 2 * MAX(channel->capacity, READ_BYTES);
        channel->input = reallocate(channel->input, channel->capacity, 1);
    }
    *buffer = uv_buf_init(channel->input + channel->filled,
                          (unsigned)(channel->capacity - channel->filled));
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *)
{
    struct channel *channel = stream->data;
    if (count >= 0) {
        if (channel->room > 0)
            count_received(channel, (size_t)count);
        else
            channel->filled += (size_t)count;
        deliver(channel);
        return;
    }
    const char *last_line = channel->input + channel->consumed;
    size_t length = channel->filled - channel->consumed;
    channel->at_end = true;
    channel->consumed = channel->filled;
    if (count == UV_EOF && length > 0) /* it had no newline */
        channel->events->line(channel, last_line, length);
    end(channel, count == UV_EOF ? CHANNEL_EOF : CHANNEL_BROKEN);
}

void channel_read(struct channel *channel, bool reading)
{
    if (reading == channel->reading || channel->at_end)
        return;
    channel->reading = reading;
    deliver(channel);
}

void channel_expect(struct channel *channel, uint64_t size)
{
    channel->expected = size;
    channel->skipping = false;
}

void channel_receive(struct channel *channel, char *bytes, size_t size)
{
    assert(size <= channel->expected);
    channel->target = bytes;
    channel->room = size;
    deliver(channel);
}

void channel_skip(struct channel *channel)
{
    channel->skipping = true;
    channel->room = 0;
    deliver(channel);
}

static void on_written(uv_write_t *request, int status)
{
    struct write *write = CONTAINER_OF(request, struct write, request);
    struct channel *channel = request->handle->data;
    free(write->owned);
    free(write);
    channel->writes--;
    if (status < 0)
        end(channel, CHANNEL_BROKEN);
    if (channel->events->written)
        channel->events->written(channel);
}

/* Takes the bytes over. */
static void start_write(struct channel *channel, char *bytes, size_t size)
{
    struct write *write = NEW(struct write);
    uv_buf_t buffer = uv_buf_init(bytes, (unsigned)size);
    write->owned = bytes;
    if (channel_is_open(channel) &&
        uv_write(&write->request, stream_of(channel), &buffer, 1, on_written) == 0) {
        channel->writes++;
        return;
    }
    free(bytes);
    free(write);
    end(channel, CHANNEL_BROKEN);
}

void channel_send(struct channel *channel, json_t *message, const struct blob *bytes)
{
    char *line = json_dumps(message, JSON_COMPACT | JSON_PRECISION);
    assert(line);
    json_decref(message);
    size_t length = strlen(line);
    line[length++] = '\n';
    if (bytes) {
        line = reallocate(line, length + bytes->size, 1);
        memcpy(line + length, bytes->bytes, bytes->size);
    }
    start_write(channel, line, length + blob_size(bytes));
}

void channel_send_text(struct channel *channel, char *text)
{
    start_write(channel, text, strlen(text));
}

/* libuv tells of room only by finishing a write, so the first byte that did not fit goes that
 * way. */
size_t channel_send_file(struct channel *channel, int file, off_t offset, size_t size)
{
    int socket = -1;
    char byte;
    uv_fileno((uv_handle_t *)&channel->pipe, &socket);
    ssize_t count = sendfile(socket, file, &offset, size);
    size_t sent = (size_t)MAX(count, 0);
    if (sent == size)
        return sent;
    if (pread(file, &byte, 1, offset) == 1)
        start_write(channel, memcpy(allocate(1, 1), &byte, 1), 1);
    else
        end(channel, CHANNEL_BROKEN);
    return sent + 1;
}

static void on_closed(uv_handle_t *handle)
{
    struct channel *channel = handle->data;
    free(channel->input);
    if (channel->events->closed)
        channel->events->closed(channel);
}

void channel_close(struct channel *channel)
{
    if (channel_is_open(channel))
        uv_close((uv_handle_t *)&channel->pipe, on_closed);
}
