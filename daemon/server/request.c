#include "daemon/server/request.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"

struct request *request_create(struct caller *caller)
{
    struct request *request = NEW(struct request);
    request->caller = caller;
    request->queue = caller->queue;
    LIST_INSERT_HEAD(&caller->requests, request, link);
    caller->request_count++;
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
    request->caller->receiver = NULL;
    channel_skip(&request->caller->channel);
}

static void respond(struct request *request, const char *key, json_t *value)
{
    if (request->id)
        channel_send(&request->caller->channel,
                     json_pack("{ss sO so}", "jsonrpc", "2.0", "id", request->id, key, value));
    else
        json_decref(value);
}

void request_send(struct request *request, json_t *result)
{
    respond(request, "result", result);
}

void request_finish(struct request *request)
{
    request_skip_bytes(request);
    LIST_REMOVE(request, link);
    request->caller->request_count--;
    request->caller->answered(request->caller, request);
    json_decref(request->id);
    json_decref(request->params);
    free(request);
}

void request_reply(struct request *request, json_t *result)
{
    request_send(request, result);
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
                      message ? message : json_string("the request is not UTF-8")));
    request_finish(request);
}

void request_fail(struct request *request, const struct error *error)
{
    request_refuse(request, error->code, "%s", error->message);
}

bool request_params_done(struct request *request)
{
    struct error error;
    if (nothing_left(request->params, &error))
        return true;
    request_fail(request, &error);
    return false;
}
