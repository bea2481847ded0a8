#include "client/job_file.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/job_options.h"
#include "common/memory.h"

static void add_line(struct job_file *file, struct job_line line)
{
    if (strspn(line.text, " \t") >= line.length)
        return;
    if (powerof2(file->count))
        file->lines = reallocate(file->lines, 2 * file->count + 1, sizeof line);
    file->lines[file->count++] = line;
}

bool job_file_open(struct job_file *file, const char *path, struct error *error)
{
    size_t size;
    *file = (struct job_file){};
    if (!input_open(&file->input, path, error) || !input_read_rest(&file->input, &size, error))
        return false;
    const char *text = file->input.bytes;
    if (strlen(text) != size)
        return input_fails(&file->input, error, "it is not UTF-8 text; save it as that");
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        add_line(file, (struct job_line){text, length, number});
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return true;
}

void job_file_close(struct job_file *file)
{
    input_close(&file->input);
    free(file->lines);
}

static bool check_input(const json_t *input, struct error *error)
{
    return json_is_string(input) || json_is_array(input) ||
           FAIL(error, ERROR_PARAMS, "an input is a file's name, \"@ID\" or a list of numbers");
}

static void drop_nulls(json_t *params)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (params, next, key, value)
        if (json_is_null(value))
            json_object_del(params, key);
}

bool job_file_order(const struct job_line *line, const json_t *defaults, struct job_order *order,
                    struct error *error)
{
    json_error_t syntax;
    *order = (struct job_order){
        json_loadb(line->text, line->length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &syntax),
        .is_read_twice = true};
    if (!order->params)
        return FAIL(error, ERROR_PARAMS,
                    "bad JSON at column %d: %s; a job is one object on one line", syntax.column,
                    syntax.text);
    if (!json_is_object(order->params))
        return FAIL(error, ERROR_PARAMS,
                    "a job is an object such as {\"kind\":\"pi\",\"digits\":9}");
    drop_nulls(order->params);
    json_object_update_missing(order->params, (json_t *)defaults);
    if (!split_picture_size(order->params, error))
        return false;

    const json_t *inputs = json_object_get(order->params, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (!check_input(json_array_get(inputs, i), error))
            return false;
    return true;
}
