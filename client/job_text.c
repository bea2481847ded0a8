#include "client/job_text.h"

#include <inttypes.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"

constexpr int SHOWN_OF_EXPRESSION = 24;

char *job_summary(const json_t *job)
{
    const json_t *params = json_object_get(job, "params");
    const json_t *inputs = json_object_get(params, "inputs");
    const char *expression = field_text(params, "expression");
    char *summary = text_copy(field_text(job, "kind"));
    if (field_integer(params, "digits") > 0)
        text_append(&summary, " %s%s", format_count((uint64_t)field_integer(params, "digits")).text,
                    field_flag(params, "hex") ? " --hex" : "");
    if (expression)
        text_append(&summary, " '%.*s%s'", SHOWN_OF_EXPRESSION, expression,
                    strlen(expression) > SHOWN_OF_EXPRESSION ? "..." : "");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        struct array array;
        struct error ignored;
        if (field_integer(input, "job"))
            text_append(&summary, " @%" PRId64, field_integer(input, "job"));
        else if (array_from_json(input, &array, &ignored))
            text_append(&summary, " %s", format_shape(&array).text);
    }
    return summary;
}

bool job_has_ended(const json_t *job)
{
    return field_is(job, "state", "done") || field_is(job, "state", "failed") ||
           field_is(job, "state", "cancelled");
}

bool job_succeeded(const json_t *job, struct error *error)
{
    int64_t id = field_integer(job, "id");
    const char *state = field_text(job, "state"), *reason = field_text(job, "reason");
    if (!job_has_ended(job))
        return FAIL(error, ERROR_UNFINISHED, "job %" PRId64 " is still %s", id, state);
    if (field_is(job, "state", "failed"))
        return FAIL(error, ERROR_FAILED, "job %" PRId64 " failed: %s", id,
                    reason ? reason : "only its owner is told why");
    return field_is(job, "state", "done") ||
           FAIL(error, ERROR_FAILED, "job %" PRId64 " was %s", id, state);
}
