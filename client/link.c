#include "client/link.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/console.h"
#include "client/interrupt.h"
#include "client/private_daemon.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "common/unix_socket.h"

#define SYSTEM_FOLDER "/run/gpud"
#define PATIENCE_SECONDS 300
#define FIRST_PAUSE_SECONDS 0.02
#define LONGEST_PAUSE_SECONDS 1
#define POLL_MILLISECONDS 100
#define GRACE_MILLISECONDS 2000

/* If systemd is restarting the private daemon, it should get there first. */
#define HEAD_START_SECONDS 3

void link_init(struct link *link, const char *socket_path, bool private)
{
    const char *from_environment = getenv("GPUD_SOCKET");
    *link = (struct link){.deadline = INFINITY};
    if (!socket_path && !private && from_environment && from_environment[0])
        socket_path = from_environment;
    if (!socket_path && !private && access(SYSTEM_FOLDER, F_OK) == 0)
        socket_path = SYSTEM_FOLDER "/" SOCKET_NAME;
    link->may_start_daemon = !socket_path;
    link->socket_path = socket_path ? text_copy(socket_path) : private_socket_path();
}

void link_disconnect(struct link *link)
{
    if (link->input)
        fclose(link->input);
    link->input = NULL;
}

void link_destroy(struct link *link)
{
    link_disconnect(link);
    free(link->socket_path);
}

static bool link_connect(struct link *link, struct error *error)
{
    int connection = unix_connect(link->socket_path);
    if (connection < 0 && link->may_start_daemon && (errno == ENOENT || errno == ECONNREFUSED))
        connection = private_daemon_start(link->socket_path, error);
    else if (connection < 0)
        error_set(error, ERROR_NO_DAEMON, "no daemon answers at %s: %s", link->socket_path,
                  strerror(errno));
    if (connection < 0)
        return false;
    link->input = fdopen(connection, "r");
    link->was_connected = true;
    return link->input || FAIL(error, ERROR_FAILED, "%s", strerror(errno));
}

/* A daemon that is stopped or hung must not hold a command past its deadline or a signal. */
static bool answers(const struct link *link)
{
    struct pollfd reply = {fileno(link->input), POLLIN};
    while (clock_seconds() < link->deadline && !interrupt_signal())
        if (poll(&reply, 1, POLL_MILLISECONDS) > 0)
            return true;
    return poll(&reply, 1, GRACE_MILLISECONDS) > 0;
}

struct call {
    char *line;
    const struct payload *payload; /* or NULL */
};

static json_t *receive(struct link *link)
{
    char *line = NULL;
    size_t room = 0;
    json_t *reply =
        answers(link) && getline(&line, &room, link->input) > 0 ? json_loads(line, 0, NULL) : NULL;
    free(line);
    return reply;
}

static json_t *exchange(struct link *link, const struct call *call, struct error *error)
{
    if (!link->input && !link_connect(link, error))
        return NULL;
    int socket = fileno(link->input);
    enum sending sending = write_all(socket, call->line, strlen(call->line)) ? SENT : CUT_OFF;
    if (sending == SENT && call->payload && call->payload->count > 0)
        sending = payload_send(call->payload, socket, error);
    json_t *reply = sending == NOT_SENDING ? NULL : receive(link);
    if (!reply && sending != NOT_SENDING)
        error_set(error, ERROR_NO_DAEMON, "the daemon at %s gave no answer", link->socket_path);
    if (!reply || sending != SENT)
        link_disconnect(link);
    return reply;
}

/* Trouble with an input is the only kind that waiting cannot mend. */
static bool may_pass(const struct error *error)
{
    return error->code != ERROR_PARAMS && !interrupt_signal();
}

static json_t *exchange_patiently(struct link *link, const struct call *call, struct error *error)
{
    json_t *reply = exchange(link, call, error);
    if (reply || !link->patient || !link->was_connected || !may_pass(error) ||
        clock_seconds() >= link->deadline)
        return reply;
    say("the daemon has gone; waiting for it to come back");
    double deadline = fmin(clock_seconds() + PATIENCE_SECONDS, link->deadline);
    double pause = FIRST_PAUSE_SECONDS, head_start = clock_seconds() + HEAD_START_SECONDS;
    bool is_private = link->may_start_daemon;
    while (!reply && clock_seconds() < deadline && may_pass(error)) {
        clock_sleep(pause);
        pause += (LONGEST_PAUSE_SECONDS - pause) / 50;
        link->may_start_daemon = is_private && clock_seconds() > head_start;
        reply = exchange(link, call, error);
    }
    link->may_start_daemon = is_private;
    return reply;
}

json_t *link_call_with(struct link *link, const char *method, json_t *params,
                       const struct payload *payload, struct error *error)
{
    json_t *message =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    if (!message) {
        error_set(error, ERROR_PARAMS, "the arguments are not valid UTF-8");
        return NULL;
    }
    char *text = json_dumps(message, JSON_COMPACT), *request = text_format("%s\n", text);
    json_t *reply = exchange_patiently(link, &(struct call){request, payload}, error);
    json_t *result = json_incref(json_object_get(reply, "result"));
    const json_t *refusal = json_object_get(reply, "error");
    if (reply && !result)
        error_set(error, (enum error_code)field_integer(refusal, "code"), "%s",
                  field_text(refusal, "message") ? field_text(refusal, "message")
                                                 : "the reply is not gpud's");
    json_decref(reply);
    json_decref(message);
    free(request);
    free(text);
    return result;
}

json_t *link_call(struct link *link, const char *method, json_t *params, struct error *error)
{
    return link_call_with(link, method, params, NULL, error);
}

json_t *link_call_on_job(struct link *link, const char *method, int64_t id, struct error *error)
{
    return link_call(link, method, json_pack("{sI}", "id", (json_int_t)id), error);
}

size_t link_read(struct link *link, void *bytes, size_t size)
{
    size_t count = fread(bytes, 1, size, link->input);
    if (count < size)
        link_disconnect(link);
    return count;
}
