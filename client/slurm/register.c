#include "client/slurm/register.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/slurm/cluster.h"
#include "client/solo/notes.h"
#include "common/text.h"

#define REGISTER "gpud-slurm.json"

/* Its docket cannot tell, since it may not have started. */
static struct digest digest_of_task(const struct task *task)
{
    json_t *words = json_pack("[s]", task->words);
    struct digest digest = digest_of_json(words);
    json_decref(words);
    return digest;
}

static bool find_in_queue(struct task *task, const json_t *entry, const json_t *queue,
                          struct error *error)
{
    const char *id = field_text(entry, "id");
    if (task->is_finished || !id || !json_object_get(queue, id))
        return true;
    task->slurm_id = text_copy(id);
    return field_is(entry, "words", digest_of_task(task).text) ||
           FAIL(error, ERROR_REFUSED,
                "Slurm still has job %s for %s, with other words; wait for it, or scancel it", id,
                task->folder);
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
    json_t *queue = is_right ? cluster_queue(error) : NULL;
    is_right = queue;
    for (size_t i = 0; is_right && i < plan->count; i++)
        is_right = find_in_queue(&plan->tasks[i], json_array_get(entries, i), queue, error);
    json_decref(queue);
    json_decref(notes);
    return is_right;
}

bool register_submission(struct plan *plan, int64_t id, struct error *error)
{
    json_t *entries = json_array();
    for (struct task *task = plan->tasks; task < plan->tasks + plan->count; task++) {
        if (is_to_be_submitted(task))
            task->slurm_id = plan->is_array ? text_format("%" PRId64 "_%zu", id, task->number)
                                            : text_format("%" PRId64, id);
        json_array_append_new(entries, json_pack("{ss? ss}", "id", task->slurm_id, "words",
                                                 digest_of_task(task).text));
    }
    json_t *notes = json_pack("{sb so}", "is_array", plan->is_array, "tasks", entries);
    bool is_saved = notes_save(plan->folder, REGISTER, notes, error);
    json_decref(notes);
    return is_saved;
}
