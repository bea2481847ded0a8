#include "client/slurm/script.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/slurm/quoting.h"
#include "client/tool.h"
#include "common/text.h"

#define THROTTLE "--array=%"

static const char *word_starting(const struct invocation *invocation, const char *start)
{
    for (const char **word = invocation->sbatch_words; *word; word++)
        if (strncmp(*word, start, strlen(start)) == 0)
            return *word;
    return NULL;
}

/* sbatch would take a stray word for the name of a script, and run that. */
bool check_sbatch_words(const struct invocation *invocation, struct error *error)
{
    const char *throttle = word_starting(invocation, THROTTLE), *last = "";
    for (const char **word = invocation->sbatch_words; *word; last = *word++) {
        if (**word != '-' && (last[0] != '-' || strchr(last, '=')))
            return FAIL(error, ERROR_PARAMS, "'%s' is no option of sbatch; a job goes after --",
                        *word);
        if (strstr(*word, "{id}") || strstr(*word, "{name}"))
            return FAIL(error, ERROR_PARAMS, "'%s' would go to sbatch; -o names the results",
                        *word);
        bool is_array =
            strncmp(*word, "--array", strlen("--array")) == 0 || strncmp(*word, "-a", 2) == 0;
        if (is_array && (*word != throttle || !invocation->options[OPTION_FROM]))
            return FAIL(error, ERROR_PARAMS,
                        "an array comes from --from FILE; "
                        "--array=%%N lets N of its jobs run at once");
    }
    return !word_starting(invocation, "--wrap") ||
           FAIL(error, ERROR_PARAMS, "--wrap would take the place of gpuctl's script");
}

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
    const char *throttle = word_starting(plan->invocation, THROTTLE), *separator = "";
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
        if (*word != word_starting(plan->invocation, THROTTLE))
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
static void write_defaults(FILE *script, const struct invocation *invocation)
{
    fputs("#!/bin/bash\n#SBATCH --job-name=gpud\n#SBATCH --open-mode=append\n", script);
    if (!word_starting(invocation, "--no-requeue"))
        fputs("#SBATCH --requeue\n#SBATCH --signal=B:USR1@60\n", script);
    const char *gres = word_starting(invocation, "--gres");
    if ((!gres || gres == word_starting(invocation, "--gres-flags")) &&
        !word_starting(invocation, "--gpus") && !word_starting(invocation, "-G") &&
        !word_starting(invocation, "--tres-per-task"))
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
    *script = (struct batch_script){0};
    if (!here)
        return FAIL(error, ERROR_FAILED, "cannot find the working folder: %s", strerror(errno));
    char *program = client_program();
    FILE *text = open_memstream(&script->text, &size);
    script->options = options_for(plan, here);
    write_defaults(text, plan->invocation);
    write_directives(text, script->options);
    fputs("\ntrap '' USR1 # until gpuctl listens for it\n", text);
    write_command(text, "cd", here, " || exit");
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
