#include "client/slurm/plan.h"

#include <errno.h>
#include <stdlib.h>

#include "client/job_file.h"
#include "client/slurm/claims.h"
#include "client/slurm/quoting.h"
#include "client/solo/job.h"
#include "client/tool.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"

constexpr int LONGEST_LINE = 100'000; /* Linux passes an argument of up to 128 KiB */

struct drafting {
    struct plan *plan;
    json_t *claims;
    json_t *params; /* of the tasks that are right so far */
    json_t *whose;  /* their indices */
    enum exit_status status;
    size_t complaints;
};

enum exit_status task_complain(const struct task *task, const struct error *cause)
{
    struct error error = *cause;
    if (task->label)
        error_set(&error, cause->code, "%s: %s", task->label, cause->message);
    return complain(&error);
}

static void blame(struct drafting *drafting, const struct task *task, const struct error *error)
{
    if (drafting->complaints++ < MOST_COMPLAINTS)
        drafting->status = worse(drafting->status, task_complain(task, error));
}

static bool is_dry(const struct plan *plan)
{
    return plan->invocation->options[OPTION_DRY_RUN];
}

static bool make_folder(const struct plan *plan, const char *folder, struct error *error)
{
    return is_dry(plan) || make_folders(folder) ||
           FAIL(error, ERROR_PARAMS, "cannot make %s: %s", folder, strerror(errno));
}

/* A job's own "output" outranks -o, as its other keys outrank their options. */
static bool choose_pattern(struct plan *plan, struct solo_job *job, struct error *error)
{
    const json_t *params = job->order.params;
    const char *given = plan->invocation->options[OPTION_OUTPUT];
    if (!job->pattern)
        job->pattern = text_copy(given);
    if (job->pattern)
        return !is_standard_output(job->pattern) ||
               FAIL(error, ERROR_PARAMS, "a result on a cluster must go to a file");
    enum product product = product_of(field_text(params, "kind"), params);
    if (!plan->results)
        plan->results = text_format("%s/results", plan->folder);
    job->pattern = output_pattern_for(plan->results);
    text_append(&job->pattern, "/{name}.%s",
                product == PRODUCT_TEXT    ? "txt"
                : product == PRODUCT_ARRAY ? "npy"
                : product == PRODUCT_MESH  ? "ply"
                                           : "png");
    return make_folder(plan, plan->results, error);
}

/* Its inputs are hashed only if an earlier attempt has left a hash to compare with. */
static bool consult_docket(struct task *task, const struct solo_job *job, struct error *error)
{
    struct docket docket;
    struct digest identity;
    if (!docket_read(&docket, task->folder, error))
        return false;
    bool is_admitted =
        !docket.identity.text[0] || (solo_job_identify(job, BY_BYTES, &identity, error) &&
                                     docket_admits(&docket, identity, task->folder, error));
    task->is_finished =
        is_admitted && docket_is_fulfilled(&docket, &task->files, task->output_options);
    return is_admitted;
}

static char *words_for(struct invocation run, const char *folder, const char *pattern)
{
    char *words = text_copy("");
    run.options[OPTION_STATE_DIR] = folder;
    run.options[OPTION_OUTPUT] = pattern;
    for (enum option_name option = 0; option < OPTIONS; option++) {
        char *word = run.options[option] && !(SLURM_OPTIONS >> option & 1)
                         ? option_word(&run, option)
                         : nullptr;
        if (word)
            append_for_bash(&words, word);
        free(word);
    }
    append_for_bash(&words, "--");
    for (size_t i = 0; i < run.word_count; i++)
        append_for_bash(&words, run.words[i]);
    return words;
}

/* The invocation of its `run`, which points into the task. */
static struct invocation run_of(const struct plan *plan, struct task *task)
{
    struct invocation run = *plan->invocation;
    if (task->line) {
        run.options[OPTION_OUTPUT] = nullptr;
        run.words = (const char **)&task->line;
        run.word_count = 1;
    }
    return run;
}

void task_look_again(const struct plan *plan, struct task *task, struct error *error)
{
    struct invocation run = run_of(plan, task);
    struct solo_job job;
    struct error cause;
    if (!solo_job_init(&job, &run, &cause) || !solo_job_read_inputs(&job, &cause) ||
        !consult_docket(task, &job, &cause))
        *error = cause;
    solo_job_clear(&job);
}

static bool check_words(const struct invocation *run, bool is_line, struct error *error)
{
    if (strlen(run->words[0]) > LONGEST_LINE)
        return FAIL(error, ERROR_PARAMS, "a job may be %d bytes long; put its arrays in files",
                    LONGEST_LINE);
    return !is_line || strchr(run->words[0], '{') ||
           FAIL(error, ERROR_PARAMS, "this is no job; a job is one JSON object on one line");
}

static bool sign(struct task *task, const struct solo_job *job, struct error *error)
{
    struct digest identity;
    if (!solo_job_identify(job, BY_STAMP, &identity, error))
        return false;
    char *place = real_place(task->files.path);
    json_t *parts =
        json_pack("[s s s]", identity.text, task->output_options.text, digest_of_text(place).text);
    task->signature = digest_of_json(parts);
    json_decref(parts);
    free(place);
    return true;
}

static bool examine(struct drafting *drafting, struct task *task, struct solo_job *job,
                    struct error *error)
{
    struct plan *plan = drafting->plan;
    struct invocation run = run_of(plan, task);
    if (!check_words(&run, task->line, error) || !solo_job_init(job, &run, error) ||
        !choose_pattern(plan, job, error))
        return false;
    solo_job_number(job, task->number);
    job->order.is_read_twice = true;
    task->output_options = job->output_options;
    task->words = words_for(run, task->folder, job->pattern);
    return destination_files(&job->destination, job->order.params, &task->files, error) &&
           check_result_name(&task->files, error) && solo_job_read_inputs(job, error) &&
           claim_files(drafting->claims, &job->order.payload, task->files.path, error) &&
           sign(task, job, error) && consult_docket(task, job, error) &&
           (is_dry(plan) || task->is_finished || result_files_check(&task->files, error));
}

/* Takes `line` and `label` over. */
static void add_task(struct drafting *drafting, char *line, char *label)
{
    struct plan *plan = drafting->plan;
    struct task *task = &plan->tasks[plan->count++];
    struct solo_job job = {};
    struct error error;
    *task = (struct task){plan->count, label, line,
                          plan->is_array ? text_format("%s/%zu", plan->folder, plan->count)
                                         : text_copy(plan->folder)};
    if (examine(drafting, task, &job, &error)) {
        json_array_append(drafting->params, job.order.params);
        json_array_append_new(drafting->whose, json_integer(task - plan->tasks));
    } else {
        blame(drafting, task, &error);
    }
    solo_job_clear(&job);
}

static bool add_tasks_of_file(struct drafting *drafting, struct error *error)
{
    struct plan *plan = drafting->plan;
    struct job_file file;
    bool is_read = job_file_open(&file, plan->invocation->options[OPTION_FROM], error) &&
                   (file.count > 0 || input_fails(&file.input, error, "it holds no job"));
    plan->tasks = allocate(file.count + 1, sizeof *plan->tasks);
    for (size_t i = 0; is_read && i < file.count && drafting->complaints < MOST_COMPLAINTS; i++) {
        const struct job_line *line = &file.lines[i];
        add_task(drafting, text_format("%.*s", (int)line->length, line->text),
                 text_format("%s, line %zu", file.input.name, line->number));
    }
    job_file_close(&file);
    return is_read;
}

/* Only gpud knows the kinds' parameters. A login node may lack the OpenCL loader that it links. */
static void vet(struct drafting *drafting)
{
    struct tool_output output;
    struct error error;
    char *program = daemon_program(), *jobs = json_dumps(drafting->params, JSON_COMPACT);
    if (!run_tool((const char *[]){program, "vet", nullptr}, "the daemon", jobs, &output, &error))
        say("the jobs' parameters are left for the nodes to check: %s", error.message);
    json_t *objections = json_loads(output.text, 0, nullptr);
    for (size_t i = 0; i < json_array_size(objections); i++) {
        const json_t *objection = json_array_get(objections, i);
        if (json_is_null(objection))
            continue;
        error_set(&error, (enum error_code)field_integer(objection, "code"), "%s",
                  field_text(objection, "message"));
        blame(drafting, &drafting->plan->tasks[item_integer(drafting->whose, i)], &error);
    }
    json_decref(objections);
    tool_output_clear(&output);
    free(jobs);
    free(program);
}

enum exit_status plan_draw_up(struct plan *plan, const struct invocation *invocation)
{
    struct drafting drafting = {plan, json_object(), json_array(), json_array()};
    struct error error;
    *plan = (struct plan){invocation, invocation->options[OPTION_DIR],
                          invocation->options[OPTION_FROM]};
    if (!read_sbatch_words(invocation, &plan->wishes, &error) ||
        !make_folder(plan, plan->folder, &error) ||
        (plan->is_array && !add_tasks_of_file(&drafting, &error))) {
        drafting.status = complain(&error);
    } else if (!plan->is_array) {
        plan->tasks = NEW(struct task);
        add_task(&drafting, nullptr, nullptr);
    }
    if (json_array_size(drafting.params) > 0)
        vet(&drafting);
    json_decref(drafting.claims);
    json_decref(drafting.params);
    json_decref(drafting.whose);
    return drafting.status;
}

void plan_clear(struct plan *plan)
{
    for (struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        free(task->label);
        free(task->line);
        free(task->folder);
        free(task->words);
        free(task->files.path);
        free(task->slurm_id);
    }
    free(plan->tasks);
    free(plan->results);
}
