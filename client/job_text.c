#include "client/job_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

static bool read_pi(const struct invocation *invocation, json_t *params, struct error *error)
{
    int64_t digits;
    if (invocation->word_count != 2)
        return FAIL(error, ERROR_PARAMS, "pi takes one number of digits, as in 'pi 270M'");
    if (!parse_count(invocation->words[1], "the number of digits", &digits, error))
        return false;
    json_object_set_new(params, "digits", json_integer(digits));
    json_object_set_new(params, "hex", json_boolean(invocation->options[OPTION_HEX]));
    return true;
}

static char *summarize_pi(const json_t *params)
{
    return text_format("pi %s%s", format_count((uint64_t)field_integer(params, "digits")).text,
                       field_flag(params, "hex") ? " --hex" : "");
}

static const struct kind {
    const char *name, *synopsis, *help;
    bool (*read)(const struct invocation *invocation, json_t *params, struct error *error);
    char *(*summarize)(const json_t *params);
} kinds[] = {
    {"pi", "pi DIGITS [--hex]", "pi to DIGITS places, truncated: 1000, 270M, 2.7e8, 1G", read_pi,
     summarize_pi},
};

static const struct kind *kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

static bool add_text(json_t *params, const char *key, const char *text, struct error *error)
{
    return !text || json_object_set_new(params, key, json_string(text)) == 0 ||
           FAIL(error, ERROR_PARAMS, "the %s is not valid UTF-8", key);
}

static bool add_options(json_t *params, const char *const options[OPTIONS], struct error *error)
{
    int64_t priority = 0;
    double limit = 0;
    if ((options[OPTION_PRIORITY] &&
         !parse_integer(options[OPTION_PRIORITY], "--priority", &priority, error)) ||
        (options[OPTION_TIME_LIMIT] &&
         !parse_duration(options[OPTION_TIME_LIMIT], "--time-limit", &limit, error)))
        return false;
    json_object_set_new(params, "priority", json_integer(priority));
    if (options[OPTION_TIME_LIMIT])
        json_object_set_new(params, "time_limit", json_real(limit));
    return add_text(params, "name", options[OPTION_NAME], error) &&
           add_text(params, "device", options[OPTION_DEVICE], error) &&
           add_text(params, "key", options[OPTION_KEY], error);
}

json_t *job_from_words(const struct invocation *invocation, struct error *error)
{
    const struct kind *kind = kind_named(invocation->words[0]);
    if (!kind) {
        error_set(error, ERROR_PARAMS, "there is no kind of job '%s'; try 'gpuctl %s --help'",
                  invocation->words[0], invocation->command);
        return NULL;
    }
    json_t *params = json_pack("{ss}", "kind", kind->name);
    if (kind->read(invocation, params, error) && add_options(params, invocation->options, error))
        return params;
    json_decref(params);
    return NULL;
}

char *job_summary(const json_t *job)
{
    const struct kind *kind = kind_named(field_text(job, "kind"));
    return kind ? kind->summarize(json_object_get(job, "params"))
                : text_copy(field_text(job, "kind"));
}

bool job_has_ended(const json_t *job)
{
    return field_is(job, "state", "done") || field_is(job, "state", "failed") ||
           field_is(job, "state", "cancelled");
}

bool job_succeeded(const json_t *job, struct error *error)
{
    int64_t id = field_integer(job, "id");
    const char *state = field_text(job, "state");
    if (!job_has_ended(job))
        return FAIL(error, ERROR_UNFINISHED, "job %" PRId64 " is still %s", id, state);
    if (field_is(job, "state", "failed"))
        return FAIL(error, ERROR_FAILED, "job %" PRId64 " failed: %s", id,
                    field_text(job, "reason"));
    return field_is(job, "state", "done") ||
           FAIL(error, ERROR_FAILED, "job %" PRId64 " was %s", id, state);
}

void print_job_kinds(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        printf("  %-20s%s\n", kinds[i].synopsis, kinds[i].help);
}
