/* Shorthands for JSON that our own programs wrote. A missing field reads as 0, false or nullptr. */
#ifndef GPUD_COMMON_JSON_H
#define GPUD_COMMON_JSON_H

#include <jansson.h>
#include <stdint.h>
#include <string.h>

static inline const char *field_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline int64_t field_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline double field_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline bool field_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* Null counts as missing. */
static inline const json_t *field_given(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? nullptr : value;
}

static inline bool field_is(const json_t *object, const char *key, const char *text)
{
    const char *value = field_text(object, key);
    return value && strcmp(value, text) == 0;
}

static inline int64_t item_integer(const json_t *list, size_t index)
{
    return json_integer_value(json_array_get(list, index));
}

static inline json_t *integers_to_json(const int64_t *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(values[i]));
    return list;
}

static inline json_t *reals_to_json(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

/* False unless it is a list of just so many numbers. */
static inline bool reals_from_json(const json_t *list, double *values, size_t count)
{
    bool is_read = json_array_size(list) == count;
    for (size_t i = 0; is_read && i < count; i++) {
        is_read = json_is_number(json_array_get(list, i));
        values[i] = json_number_value(json_array_get(list, i));
    }
    return is_read;
}

/* Enough digits for a date to ten microseconds, without a double's noise after them. */
constexpr int JSON_PRECISION = JSON_REAL_PRECISION(15);

#endif
