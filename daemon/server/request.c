#include "daemon/server/request.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"

struct request *request_create(struct caller *caller, size_t size)
{
    struct request *request = NEW(struct request);
    *request = (struct request){caller, caller->queue, .id = json_null(), .size = size};
    LIST_INSERT_HEAD(&caller->requests, request, link);
    caller->request_count++;
    caller->request_bytes += size;
    return request;
}

void request_expect_bytes(struct request *request, uint64_t size)
{
    if (size > 0)
        request->caller->receiver = request;
    channel_expect(&request->caller->channel, size);
}

void request_skip_bytes(struct request *request)
{
    if (request->caller->receiver != request)
        return;
    request->caller->receiver = nullptr;
    channel_skip(&request->caller->channel);
}

static void respond(struct request *request, const char *key, json_t *value,
                    const struct blob *bytes)
{
    struct caller *caller = request->caller;
    if (!request->id) {
        json_decref(value);
        return;
    }
    json_t *reply = json_pack("{ss sO so}", "jsonrpc", "2.0", "id", request->id, key, value);
    if (caller->held_replies)
        json_array_append_new(caller->held_replies, reply);
    else
        channel_send(&caller->channel, reply, bytes);
}

void request_send(struct request *request, json_t *result, const struct blob *bytes)
{
    respond(request, "result", result, bytes);
}

void request_begin_long_reply(struct request *request, FILE *text)
{
    request->is_replying = true;
    request->caller->held_replies = json_array();
    fputs("{\"jsonrpc\":\"2.0\",\"id\":", text);
    json_dumpf(request->id, text, JSON_ENCODE_ANY | JSON_PRECISION);
    fputs(",\"result\":", text);
}

static void send_held_replies(struct caller *caller)
{
    json_t *replies = caller->held_replies;
    caller->held_replies = nullptr;
    for (size_t i = 0; i < json_array_size(replies); i++)
        channel_send(&caller->channel, json_incref(json_array_get(replies, i)), nullptr);
    json_decref(replies);
}

void request_finish(struct request *request)
{
    struct caller *caller = request->caller;
    if (request->is_replying)
        send_held_replies(caller);
    request_skip_bytes(request);
    LIST_REMOVE(request, link);
    caller->request_count--;
    caller->request_bytes -= request->size;
    caller->answered(caller, request);
    json_decref(request->id);
    json_decref(request->params);
    free(request);
}

void request_reply(struct request *request, json_t *result)
{
    request_send(request, result, nullptr);
    request_finish(request);
}

void request_refuse(struct request *request, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    respond(request, "error",
            json_pack("{si so}", "code", code, "message",
                      message ? message : json_string("the request is not UTF-8")),
            nullptr);
    request_finish(request);
}

void request_fail(struct request *request, const struct error *error)
{
    request_refuse(request, error->code, "%s", error->message);
}

bool check_owner(const struct request *request, const struct job *job, struct error *error)
{
    return account_controls(request->caller->account, job->record.uid) ||
           FAIL(error, ERROR_REFUSED, "job %" PRId64 " belongs to %s", job->record.id,
                job->record.user);
}

bool check_administrator(const struct request *request, const char *action, struct error *error)
{
    return request->caller->account->is_administrator ||
           FAIL(error, ERROR_REFUSED, "only the administrator may %s", action);
}

bool request_params_done(struct request *request)
{
    struct error error;
    if (nothing_left(request->params, &error))
        return true;
    request_fail(request, &error);
    return false;
}
