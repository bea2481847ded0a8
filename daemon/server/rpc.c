#include "daemon/server/rpc.h"

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/server/methods.h"

/* Of a request that may wait for its turn unchecked. Parsed, a line is many times as large. */
constexpr int LONGEST_WAITING_LINE = 16384;

static const struct method methods[] = {
    {"submit", method_submit},
    {"check", method_check},
    {"status", .on_job = method_status, .is_public = true},
    {"list", method_list, .holds_up_later = true},
    {"wait", .on_job = method_wait, .is_public = true},
    {"result", .on_job = method_result, .holds_up_later = true, .awaits_earlier = true},
    {"log", .on_job = method_log, .holds_up_later = true},
    {"cancel", .on_job = method_cancel},
    {"pause", .on_job = method_pause},
    {"resume", .on_job = method_resume},
    {"retry", .on_job = method_retry},
    {"rm", .on_job = method_rm},
    {"rm", method_rm_matching, .holds_up_later = true},
    {"devices", method_devices},
    {"metrics", method_metrics},
    {"stats", method_stats, .holds_up_later = true},
    {"shutdown", method_shutdown},
};

/* jansson's own limit is fixed, and far deeper than any request. */
static bool check_nesting(const char *line, size_t length, int64_t most, struct error *error)
{
    int64_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < length && depth <= most; i++) {
        if (line[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += line[i] == '\\';
        else
            depth += (line[i] == '[' || line[i] == '{') - (line[i] == ']' || line[i] == '}');
    }
    return depth <= most ||
           FAIL(error, ERROR_PARSE, "a request may nest %d deep at most (max-nesting)", (int)most);
}

static bool read_message(struct request *request, json_t *message, struct error *error)
{
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    const char *name = field_text(message, "method");
    if (!json_is_object(message))
        return FAIL(error, ERROR_REQUEST, "a request is one JSON object, on a line of its own");
    if (id && !json_is_string(id) && !json_is_number(id) && !json_is_null(id))
        return FAIL(error, ERROR_REQUEST, "a request's id must be a number or a string");
    request->id = id ? json_incref(id) : json_null();
    if (!field_is(message, "jsonrpc", "2.0") || !name)
        return FAIL(error, ERROR_REQUEST, "a request needs \"jsonrpc\":\"2.0\" and a \"method\"");
    if (!id)
        request->id = nullptr;

    /* Of two rows with one name, the second is for a request that names no job. */
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, name) == 0 &&
            !(request->method && json_object_get(params, "id")))
            request->method = &methods[i];
    if (!request->method)
        return FAIL(error, ERROR_METHOD, "there is no method '%s'", name);
    if (params && !json_is_object(params))
        return FAIL(error, ERROR_PARAMS, "params must be an object");
    if (request->method->holds_up_later && request->size > LONGEST_WAITING_LINE)
        return FAIL(error, ERROR_PARAMS, "the parameters of %s are too long", name);
    request->params = params ? json_incref(params) : json_object();
    return true;
}

static bool read_line(struct request *request, const char *line, size_t length, struct error *error)
{
    json_error_t syntax;
    json_t *message = json_loadb(line, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &syntax);
    bool understood =
        message ? read_message(request, message, error)
                : FAIL(error, ERROR_PARSE, "bad JSON at column %d: %s", syntax.column, syntax.text);
    json_decref(message);
    return understood;
}

struct request *rpc_parse(struct caller *caller, const char *line, size_t length)
{
    struct request *request = request_create(caller, length);
    struct error error;
    if (check_nesting(line, length, caller->limits->nesting, &error) &&
        read_line(request, line, length, &error))
        return request;
    request_fail(request, &error);
    return nullptr;
}

static void call_on_job(void *context, struct job *job, const struct error *error)
{
    struct request *request = context;
    struct error refusal;
    if (!job)
        request_fail(request, error);
    else if (!request->method->is_public && !check_owner(request, job, &refusal))
        request_fail(request, &refusal);
    else
        request->method->on_job(request, job);
}

static void find_job(struct request *request)
{
    struct error error;
    int64_t id = 0;
    if (require(request->params, "id", &error) && take_integer(request->params, "id", &id, &error))
        ledger_fetch(&request->queue->ledger, id, call_on_job, request);
    else
        request_fail(request, &error);
}

void rpc_call(struct request *request)
{
    const struct method *method = request->method;
    if (method->on_job)
        find_job(request);
    else
        method->handle(request);
}
