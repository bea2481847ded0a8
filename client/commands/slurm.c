/* slurm: submits a `run --state-dir` for each job that is neither finished nor with Slurm already,
 * and prints the id that Slurm gives. */
#include <inttypes.h>
#include <unistd.h>

#include "client/commands/commands.h"
#include "client/slurm/cluster.h"
#include "client/slurm/register.h"
#include "client/slurm/script.h"
#include "client/slurm/waiting.h"

/* Slurm's defaults. Its own complaints name neither. */
constexpr int USUAL_MOST_TASKS = 1000;
constexpr size_t USUAL_MOST_SCRIPT_BYTES = 4 << 20;

static bool check_usage(const struct invocation *invocation, struct error *error)
{
    const char *folder = invocation->options[OPTION_DIR];
    if (!folder || !folder[0] ||
        (invocation->word_count > 0) == (invocation->options[OPTION_FROM] != nullptr))
        return FAIL(error, ERROR_PARAMS,
                    "usage: gpuctl slurm --dir DIR [SBATCH OPTION]... -- JOB -o FILE, or with "
                    "--from FILE in place of the job");
    return true;
}

/* Returns how many are left. */
static size_t tell_what_is_skipped(const struct plan *plan)
{
    size_t finished = 0, queued = 0;
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        finished += task->is_finished;
        queued += task->slurm_id != nullptr;
    }
    if (finished > 0)
        say("finished already: %zu of %zu", finished, plan->count);
    if (queued > 0)
        say("with Slurm already: %zu of %zu", queued, plan->count);
    return plan->count - finished - queued;
}

static bool submit(struct plan *plan, const struct batch_script *script, struct error *error)
{
    int64_t id;
    if (!cluster_submit(script->options, script->text, &id, error)) {
        if (plan->count > USUAL_MOST_TASKS || strlen(script->text) > USUAL_MOST_SCRIPT_BYTES)
            say("a list of %zu jobs in %zu bytes may be past the cluster's MaxArraySize or "
                "max_script_size; if so, split it",
                plan->count, strlen(script->text));
        return false;
    }
    if (id == 0)
        return plan->wishes.only_tests || FAIL(error, ERROR_UNFINISHED, "sbatch printed no job id");
    print_line("%" PRId64, id);
    fflush(stdout);
    return register_submission(plan, id, error);
}

static enum exit_status carry_out(struct plan *plan)
{
    struct batch_script script = {};
    struct error error;
    bool is_dry = plan->invocation->options[OPTION_DRY_RUN];
    int lock = -1;
    bool is_well = (is_dry || register_lock(plan, &lock, &error)) && register_consult(plan, &error);
    if (is_well && tell_what_is_skipped(plan) > 0)
        is_well = batch_script_write(&script, plan, &error) &&
                  (is_dry ? fputs(script.text, stdout) >= 0 : submit(plan, &script, &error));
    batch_script_clear(&script);
    if (lock >= 0)
        close(lock);
    if (!is_well)
        return complain(&error);
    bool waits = plan->invocation->options[OPTION_WAIT] && !is_dry && !plan->wishes.only_tests;
    return waits ? wait_for_tasks(plan) : EXIT_DONE;
}

enum exit_status command_slurm(const struct invocation *invocation, struct link *)
{
    struct plan plan;
    struct error error;
    if (!check_usage(invocation, &error))
        return complain(&error);
    enum exit_status status = plan_draw_up(&plan, invocation);
    if (status == EXIT_DONE)
        status = carry_out(&plan);
    else if (plan.is_array)
        say("no job was submitted");
    plan_clear(&plan);
    return status;
}
