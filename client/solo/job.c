#include "client/solo/job.h"

#include <stdlib.h>

#include "client/job_file.h"
#include "client/job_options.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

static bool order_from_line(struct job_order *order, const struct invocation *invocation,
                            struct error *error)
{
    const struct job_line line = {invocation->words[0], strlen(invocation->words[0])};
    json_t *defaults = json_object(), *shading = json_object();
    bool is_read = add_job_options(defaults, invocation, JOB_OPTIONS & ~SHADING_OPTIONS, error) &&
                   add_job_options(shading, invocation, SHADING_OPTIONS, error) &&
                   job_file_order(&line, defaults, order, error);
    if (is_read && field_is(order->params, "kind", "render"))
        json_object_update_missing(order->params, shading);
    json_decref(defaults);
    json_decref(shading);
    return is_read && (field_text(order->params, "kind") ||
                       FAIL(error, ERROR_PARAMS, "a job needs a \"kind\", such as \"pi\""));
}

static bool set_aside(json_t *params, const char *key, char **text, struct error *error)
{
    bool is_given = json_object_get(params, key);
    *text = text_copy(field_text(params, key));
    json_object_del(params, key);
    return *text || !is_given || FAIL(error, ERROR_PARAMS, "%s must be a string", key);
}

static bool set_time_limit_aside(json_t *params, double *seconds, struct error *error)
{
    const json_t *given = field_given(params, "time_limit");
    *seconds = json_number_value(given);
    bool is_read = !json_is_string(given) ||
                   parse_duration(json_string_value(given), "time_limit", seconds, error);
    bool is_right = is_read && (!given || *seconds > 0 ||
                                FAIL(error, ERROR_PARAMS, "time_limit must be more than 0"));
    json_object_del(params, "time_limit");
    return is_right;
}

static bool cannot_follow(struct error *error)
{
    return FAIL(error, ERROR_PARAMS,
                "this job has a daemon to itself, so it cannot follow another by --after or @ID; "
                "give it that one's result as a file");
}

/* The daemon would refuse them too, but on a cluster only after the wait for a node. */
static bool check_daemon_options(const struct invocation *invocation, struct error *error)
{
    const char *interval = invocation->options[OPTION_CHECKPOINT_INTERVAL],
               *memory = invocation->options[OPTION_DEVICE_MEMORY];
    return invocation_allow(invocation, "a job with a daemon of its own",
                            ~(WITH(SOCKET) | WITH(PRIVATE)), error) &&
           (!interval || parse_duration(interval, "--checkpoint-interval", &(double){0}, error)) &&
           (!memory || parse_size(memory, "--device-memory", &(uint64_t){0}, error));
}

static bool read_destination(struct solo_job *job, const struct invocation *invocation,
                             struct error *error)
{
    json_t *output_options = json_object();
    bool is_read = set_aside(job->order.params, "output", &job->pattern, error) &&
                   destination_init(&job->destination, invocation, error) &&
                   add_job_options(output_options, invocation, OUTPUT_OPTIONS, error);
    job->output_options = digest_of_json(output_options);
    json_decref(output_options);
    if (job->destination.pattern) {
        free(job->pattern);
        job->pattern = text_copy(job->destination.pattern);
    }
    return is_read;
}

bool solo_job_init(struct solo_job *job, const struct invocation *invocation, struct error *error)
{
    static const char *const for_a_queue[] = {"priority", "key", "durable", "keep_time"};
    bool is_line = invocation->word_count == 1 && strchr(invocation->words[0], '{');
    *job = (struct solo_job){};
    if (!check_daemon_options(invocation, error) ||
        !(is_line ? order_from_line : order_from_words)(&job->order, invocation, error))
        return false;
    json_t *params = job->order.params;
    for (size_t i = 0; i < COUNT_OF(for_a_queue); i++)
        json_object_del(params, for_a_queue[i]);
    return (!json_object_get(params, "after") || cannot_follow(error)) &&
           set_aside(params, "name", &job->name, error) &&
           set_aside(params, "device", &job->device, error) &&
           set_time_limit_aside(params, &job->time_limit, error) &&
           read_destination(job, invocation, error);
}

void solo_job_clear(struct solo_job *job)
{
    order_clear(&job->order);
    free(job->name);
    free(job->device);
    free(job->pattern);
}

void solo_job_number(struct solo_job *job, size_t number)
{
    if (!job->pattern)
        return;
    json_t *labels = json_pack("{sI ss?}", "id", (json_int_t)number, "name", job->name);
    char *path = output_path(job->pattern, labels);
    free(job->pattern);
    job->destination.pattern = job->pattern = output_pattern_for(path);
    free(path);
    json_decref(labels);
}

bool solo_job_read_inputs(struct solo_job *job, struct error *error)
{
    if (!order_read_inputs(&job->order, error))
        return false;
    const json_t *inputs = json_object_get(job->order.params, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (json_is_string(json_array_get(inputs, i)))
            return cannot_follow(error);
    return true;
}

bool solo_job_identify(const struct solo_job *job, enum file_digest way, struct digest *identity,
                       struct error *error)
{
    struct digest inputs;
    if (!digest_of_payload(&job->order.payload, way, &inputs, error))
        return false;
    json_t *both = json_pack("[O s]", job->order.params, inputs.text);
    *identity = digest_of_json(both);
    json_decref(both);
    return true;
}
