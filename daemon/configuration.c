#include "daemon/configuration.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>

#include "common/text.h"

struct reading {
    FILE *file;
    char *line;
    size_t room;
    int number; /* of the line */
    json_t *seen;
    struct options *options;
    struct error error;
};

/* Without this, inih would take an indented line for more of the one before, a # after a value for
 * part of it, and the rest of a long line for another line. */
static char *next_line(char *buffer, int room, void *context)
{
    struct reading *reading = context;
    ssize_t length =
        reading->error.code ? -1 : getline(&reading->line, &reading->room, reading->file);
    if (length < 0)
        return nullptr;
    reading->number++;
    if (strlen(reading->line) != (size_t)length)
        error_set(&reading->error, ERROR_PARAMS, "this is not UTF-8 text");
    else if (strcspn(reading->line, "\r") + 2 < (size_t)length)
        error_set(&reading->error, ERROR_PARAMS, "lines must end in LF or CRLF, not in CR alone");
    char *start = reading->line + strspn(reading->line, " \t");
    for (char *at = start; *at; at++)
        if (strchr("#;", *at) && (at == start || strchr(" \t", at[-1])))
            *at = '\0';
    if (snprintf(buffer, (size_t)room, "%s", start) >= room && !reading->error.code)
        error_set(&reading->error, ERROR_PARAMS, "a line may have %d bytes at most", room - 2);
    return reading->error.code ? nullptr : buffer;
}

/* Keys are spelt with - as options are, or with _ as in JSON. */
static int take_setting(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;
    char *name = text_copy(key);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    if (section[0] && strcmp(section, "gpud") != 0)
        error_set(&reading->error, ERROR_PARAMS,
                  "%s is under [%s], but the settings are the same for everyone", key, section);
    else if (json_object_get(reading->seen, name))
        error_set(&reading->error, ERROR_PARAMS, "%s is set twice", key);
    else
        options_set(reading->options, name, value, key, &reading->error);
    json_object_set_new_nocheck(reading->seen, name, json_true());
    free(name);
    return true;
}

bool read_configuration(const char *path, struct options *options, struct error *error)
{
    struct reading reading = {fopen(path, "re"), .options = options};
    if (!reading.file)
        return FAIL(error, ERROR_PARAMS, "cannot read %s: %s", path, strerror(errno));
    reading.seen = json_object();
    int bad_line = ini_parse_stream(next_line, &reading, take_setting, &reading);
    if (ferror(reading.file))
        error_set(error, ERROR_PARAMS, "cannot read %s: %s", path, strerror(errno));
    else if (bad_line)
        error_set(error, ERROR_PARAMS, "%s, line %d: expected KEY = VALUE", path, bad_line);
    else if (reading.error.code)
        error_set(error, ERROR_PARAMS, "%s, line %d: %s", path, reading.number,
                  reading.error.message);
    bool is_read = !ferror(reading.file) && !bad_line && !reading.error.code;
    json_decref(reading.seen);
    free(reading.line);
    fclose(reading.file);
    return is_read;
}
