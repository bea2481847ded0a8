/* A request's line, through JSON-RPC and a submit's form to the estimate of its job's memory. */
#include <stdlib.h>

#include "daemon/options.h"
#include "daemon/server/job_form.h"
#include "daemon/server/methods.h"
#include "daemon/server/rpc.h"
#include "tests/fuzz/fuzz.h"

static void ignore_answer(struct caller *, struct request *)
{
}

/* Its channel is closed, so answers are made and then dropped. */
static struct caller *the_caller(void)
{
    static const struct roster roster = {
        {{"gpu0", .has_doubles = true, .memory = 1LL << 36, .largest_buffer = 1LL << 34}}, 1};
    static struct station station = {{{"gpu0"}}};
    static struct queue queue = {{.roster = &roster}, .stations = &station, .station_count = 1};
    static struct account account;
    static struct limits limits;
    static struct caller caller = {
        .queue = &queue, .limits = &limits, .account = &account, .answered = ignore_answer};
    if (!caller.channel.events) {
        static const struct channel_events none;
        limits = options_default().limits;
        channel_init(&caller.channel, uv_default_loop(), &none, limits.request_bytes);
        channel_close(&caller.channel);
    }
    return &caller;
}

static bool check_job(struct request *request, struct error *error)
{
    struct job_form form;
    bool accepted = form_read(&form, request->params, error);
    for (size_t i = 0; accepted && i < form.inputs.count; i++)
        if (form.inputs.jobs[i])
            form.inputs.arrays[i] = (struct array){DTYPE_COMPLEX64, 2, {3, 1000}};
    accepted = accepted && form_check(&form, request->params, request->queue, error);
    if (accepted && (form.record.disk_bytes <= 0 || form.fit.memory == 0))
        abort();
    form_clear(&form);
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct request *request = rpc_parse(the_caller(), (const char *)bytes, size);
    struct error error;
    if (request && request->method->handle == method_submit && !check_job(request, &error))
        request_fail(request, &error);
    else if (request)
        request_reply(request, json_object());
    return 0;
}
