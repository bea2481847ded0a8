#include "client/payload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/console.h"
#include "client/interrupt.h"
#include "common/unix_socket.h"

constexpr int POLL_MILLISECONDS = 100;

uint64_t payload_size(const struct payload *payload)
{
    uint64_t size = 0;
    for (size_t i = 0; i < payload->count; i++)
        size += array_bytes(&payload->inputs[i].array);
    return size;
}

static bool has_changed(const struct input *input)
{
    struct stat now;
    return !input->bytes && (fstat(input->file, &now) != 0 || now.st_size != input->about.st_size ||
                             memcmp(&now.st_mtim, &input->about.st_mtim, sizeof now.st_mtim) != 0);
}

/* A file's pages go into the socket without being copied. */
static ssize_t send_some(const struct input *input, int socket, uint64_t done)
{
    size_t size = MIN(array_bytes(&input->array) - done, SOCKET_BYTES);
    off_t offset = input->offset + (off_t)done;
    return input->bytes ? write(socket, (const char *)input->bytes + done, size)
                        : sendfile(socket, input->file, &offset, size);
}

static enum sending send_input(const struct input *input, struct pollfd daemon, struct meter *meter,
                               struct error *error)
{
    for (uint64_t done = 0; done < array_bytes(&input->array);) {
        poll(&daemon, 1, POLL_MILLISECONDS);
        if (daemon.revents & ~POLLOUT)
            return CUT_OFF;
        if (interrupt_signal()) {
            error_set(error, ERROR_FAILED, "interrupted before the job was queued");
            return NOT_SENDING;
        }
        ssize_t count = has_changed(input) ? 0 : send_some(input, daemon.fd, done);
        if (count < 0 && (errno == EPIPE || errno == ECONNRESET))
            return CUT_OFF;
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
            (void)input_fails(input, error, "%s",
                              count == 0 ? "it changed before it was all sent" : strerror(errno));
            return NOT_SENDING;
        }
        done += (uint64_t)MAX(count, 0);
        meter_add(meter, (uint64_t)MAX(count, 0));
    }
    return SENT;
}

enum sending payload_send(const struct payload *payload, int socket, bool is_pipelined,
                          struct error *error)
{
    struct meter meter = meter_start("sending", payload_size(payload));
    enum sending outcome = SENT;
    struct pollfd daemon = {socket, is_pipelined ? POLLOUT : POLLIN | POLLOUT};
    int flags = fcntl(socket, F_GETFL);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    fcntl(socket, F_SETFL, flags | O_NONBLOCK);
    for (size_t i = 0; i < payload->count && outcome == SENT; i++)
        outcome = send_input(&payload->inputs[i], daemon, &meter, error);
    fcntl(socket, F_SETFL, flags);
    console_clear_progress();
    return outcome;
}

void payload_clear(struct payload *payload)
{
    for (size_t i = 0; i < payload->count; i++)
        input_close(&payload->inputs[i]);
}
