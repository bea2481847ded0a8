#include "client/slurm/script.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/slurm/quoting.h"
#include "client/tool.h"
#include "common/text.h"

/* Takes the word over. It need not be UTF-8. */
static void add_option(json_t *options, char *word)
{
    json_array_append_new(options, json_string_nocheck(word));
    free(word);
}

/* In Slurm's pattern %% is a percent sign and \\ a backslash, but any backslash turns % off, and
 * the tasks must then share a log. */
static char *log_option(const struct plan *plan, const char *here)
{
    char *folder =
        plan->folder[0] == '/' ? text_copy(plan->folder) : text_format("%s/%s", here, plan->folder);
    char *option = text_copy("--output="), special = strchr(folder, '\\') ? '\\' : '%';
    for (const char *next = folder; *next; next++)
        text_append(&option, *next == special ? "%c%c" : "%c", *next, *next);
    text_append(&option, "/slurm%s.log", plan->is_array && special == '%' ? "-%a" : "");
    free(folder);
    return option;
}

static char *array_option(const struct plan *plan)
{
    const char *throttle = plan->wishes.throttle, *separator = "";
    char *option = text_copy("--array=");
    for (size_t first = 0, end; first < plan->count; first = end + 1) {
        for (end = first; end < plan->count && is_to_be_submitted(&plan->tasks[end]);)
            end++;
        if (end > first)
            text_append(&option, end > first + 1 ? "%s%zu-%zu" : "%s%zu", separator, first + 1,
                        end);
        separator = end > first ? "," : separator;
    }
    text_append(&option, "%s", throttle ? strchr(throttle, '%') : "");
    return option;
}

/* Of two that clash, sbatch takes the later. */
static json_t *options_for(const struct plan *plan, const char *here)
{
    json_t *options = json_array();
    add_option(options, log_option(plan, here));
    for (const char **word = plan->invocation->sbatch_words; *word; word++)
        if (*word != plan->wishes.throttle)
            add_option(options, text_copy(*word));
    if (plan->is_array)
        add_option(options, array_option(plan));
    return options;
}

/* A line has an option and perhaps its value. */
static void write_directives(FILE *script, const json_t *options)
{
    for (size_t i = 0; i < json_array_size(options);) {
        char *line = text_copy("#SBATCH");
        bool can_stand = true;
        do
            can_stand &=
                append_for_directive(&line, json_string_value(json_array_get(options, i++)));
        while (i < json_array_size(options) &&
               json_string_value(json_array_get(options, i))[0] != '-');
        fprintf(script, "%s\n",
                can_stand ? line : "# (One more option is on sbatch's command line.)");
        free(line);
    }
}

/* The warning may come up to a minute early, and a large checkpoint takes some of one. */
static void write_defaults(FILE *script, const struct sbatch_wishes *wishes)
{
    fputs("#!/bin/bash\n#SBATCH --job-name=gpud\n#SBATCH --open-mode=append\n", script);
    if (!wishes->forbids_requeue)
        fputs("#SBATCH --requeue\n#SBATCH --signal=B:USR1@60\n", script);
    if (!wishes->names_gpus)
        fputs("#SBATCH --gres=gpu:1\n", script);
}

static void write_command(FILE *script, const char *before, const char *word, const char *after)
{
    char *line = text_copy(before);
    append_for_bash(&line, word);
    fprintf(script, "%s%s\n", line, after);
    free(line);
}

static void write_tasks(FILE *script, const struct plan *plan)
{
    if (!plan->is_array) {
        fprintf(script, "set --%s\n", plan->tasks[0].words);
        return;
    }
    fputs("case $SLURM_ARRAY_TASK_ID in\n", script);
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->count; task++)
        if (is_to_be_submitted(task))
            fprintf(script, "%zu) set --%s ;;\n", task->number, task->words);
    fputs("esac\n", script);
}

bool batch_script_write(struct batch_script *script, const struct plan *plan, struct error *error)
{
    char *here = get_current_dir_name();
    size_t size;
    *script = (struct batch_script){};
    if (!here)
        return FAIL(error, ERROR_FAILED, "cannot find the working folder: %s", strerror(errno));
    char *program = client_program();
    FILE *text = open_memstream(&script->text, &size);
    script->options = options_for(plan, here);
    write_defaults(text, &plan->wishes);
    write_directives(text, script->options);
    fputs("\ntrap '' USR1 # until gpuctl listens for it\n", text);
    write_command(text, "cd", here, " || exit");
    if (plan->results) /* a dry run has not made it */
        write_command(text, "mkdir -p -m 700 --", plan->results, "");
    write_tasks(text, plan);
    write_command(text, "exec", program, " run --requeue \"$@\"");
    fclose(text);
    free(program);
    free(here);
    return true;
}

void batch_script_clear(struct batch_script *script)
{
    free(script->text);
    json_decref(script->options);
}
