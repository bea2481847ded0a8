#include "client/slurm/vigil.h"

#include <math.h>
#include <stdlib.h>

#include "client/interrupt.h"
#include "client/slurm/cluster.h"
#include "common/clock.h"
#include "common/text.h"

/* Each look is a call to the controller, which the whole cluster shares. */
#define FIRST_PAUSE_SECONDS 0.5
#define LONGEST_PAUSE_SECONDS 15
#define GROWTH_OF_PAUSES 1.1
#define PATIENCE_SECONDS 300

struct tally {
    size_t done, failed, running, waiting;
    double progress; /* summed */
};

static void conclude(struct task *task)
{
    struct docket docket;
    struct error error;
    if (docket_read(&docket, task->folder, &error)) {
        task->is_finished = docket_is_fulfilled(&docket, &task->files, task->looks);
        error_set(&error, ERROR_FAILED, "Slurm's job %s ended with no result%s%s", task->slurm_id,
                  docket.failure.message[0] ? ": " : "", docket.failure.message);
    }
    if (!task->is_finished)
        task_complain(task, &error);
    free(task->slurm_id);
    task->slurm_id = NULL;
}

static double progress_of(const struct task *task)
{
    struct docket docket;
    struct error ignored;
    docket_read(&docket, task->folder, &ignored);
    bool is_earlier_runs =
        docket.progress >= 1 && !docket_is_fulfilled(&docket, &task->files, task->looks);
    return is_earlier_runs ? 0 : docket.progress;
}

static struct tally take_stock(struct plan *plan, const json_t *queue)
{
    struct tally tally = {0};
    for (struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        if (task->slurm_id && !json_object_get(queue, task->slurm_id))
            conclude(task);
        if (!task->slurm_id) {
            ++*(task->is_finished ? &tally.done : &tally.failed);
            tally.progress++;
        } else if (field_is(queue, task->slurm_id, "PENDING")) {
            tally.waiting++;
        } else {
            tally.running++;
            tally.progress += progress_of(task);
        }
    }
    return tally;
}

/* Without a terminal it says each change but those of the percentage. */
static void show(const struct plan *plan, struct tally tally, char **said)
{
    double fraction = tally.progress / (double)plan->count;
    char *counts = text_format("%zu of %zu done, %zu running, %zu waiting", tally.done, plan->count,
                               tally.running, tally.waiting);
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

enum exit_status keep_vigil(struct plan *plan)
{
    struct error error;
    struct tally tally = {.waiting = plan->count};
    double pause = FIRST_PAUSE_SECONDS;
    char *said = NULL;
    interrupt_catch();
    for (json_t *queue; !interrupt_signal() && (queue = ask_patiently(&error));) {
        tally = take_stock(plan, queue);
        json_decref(queue);
        show(plan, tally, &said);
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
        say("see the logs in %s; the same command submits what is unfinished", plan->folder);
    return tally.failed > 0 ? EXIT_FAILED : EXIT_DONE;
}
