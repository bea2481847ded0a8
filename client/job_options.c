#include "client/job_options.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"

/* Each gives the JSON for some text, or nullptr. */
typedef json_t *converter(const char *text, const char *what, struct error *error);

static json_t *as_flag(const char *, const char *, struct error *)
{
    return json_true();
}

static json_t *as_text(const char *text, const char *what, struct error *error)
{
    json_t *value = json_string(text);
    if (!value)
        error_set(error, ERROR_PARAMS, "%s is not valid UTF-8", what);
    return value;
}

static json_t *as_integer(const char *text, const char *what, struct error *error)
{
    int64_t value;
    return parse_integer(text, what, &value, error) ? json_integer(value) : nullptr;
}

/* Such as 1M. A negative one is for the daemon to judge. */
static json_t *as_count(const char *text, const char *what, struct error *error)
{
    int64_t value;
    return (text[0] == '-' ? parse_integer : parse_count)(text, what, &value, error)
               ? json_integer(value)
               : nullptr;
}

static json_t *as_seconds(const char *text, const char *what, struct error *error)
{
    double value;
    return parse_duration(text, what, &value, error) ? json_real(value) : nullptr;
}

static json_t *as_real(const char *text, const char *what, struct error *error)
{
    char *end;
    double value = strtod(text, &end);
    if (end > text && !*end && isfinite(value))
        return json_real(value);
    error_set(error, ERROR_PARAMS, "%s must be a number, not '%s'", what, text);
    return nullptr;
}

static const struct {
    converter *convert;
    bool is_list;
} forms[OPTIONS] = {
    [OPTION_RATE] = {as_real},
    [OPTION_NAME] = {as_text},
    [OPTION_PRIORITY] = {as_integer},
    [OPTION_DEVICE] = {as_text},
    [OPTION_TIME_LIMIT] = {as_seconds},
    [OPTION_AFTER] = {as_integer, true},
    [OPTION_KEY] = {as_text},
    [OPTION_HEX] = {as_flag},
    [OPTION_AXES] = {as_integer, true},
    [OPTION_N] = {as_count, true},
    [OPTION_NORM] = {as_text},
    [OPTION_SHIFT] = {as_flag},
    [OPTION_MODE] = {as_text},
    [OPTION_METHOD] = {as_text},
    [OPTION_DECIMAL] = {as_text},
    [OPTION_SHAPE] = {as_count, true},
    [OPTION_STEPS] = {as_count},
    [OPTION_EDGE] = {as_text},
    [OPTION_DTYPE] = {as_text},
    [OPTION_LEVEL] = {as_real},
    [OPTION_INSIDE] = {as_text},
    [OPTION_SPACING] = {as_real, true},
    [OPTION_MAX_TRIANGLES] = {as_count},
    [OPTION_SIZE] = {as_text},
    [OPTION_AZIMUTH] = {as_real},
    [OPTION_ELEVATION] = {as_real},
    [OPTION_ZOOM] = {as_real},
    [OPTION_FRAMES] = {as_count},
    [OPTION_CLIP] = {as_real, true},
    [OPTION_OPACITY] = {as_real, true},
    [OPTION_STEP_SIZE] = {as_real},
    [OPTION_BACKGROUND] = {as_text},
    [OPTION_COLORMAP] = {as_text},
    [OPTION_RANGE] = {as_real, true},
};

static json_t *as_list(converter *convert, const char *text, const char *what, struct error *error)
{
    char *copy = text_copy(text), *rest = copy;
    json_t *list = json_array();
    for (const char *item; list && (item = strsep(&rest, ","));) {
        if (json_array_append_new(list, convert(item, what, error)) != 0) {
            json_decref(list);
            list = nullptr;
        }
    }
    free(copy);
    return list;
}

static bool add_option(json_t *params, enum option_name option, const char *text,
                       struct error *error)
{
    char *what =
        text_format("%s--%s", forms[option].is_list ? "each of " : "", option_spelling(option));
    char *key = text_copy(option_spelling(option));
    for (char *dash; (dash = strchr(key, '-'));)
        *dash = '_';
    json_t *value = forms[option].is_list ? as_list(forms[option].convert, text, what, error)
                                          : forms[option].convert(text, what, error);
    json_object_set_new(params, key, value);
    free(key);
    free(what);
    return value;
}

bool add_job_options(json_t *params, const struct invocation *invocation, option_set options,
                     struct error *error)
{
    for (enum option_name option = 0; option < OPTIONS; option++)
        if (options >> option & 1 && forms[option].convert && invocation->options[option] &&
            !add_option(params, option, invocation->options[option], error))
            return false;
    return true;
}

bool split_picture_size(json_t *params, struct error *error)
{
    if (!json_object_get(params, "size"))
        return true;
    if (!field_is(params, "kind", "render"))
        return FAIL(error, ERROR_PARAMS, "there is no parameter 'size'");
    char *text = text_copy(field_text(params, "size")), *height = text,
         *width = strsep(&height, "xX");
    bool is_split = height &&
                    json_object_set_new(params, "width", as_count(width, "a width", error)) == 0 &&
                    json_object_set_new(params, "height", as_count(height, "a height", error)) == 0;
    json_object_del(params, "size");
    free(text);
    return is_split ||
           FAIL(error, ERROR_PARAMS, "size is a width and a height in pixels, such as 800x600");
}
