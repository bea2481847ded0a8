/* The files of jobs in the state folder: results/JOB, checkpoints/JOB-STEP.db and
 * inputs/UPLOAD-INDEX. An upload has a number of its own, since it comes before its job's id.
 * An input or a result may go on in PATH.1 and so on (see bulk.h).
 * A file is written as PATH.part and then renamed, so one under its own name is whole. */
#ifndef GPUD_STORE_SPOOL_H
#define GPUD_STORE_SPOOL_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

constexpr int STRIPES = 4;

enum spool_folder { SPOOL_RESULTS, SPOOL_CHECKPOINTS, SPOOL_INPUTS, SPOOL_FOLDERS };

bool spool_exists(const char *state_folder);
bool spool_create(const char *state_folder, struct error *error);

/* The caller frees these. */
char *spool_result_path(const char *state_folder, int64_t job);
char *spool_checkpoint_path(const char *state_folder, int64_t job, int64_t step);
char *spool_input_path(const char *state_folder, int64_t upload, size_t index);
char *spool_stripe_path(const char *path, size_t stripe);

/* Random, and above 0. */
int64_t spool_new_upload(void);

struct spool_file {
    int descriptor;
    char *path, *part_path;
    bool durable;
    int write_error; /* the kernel tells of one only once, and that may be before the sync */
};

/* Takes `path` over. Whatever happens, end with spool_file_close. Errors are left in errno. */
bool spool_file_create(struct spool_file *file, char *path, bool durable);

/* Fails at once if the disk is too full for it. Writing is quicker too. */
bool spool_file_reserve(const struct spool_file *file, uint64_t size);

/* Sets the disk to work on what has been written, so that the sync at the end is short. It also
 * waits for all but the latest, since the queue's commits would have to wait behind them. */
void spool_file_hurry(struct spool_file *file);

bool spool_file_publish(struct spool_file *file);

/* Removes the file unless it was published. Closing twice is harmless. */
void spool_file_close(struct spool_file *file);

/* For reading. The file stays whole while it is open, even if it is removed. */
int spool_open(const char *path);

/* Makes every file in the spool durable. */
bool spool_sync(const char *state_folder);

/* The step of the job's newest checkpoint before step `before`, or 0. */
int64_t spool_newest_checkpoint(const char *state_folder, int64_t job, int64_t before);

/* Removes those before step `before`. Like the next, it takes half-written files too. */
void spool_remove_checkpoints(const char *state_folder, int64_t job, int64_t before);
void spool_remove_result(const char *state_folder, int64_t job, bool is_durable);
void spool_remove_inputs(const char *state_folder, int64_t upload, bool are_durable);

/* Removes half-written files, and those of jobs or uploads that have no use for them. */
void spool_sweep(const char *state_folder,
                 bool (*is_wanted)(void *context, enum spool_folder folder, int64_t number),
                 void *context);

#endif
