#include "client/slurm/waiting.h"

#include <math.h>
#include <stdlib.h>

#include "client/interrupt.h"
#include "client/slurm/cluster.h"
#include "common/clock.h"
#include "common/text.h"

/* Each look is a call to the controller, which the whole cluster shares. */
constexpr double FIRST_PAUSE_SECONDS = 0.5;
constexpr double LONGEST_PAUSE_SECONDS = 15;
constexpr double GROWTH_OF_PAUSES = 1.1;
constexpr double PATIENCE_SECONDS = 300;

struct tally {
    size_t done, failed, running, waiting;
    double progress;    /* summed */
    const char *reason; /* for which the first waits, if Slurm gives one */
};

/* False if it cannot be read, or tells of another job of Slurm's. */
static bool read_own_docket(const struct task *task, struct docket *docket)
{
    struct error ignored;
    return docket_read(docket, task->folder, &ignored) &&
           text_equals(docket->slurm_id, task->slurm_id);
}

static void conclude(const struct plan *plan, struct task *task)
{
    struct docket docket;
    struct error cause = {ERROR_NONE}, error;
    if (read_own_docket(task, &docket)) {
        task->is_finished = docket_is_fulfilled(&docket, &task->files, task->output_options);
        cause = docket.failure;
    } else {
        task_look_again(plan, task, &cause);
    }
    error_set(&error, ERROR_FAILED, "Slurm's job %s ended with no result%s%s", task->slurm_id,
              cause.message[0] ? ": " : "", cause.message);
    if (!task->is_finished)
        task_complain(task, &error);
    free(task->slurm_id);
    task->slurm_id = nullptr;
}

static struct tally take_stock(struct plan *plan, const json_t *queue)
{
    struct tally tally = {};
    for (struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        const json_t *job = task->slurm_id ? json_object_get(queue, task->slurm_id) : nullptr;
        struct docket docket;
        if (task->slurm_id && !job)
            conclude(plan, task);
        if (!job)
            ++*(task->is_finished ? &tally.done : &tally.failed);
        else if (!field_is(job, "state", "PENDING"))
            tally.running++;
        else if (tally.waiting++ == 0 && !field_is(job, "reason", "None"))
            tally.reason = field_text(job, "reason");
        tally.progress += !job ? 1 : read_own_docket(task, &docket) ? docket.progress : 0;
    }
    return tally;
}

/* Without a terminal it says each change but those of the percentage. */
static void show(const struct plan *plan, struct tally tally, char **said)
{
    double fraction = tally.progress / (double)plan->count;
    char *counts = text_format("%zu of %zu done, %zu running, %zu waiting", tally.done, plan->count,
                               tally.running, tally.waiting);
    if (tally.reason)
        text_append(&counts, " (%s)", tally.reason);
    if (tally.failed > 0)
        text_append(&counts, ", %zu failed", tally.failed);
    char *percent = text_format("%3.0f%%", floor(100 * fraction));
    if (console_shows_progress())
        console_progress(counts, fraction, percent);
    else if (!text_equals(counts, *said))
        say("%s", counts);
    free(percent);
    free(*said);
    *said = counts;
}

/* The controller may be restarting. */
static json_t *ask_patiently(struct error *error)
{
    json_t *queue = cluster_queue(error);
    if (!queue && !interrupt_signal())
        say("%s; trying again", error->message);
    for (double end = clock_seconds() + PATIENCE_SECONDS;
         !queue && !interrupt_signal() && clock_seconds() < end;) {
        clock_sleep(LONGEST_PAUSE_SECONDS);
        queue = cluster_queue(error);
    }
    return queue;
}

enum exit_status wait_for_tasks(struct plan *plan)
{
    struct error error;
    struct tally tally = {.waiting = plan->count};
    double pause = FIRST_PAUSE_SECONDS;
    char *said = nullptr;
    interrupt_catch();
    for (json_t *queue; !interrupt_signal() && (queue = ask_patiently(&error));) {
        tally = take_stock(plan, queue);
        show(plan, tally, &said);
        json_decref(queue);
        if (tally.running + tally.waiting == 0)
            break;
        clock_sleep(pause);
        pause = fmin(pause * GROWTH_OF_PAUSES, LONGEST_PAUSE_SECONDS);
    }
    console_clear_progress();
    free(said);
    if (tally.running + tally.waiting > 0) {
        if (!interrupt_signal())
            complain(&error);
        say("the jobs stay with Slurm; the same command follows them again");
        return EXIT_UNFINISHED;
    }
    if (tally.failed > 0)
        say("see Slurm's logs%s%s; the same command submits what is unfinished",
            plan->wishes.moves_log ? "" : " in ", plan->wishes.moves_log ? "" : plan->folder);
    return tally.failed > 0 ? EXIT_FAILED : EXIT_DONE;
}
