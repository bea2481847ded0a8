/* The jobs of a `slurm` command, each checked and turned into the words of a `run --state-dir`. */
#ifndef GPUD_CLIENT_SLURM_PLAN_H
#define GPUD_CLIENT_SLURM_PLAN_H

#include "client/console.h"
#include "client/slurm/sbatch_words.h"
#include "client/solo/folder.h"

struct task {
    size_t number; /* from 1: its {id}, and its index in the array */
    char *label;   /* for messages; nullptr if it is the only one */
    char *line;    /* of the list, likewise */
    char *folder;
    char *words; /* quoted for bash */
    struct result_files files;
    struct digest output_options;
    struct digest signature; /* of the job and its result's place, however they are spelt */
    bool is_finished;
    char *slurm_id; /* if Slurm has it */
};

struct plan {
    const struct invocation *invocation;
    const char *folder;
    bool is_array;
    struct sbatch_wishes wishes;
    char *results; /* the folder for those that are given no place, if there are any */
    struct task *tasks;
    size_t count;
};

/* It says what is wrong with each job. Whatever happens, end with plan_clear. */
enum exit_status plan_draw_up(struct plan *plan, const struct invocation *invocation);
void plan_clear(struct plan *plan);

/* Reads the job afresh, to learn whether it is finished by now. It sets `error` if something keeps
 * the job from running. */
void task_look_again(const struct plan *plan, struct task *task, struct error *error);

/* Says the error under the task's label. */
enum exit_status task_complain(const struct task *task, const struct error *cause);

static inline bool is_to_be_submitted(const struct task *task)
{
    return !task->is_finished && !task->slurm_id;
}

#endif
