#include "daemon/server/connection.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/units.h"
#include "daemon/server/rpc.h"

/* Past these, a client's further requests stay unread, so it cannot make the daemon grow. */
constexpr int MOST_REQUESTS = 1024;
constexpr size_t MOST_REQUEST_BYTES = 1 << 20;
constexpr size_t MOST_UNREAD_REPLY_BYTES = 1 << 20;

/* Then the other clients, and the workers, have their turn. */
constexpr double TURN_SECONDS = 1e-3;

/* A line this long takes many turns' time, so an ordinary user's connection then rests. */
constexpr size_t LONG_LINE_BYTES = 64 << 10;
constexpr int RESTS_FOR_A_LONG_LINE = 9;

constexpr int PATROL_MILLISECONDS = 100;

struct connection {
    struct caller caller;
    LIST_ENTRY(connection) link;
    struct request *alone; /* waiting for its turn, or having it */
    bool alone_has_begun;
    bool channel_closed, is_counted, is_lifeline;
    double turn_seconds, rests_until;
    uv_idle_t review; /* decisions wait for the loop, so that no method is re-entered */
};

static struct connection *connection_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct connection, caller.channel);
}

static void hang_up(struct connection *connection)
{
    channel_close(&connection->caller.channel);
}

static bool has_room(const struct connection *connection)
{
    const struct caller *caller = &connection->caller;
    return !connection->alone && caller->request_count < MOST_REQUESTS &&
           caller->request_bytes < MOST_REQUEST_BYTES && connection->turn_seconds < TURN_SECONDS &&
           connection->rests_until == 0 &&
           uv_stream_get_write_queue_size((const uv_stream_t *)&caller->channel.pipe) <
               MOST_UNREAD_REPLY_BYTES;
}

static void on_review_closed(uv_handle_t *review)
{
    free(CONTAINER_OF(review, struct connection, review));
}

static void abandon_requests(struct caller *caller)
{
    for (struct request *request = LIST_FIRST(&caller->requests), *next; request; request = next) {
        next = LIST_NEXT(request, link);
        if (request->advance)
            request->advance(request);
    }
}

static void begin_if_alone(struct connection *connection)
{
    struct request *request = connection->alone;
    if (!request || connection->alone_has_begun ||
        (request->method->awaits_earlier && connection->caller.request_count > 1))
        return;
    connection->alone_has_begun = true;
    rpc_call(request);
}

static void on_review(uv_idle_t *review)
{
    struct connection *connection = CONTAINER_OF(review, struct connection, review);
    struct caller *caller = &connection->caller;
    uv_idle_stop(review);
    connection->turn_seconds = 0;
    if (connection->channel_closed)
        abandon_requests(caller);
    begin_if_alone(connection);

    if (connection->channel_closed && caller->request_count == 0) {
        LIST_REMOVE(connection, link);
        uv_close((uv_handle_t *)review, on_review_closed);
    } else if (caller->channel.at_end && caller->request_count == 0 &&
               caller->channel.writes == 0) {
        hang_up(connection);
    } else {
        channel_read(&caller->channel, has_room(connection));
    }
}

static void review_soon(struct connection *connection)
{
    uv_idle_start(&connection->review, on_review);
}

static void on_answered(struct caller *caller, struct request *request)
{
    struct connection *connection = CONTAINER_OF(caller, struct connection, caller);
    if (request == connection->alone) {
        connection->alone = nullptr;
        connection->alone_has_begun = false;
        caller->drained = nullptr;
    }
    review_soon(connection);
}

static bool is_blank(const char *line, size_t length)
{
    return length == 0 || (length == 1 && line[0] == '\r');
}

static void on_line(struct channel *channel, const char *line, size_t length)
{
    struct connection *connection = connection_of(channel);
    double start = clock_seconds();
    struct request *request =
        is_blank(line, length) ? nullptr : rpc_parse(&connection->caller, line, length);
    if (request && request->method->holds_up_later)
        connection->alone = request;
    else if (request)
        rpc_call(request);
    double seconds = clock_seconds() - start;
    connection->turn_seconds += seconds;
    if (length > LONG_LINE_BYTES && !connection->caller.account->is_administrator)
        connection->rests_until = clock_seconds() + RESTS_FOR_A_LONG_LINE * seconds;
    if (!has_room(connection))
        channel_read(channel, false);
    review_soon(connection);
}

/* A client that only shut its own direction, as socat does, still gets its answers. */
static bool still_listens(struct channel *channel)
{
    struct pollfd peer = {};
    uv_fileno((uv_handle_t *)&channel->pipe, &peer.fd);
    return poll(&peer, 1, 0) == 0;
}

static void on_received(struct channel *channel)
{
    struct caller *caller = &connection_of(channel)->caller;
    struct request *receiver = caller->receiver;
    if (channel->expected == 0)
        caller->receiver = nullptr;
    if (receiver && receiver->advance)
        receiver->advance(receiver);
}

static void on_ended(struct channel *channel, enum channel_end why)
{
    struct connection *connection = connection_of(channel);
    if (why == CHANNEL_LINE_TOO_LONG) {
        request_refuse(request_create(&connection->caller, 0), ERROR_REQUEST,
                       "a request may be %s bytes at most (max-request-size); send large arrays as "
                       "bytes after it",
                       format_count(channel->longest_line).text);
    } else if (why == CHANNEL_BROKEN || !still_listens(channel)) {
        hang_up(connection);
    }
    on_received(channel);
    review_soon(connection);
}

static void on_written(struct channel *channel)
{
    struct connection *connection = connection_of(channel);
    if (channel->writes == 0 && connection->caller.drained)
        connection->caller.drained(connection->alone);
    review_soon(connection);
}

static void on_closed(struct channel *channel)
{
    struct connection *connection = connection_of(channel);
    connection->channel_closed = true;
    if (connection->is_counted)
        connection->caller.account->connections--;
    if (connection->is_lifeline && !connection->caller.queue->stopping)
        raise(SIGTERM);
    review_soon(connection);
}

static bool identify(struct caller *caller)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    int socket;
    if (uv_fileno((uv_handle_t *)&caller->channel.pipe, &socket) != 0 ||
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    caller->account = account_of(&caller->queue->ledger.accounts, peer.uid);
    return true;
}

/* A client that has hung up already will be gone in a moment, and must not keep others out. */
static void admit(struct connection *connection)
{
    struct caller *caller = &connection->caller;
    bool is_there = still_listens(&caller->channel);
    if (is_there && caller->account->connections >= caller->limits->connections) {
        request_refuse(request_create(caller, 0), ERROR_REFUSED,
                       "a user may have %s connections at once (max-connections)",
                       format_count((uint64_t)caller->limits->connections).text);
        hang_up(connection);
        return;
    }
    connection->is_counted = is_there;
    caller->account->connections += is_there;
    channel_read(&caller->channel, true);
}

static struct connection *connection_create(struct connections *connections)
{
    uv_loop_t *loop = connections->patrol.loop;
    static const struct channel_events events = {on_line, on_ended, on_written, on_closed,
                                                 on_received};
    struct connection *connection = NEW(struct connection);
    struct caller *caller = &connection->caller;
    caller->queue = connections->queue;
    caller->limits = &connections->limits;
    caller->answered = on_answered;
    channel_init(&caller->channel, loop, &events, caller->limits->request_bytes);
    uv_idle_init(loop, &connection->review);
    LIST_INSERT_HEAD(&connections->open, connection, link);
    return connection;
}

/* `status` is that of opening its pipe. */
static void greet(struct connection *connection, int status)
{
    if (status == 0 && identify(&connection->caller))
        admit(connection);
    else
        hang_up(connection);
}

void connection_accept(struct connections *connections, uv_stream_t *listener)
{
    struct connection *connection = connection_create(connections);
    greet(connection, uv_accept(listener, (uv_stream_t *)&connection->caller.channel.pipe));
}

void connection_attend(struct connections *connections, int socket)
{
    struct connection *connection = connection_create(connections);
    connection->is_lifeline = true;
    greet(connection, uv_pipe_open(&connection->caller.channel.pipe, socket));
}

/* A connection that is not being read would never show that its client has gone. One that is only
 * between two turns still has its requests carried out. */
static void inspect(struct connection *connection)
{
    struct channel *channel = &connection->caller.channel;
    if (!channel_is_open(channel) || connection->rests_until > clock_seconds())
        return;
    if (connection->rests_until > 0) {
        connection->rests_until = 0;
        review_soon(connection);
    } else if (connection->turn_seconds < TURN_SECONDS && (channel->at_end || !channel->reading) &&
               !still_listens(channel)) {
        hang_up(connection);
    }
}

static void on_patrol(uv_timer_t *patrol)
{
    struct connection *connection;
    LIST_FOREACH (connection, &CONTAINER_OF(patrol, struct connections, patrol)->open, link)
        inspect(connection);
}

void connections_init(struct connections *connections, uv_loop_t *loop, struct queue *queue,
                      struct limits limits)
{
    *connections = (struct connections){queue, limits};
    uv_timer_init(loop, &connections->patrol);
    uv_timer_start(&connections->patrol, on_patrol, PATROL_MILLISECONDS, PATROL_MILLISECONDS);
}

void connections_close(struct connections *connections)
{
    struct connection *connection;
    uv_close((uv_handle_t *)&connections->patrol, nullptr);
    LIST_FOREACH (connection, &connections->open, link)
        hang_up(connection);
}
