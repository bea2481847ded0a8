#include "client/slurm/register.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>

#include "client/slurm/cluster.h"
#include "client/solo/notes.h"
#include "common/clock.h"
#include "common/text.h"

/* Twice Slurm's usual KillWait. */
constexpr double MOST_SECONDS_TO_STOP = 60;
constexpr double SECONDS_BETWEEN_LOOKS = 1;

bool register_lock(const struct plan *plan, int *lock, struct error *error)
{
    char *path = text_format("%s/" REGISTER_LOCK, plan->folder);
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool is_taken = (*lock >= 0 && flock(*lock, LOCK_EX) == 0) ||
                    FAIL(error, ERROR_FAILED, "cannot lock %s: %s", path, strerror(errno));
    free(path);
    return is_taken;
}

/* The queue's record of the job that was last submitted for an unfinished task, or nullptr. */
static const json_t *job_of(const struct task *task, const json_t *entries, const json_t *queue)
{
    const char *id = field_text(json_array_get(entries, task->number - 1), "id");
    return id && !task->is_finished ? json_object_get(queue, id) : nullptr;
}

static bool is_any_stopping(const struct plan *plan, const json_t *entries, const json_t *queue)
{
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->count; task++)
        if (field_is(job_of(task, entries, queue), "state", "COMPLETING"))
            return true;
    return false;
}

/* Until a job has stopped, Slurm does not show whether it was cancelled or requeued. */
static json_t *settled_queue(const struct plan *plan, const json_t *entries, struct error *error)
{
    json_t *queue = cluster_queue(error);
    if (is_any_stopping(plan, entries, queue))
        say("waiting for a job that Slurm is stopping");
    for (double end = clock_seconds() + MOST_SECONDS_TO_STOP;
         is_any_stopping(plan, entries, queue) && clock_seconds() < end;) {
        json_decref(queue);
        clock_sleep(SECONDS_BETWEEN_LOOKS);
        queue = cluster_queue(error);
    }
    return queue;
}

static bool adopt(struct task *task, const json_t *entry, struct error *error)
{
    task->slurm_id = text_copy(field_text(entry, "id"));
    return field_is(entry, "job", task->signature.text) ||
           FAIL(error, ERROR_REFUSED,
                "Slurm still has job %s for %s, with other parameters, inputs or output; wait for "
                "it, or scancel it",
                task->slurm_id, task->folder);
}

bool register_consult(struct plan *plan, struct error *error)
{
    json_t *notes = notes_load(plan->folder, REGISTER, error);
    const json_t *entries = json_object_get(notes, "tasks");
    if (!entries) {
        json_decref(notes);
        return notes;
    }
    bool is_right = field_flag(notes, "is_array") == plan->is_array ||
                    FAIL(error, ERROR_REFUSED, "%s belongs to %s; use another folder", plan->folder,
                         plan->is_array ? "a single job" : "a list of jobs");
    json_t *queue = is_right ? settled_queue(plan, entries, error) : nullptr;
    is_right = queue;
    for (size_t i = 0; is_right && i < plan->count; i++)
        if (job_of(&plan->tasks[i], entries, queue))
            is_right = adopt(&plan->tasks[i], json_array_get(entries, i), error);
    json_decref(queue);
    json_decref(notes);
    return is_right;
}

bool register_submission(struct plan *plan, int64_t id, struct error *error)
{
    json_t *old = notes_load(plan->folder, REGISTER, error), *entries = json_array();
    for (struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        if (is_to_be_submitted(task))
            task->slurm_id = plan->is_array ? text_format("%" PRId64 "_%zu", id, task->number)
                                            : text_format("%" PRId64, id);
        json_array_append_new(
            entries, json_pack("{ss? ss}", "id", task->slurm_id, "job", task->signature.text));
    }
    /* Slurm may still have the last jobs of a list that was longer. */
    const json_t *old_entries = json_object_get(old, "tasks");
    for (size_t i = plan->count; i < json_array_size(old_entries); i++)
        json_array_append(entries, json_array_get(old_entries, i));
    json_t *notes = json_pack("{sb so}", "is_array", plan->is_array, "tasks", entries);
    bool is_saved = notes_save(plan->folder, REGISTER, notes, error);
    json_decref(notes);
    json_decref(old);
    return is_saved;
}
