#include "client/link.h"

#include <errno.h>
#include <grp.h>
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

#define SYSTEM_SOCKET SYSTEM_FOLDER "/" SOCKET_NAME
constexpr double PATIENCE_SECONDS = 300;
constexpr double FIRST_PAUSE_SECONDS = 0.02;
constexpr double LONGEST_PAUSE_SECONDS = 1;
constexpr int POLL_MILLISECONDS = 100;
constexpr int GRACE_MILLISECONDS = 2000;

/* If systemd is restarting the private daemon, it should get there first. */
constexpr double HEAD_START_SECONDS = 3;

void link_init(struct link *link, const char *socket_path, bool private)
{
    const char *from_environment = getenv("GPUD_SOCKET");
    *link = (struct link){.deadline = INFINITY};
    if (!socket_path && !private && from_environment && from_environment[0])
        socket_path = from_environment;
    if (!socket_path && !private && access(SYSTEM_FOLDER, F_OK) == 0)
        socket_path = SYSTEM_SOCKET;
    link->may_start_daemon = !socket_path;
    link->socket_path = socket_path ? text_copy(socket_path) : private_socket_path();
}

void link_adopt(struct link *link, int connection, const char *folder)
{
    link_destroy(link);
    *link = (struct link){text_copy(folder), .is_solo = true, .deadline = INFINITY,
                          .input = fdopen(connection, "r")};
}

void link_disconnect(struct link *link)
{
    if (link->input)
        fclose(link->input);
    link->input = nullptr;
}

void link_destroy(struct link *link)
{
    link_disconnect(link);
    free(link->socket_path);
}

static void refuse_outsider(const char *path, struct error *error)
{
    struct stat about;
    bool is_shared = stat(path, &about) == 0 && about.st_mode & S_IWGRP;
    const struct group *group = is_shared ? getgrgid(about.st_gid) : nullptr;
    if (group)
        error_set(error, ERROR_NO_DAEMON,
                  "%s is open to the group %s alone; ask to be added, and then log in again", path,
                  group->gr_name);
    else
        error_set(error, ERROR_NO_DAEMON, "cannot use %s: %s", path, strerror(EACCES));
}

static bool no_answer(const struct link *link, struct error *error)
{
    return FAIL(error, ERROR_NO_DAEMON, "the daemon at %s gave no answer", link->socket_path);
}

static bool link_connect(struct link *link, struct error *error)
{
    if (link->is_solo)
        return no_answer(link, error);
    int connection = unix_connect(link->socket_path);
    if (connection < 0 && link->may_start_daemon && (errno == ENOENT || errno == ECONNREFUSED))
        connection = private_daemon_start(link->socket_path, error);
    else if (connection < 0 && errno == EACCES)
        refuse_outsider(link->socket_path, error);
    else if (connection < 0)
        error_set(error, ERROR_NO_DAEMON, "no daemon answers at %s: %s%s", link->socket_path,
                  strerror(errno),
                  strcmp(link->socket_path, SYSTEM_SOCKET) == 0
                      ? "; see 'systemctl status gpud', or use --private"
                      : "");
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
    const struct payload *payload; /* or nullptr */
    bool is_pipelined;
};

/* Takes `params` over. */
static bool compose(struct call *call, const char *method, size_t number, json_t *params,
                    struct error *error)
{
    json_t *message = json_pack("{ss sI ss so}", "jsonrpc", "2.0", "id", (json_int_t)number,
                                "method", method, "params", params);
    if (!message)
        return FAIL(error, ERROR_PARAMS, "the arguments are not valid UTF-8");
    call->line = json_dumps(message, JSON_COMPACT);
    text_append(&call->line, "\n");
    json_decref(message);
    return true;
}

static enum sending send_call(struct link *link, const struct call *call, struct error *error)
{
    if (!link->input && !link_connect(link, error))
        return NOT_SENDING;
    int socket = fileno(link->input);
    if (!write_all(socket, call->line, strlen(call->line)))
        return CUT_OFF;
    return call->payload && call->payload->count > 0
               ? payload_send(call->payload, socket, call->is_pipelined, error)
               : SENT;
}

static json_t *receive(struct link *link)
{
    char *line = nullptr;
    size_t room = 0;
    json_t *reply = getline(&line, &room, link->input) > 0 ? json_loads(line, 0, nullptr) : nullptr;
    free(line);
    return reply;
}

json_t *link_result_in(const struct link *link, const json_t *reply, struct error *error)
{
    json_t *result = json_object_get(reply, "result");
    const json_t *refusal = json_object_get(reply, "error");
    if (field_text(refusal, "message"))
        error_set(error, (enum error_code)field_integer(refusal, "code"), "%s",
                  field_text(refusal, "message"));
    else if (!result)
        no_answer(link, error);
    return result;
}

static json_t *exchange(struct link *link, const struct call *call, struct error *error)
{
    enum sending sending = send_call(link, call, error);
    json_t *reply = sending != NOT_SENDING && answers(link) ? receive(link) : nullptr;
    if (!reply && sending != NOT_SENDING)
        no_answer(link, error);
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
    struct call call = {.payload = payload};
    json_t *reply =
        compose(&call, method, 1, params, error) ? exchange_patiently(link, &call, error) : nullptr;
    json_t *result = reply ? json_incref(link_result_in(link, reply, error)) : nullptr;
    json_decref(reply);
    free(call.line);
    return result;
}

/* If the daemon has cut the call off, its last replies say why. */
bool link_post(struct link *link, const char *method, size_t number, json_t *params,
               const struct payload *payload, struct error *error)
{
    struct call call = {.payload = payload, .is_pipelined = true};
    bool is_posted = compose(&call, method, number, params, error) &&
                     send_call(link, &call, error) != NOT_SENDING;
    free(call.line);
    return is_posted;
}

/* A request that the daemon could not read is refused without its number. */
json_t *link_collect(struct link *link, size_t count)
{
    json_t *replies = json_array(), *unnumbered = json_array(), *reply;
    for (size_t i = 0; i < count; i++)
        json_array_append_new(replies, json_null());
    for (size_t i = 0; i < count && link->input && (reply = receive(link)); i++) {
        if (json_is_integer(json_object_get(reply, "id")))
            json_array_set_new(replies, (size_t)field_integer(reply, "id"), reply);
        else
            json_array_append_new(unnumbered, reply);
    }
    for (size_t i = 0, next = 0; i < count && next < json_array_size(unnumbered); i++)
        if (json_is_null(json_array_get(replies, i)))
            json_array_set(replies, i, json_array_get(unnumbered, next++));
    json_decref(unnumbered);
    return replies;
}

json_t *link_call(struct link *link, const char *method, json_t *params, struct error *error)
{
    return link_call_with(link, method, params, nullptr, error);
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
