#include "daemon/base/params.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"

static bool taken(json_t *params, const char *key)
{
    json_object_del(params, key);
    return true;
}

static bool mistyped(const char *key, const char *expected, struct error *error)
{
    return FAIL(error, ERROR_PARAMS, "%s must be %s", key, expected);
}

/* pandas writes 2 as 2.0 in a column that has gaps. */
static bool read_whole(const json_t *number, int64_t *value)
{
    double real = json_real_value(number);
    if (!json_is_number(number) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *value = json_is_real(number) ? (int64_t)real : json_integer_value(number);
    return true;
}

bool take_integer(json_t *params, const char *key, int64_t *value, struct error *error)
{
    const json_t *found = field_given(params, key);
    if (found && !read_whole(found, value))
        return mistyped(key, "a whole number", error);
    return taken(params, key);
}

bool take_flag(json_t *params, const char *key, bool *value, struct error *error)
{
    const json_t *found = field_given(params, key);
    if (found && !json_is_boolean(found))
        return mistyped(key, "true or false", error);
    if (found)
        *value = json_is_true(found);
    return taken(params, key);
}

bool take_integers(json_t *params, const char *key, int64_t *values, size_t most, size_t *count,
                   struct error *error)
{
    const json_t *found = field_given(params, key);
    size_t size = json_is_array(found) ? json_array_size(found) : found != nullptr;
    if (found && (size < 1 || size > most))
        return FAIL(error, ERROR_PARAMS, "%s must list 1 to %zu numbers", key, most);
    for (size_t i = 0; i < size; i++) {
        const json_t *item = json_is_array(found) ? json_array_get(found, i) : found;
        if (!read_whole(item, &values[i]))
            return mistyped(key, "a list of whole numbers", error);
        *count = size;
    }
    return taken(params, key);
}

bool take_reals(json_t *params, const char *key, double *values, size_t least, size_t most,
                size_t *count, struct error *error)
{
    const json_t *found = field_given(params, key);
    *count = json_is_array(found) ? json_array_size(found) : found != nullptr;
    if (!found)
        return taken(params, key);
    if (*count >= least && *count <= most && json_is_number(found))
        values[0] = json_number_value(found);
    else if (*count < least || *count > most || !reals_from_json(found, values, *count))
        return most == 1 ? mistyped(key, "a number", error)
               : least == most
                   ? FAIL(error, ERROR_PARAMS, "%s must list %zu numbers", key, most)
                   : FAIL(error, ERROR_PARAMS, "%s must list %zu to %zu numbers", key, least, most);
    return taken(params, key);
}

bool take_real(json_t *params, const char *key, double *value, struct error *error)
{
    size_t count;
    return take_reals(params, key, value, 1, 1, &count, error);
}

bool take_choice(json_t *params, const char *key, const char *const *names, size_t *index,
                 struct error *error)
{
    const json_t *found = field_given(params, key);
    if (found)
        *index = choice_index(names, json_string_value(found));
    if (names[*index])
        return taken(params, key);
    char *list = text_copy(names[0]);
    for (size_t i = 1; names[i]; i++)
        text_append(&list, "%s%s", names[i + 1] ? ", " : " or ", names[i]);
    mistyped(key, list, error);
    free(list);
    return false;
}

bool take_count(json_t *params, const char *key, int64_t *value, struct error *error)
{
    const json_t *found = field_given(params, key);
    if (json_is_string(found))
        return parse_count(json_string_value(found), key, value, error) && taken(params, key);
    double number = json_number_value(found);
    if (found && (number < 1 || number != floor(number)))
        return mistyped(key, "a whole number, at least 1", error);
    if (found)
        *value = number < 0x1p53 ? (int64_t)number : INT64_MAX;
    return taken(params, key);
}

bool take_up_to(json_t *params, const char *key, uint32_t most, uint32_t *value,
                struct error *error)
{
    int64_t count = *value;
    if (!take_count(params, key, &count, error))
        return false;
    *value = (uint32_t)count;
    return count <= most ||
           FAIL(error, ERROR_REFUSED, "%s may be %s at most", key, format_count(most).text);
}

bool take_seconds(json_t *params, const char *key, double *value, struct error *error)
{
    const json_t *found = field_given(params, key);
    if (json_is_string(found))
        return parse_duration(json_string_value(found), key, value, error) && taken(params, key);
    if (found && (!json_is_number(found) || json_number_value(found) < 0))
        return mistyped(key, "a number of seconds, at least 0", error);
    if (found)
        *value = json_number_value(found);
    return taken(params, key);
}

bool take_text(json_t *params, const char *key, char **value, struct error *error)
{
    const json_t *found = field_given(params, key);
    if (found && !json_is_string(found))
        return mistyped(key, "a string", error);
    if (json_string_length(found) > MAX_TEXT_BYTES)
        return FAIL(error, ERROR_PARAMS, "%s is longer than %d bytes", key, MAX_TEXT_BYTES);
    if (found)
        *value = text_copy(json_string_value(found));
    return taken(params, key);
}

bool require(const json_t *params, const char *key, struct error *error)
{
    return field_given(params, key) || FAIL(error, ERROR_PARAMS, "%s is missing", key);
}

bool nothing_left(json_t *params, struct error *error)
{
    const char *key = json_object_iter_key(json_object_iter(params));
    return !key || FAIL(error, ERROR_PARAMS, "there is no parameter '%s'", key);
}
