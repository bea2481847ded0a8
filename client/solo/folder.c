#include "client/solo/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "client/output.h"
#include "client/solo/notes.h"
#include "common/files.h"
#include "common/job_lock.h"
#include "common/text.h"

#define DOCKET "gpud-job.json"
#define LOCK "gpud.lock"

#define COPY_FIELD(target, notes, key)                                                             \
    snprintf(target, sizeof(target), "%s", field_text(notes, key) ? field_text(notes, key) : "")

bool docket_read(struct docket *docket, const char *folder, struct error *error)
{
    json_t *notes = notes_load(folder, DOCKET, error);
    *docket = (struct docket){.progress = field_number(notes, "progress"),
                              .step = field_integer(notes, "step"),
                              .idle_requeues = field_integer(notes, "idle_requeues")};
    COPY_FIELD(docket->identity.text, notes, "identity");
    COPY_FIELD(docket->summary, notes, "job");
    COPY_FIELD(docket->slurm_id, notes, "slurm_id");
    COPY_FIELD(docket->failure.message, notes, "failure");
    COPY_FIELD(docket->written.text, notes, "written");
    json_decref(notes);
    return notes;
}

bool docket_write(const struct docket *docket, const char *folder, struct error *error)
{
    /* A text that is not UTF-8 is left out. */
    json_t *notes =
        json_pack("{so* ss so* sf sI sI so* ss}", "job", json_string(docket->summary), "identity",
                  docket->identity.text, "slurm_id", json_string(docket->slurm_id), "progress",
                  docket->progress, "step", (json_int_t)docket->step, "idle_requeues",
                  (json_int_t)docket->idle_requeues, "failure",
                  json_string(docket->failure.message), "written", docket->written.text);
    bool saved = notes_save(folder, DOCKET, notes, error);
    json_decref(notes);
    return saved;
}

bool refuse_folder(const char *folder, const char *summary, struct error *error)
{
    return FAIL(error, ERROR_REFUSED,
                "%s belongs to a different job (%s), or its inputs have changed; use another "
                "folder, or remove that one",
                folder, summary);
}

bool docket_admits(const struct docket *docket, struct digest identity, const char *folder,
                   struct error *error)
{
    return !docket->identity.text[0] || strcmp(docket->identity.text, identity.text) == 0 ||
           refuse_folder(folder, docket->summary, error);
}

static bool add_stamp(json_t *stamps, char *path)
{
    struct stat about;
    bool is_plain = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    if (is_plain)
        json_array_append_new(stamps, json_pack("[III]", (json_int_t)about.st_size,
                                                (json_int_t)about.st_mtim.tv_sec,
                                                (json_int_t)about.st_mtim.tv_nsec));
    free(path);
    return is_plain;
}

struct digest stamp_of(const struct result_files *files, struct digest output_options)
{
    if (is_standard_output(files->path))
        return (struct digest){""};
    char *folder = parent_folder(files->path);
    refresh_folder(folder);
    free(folder);
    json_t *stamps = json_pack("[s s?]", output_options.text, files->ending);
    bool are_there = true;
    for (uint64_t i = 0; are_there && i < MAX(files->frames, 1); i++)
        are_there = add_stamp(stamps, result_file(files, i));
    struct digest stamp = are_there ? digest_of_json(stamps) : (struct digest){""};
    json_decref(stamps);
    return stamp;
}

bool docket_is_fulfilled(const struct docket *docket, const struct result_files *files,
                         struct digest output_options)
{
    return docket->written.text[0] &&
           strcmp(docket->written.text, stamp_of(files, output_options).text) == 0;
}

bool check_result_name(const struct result_files *files, struct error *error)
{
    static const char *const own[] = {DOCKET, LOCK, REGISTER, REGISTER_LOCK, nullptr};
    const char *name = files->path ? basename(files->path) : "";
    return !own[choice_index(own, name)] ||
           FAIL(error, ERROR_PARAMS, "%s is the name of a file of gpud's own", name);
}

void folder_tidy(const char *folder, const struct result_files *files)
{
    char *docket = text_format("%s/" DOCKET, folder);
    output_remove_leftovers(docket);
    if (!is_standard_output(files->path))
        output_remove_leftovers(files->path);
    free(docket);
}

bool folder_try_lock(const char *folder, bool *is_taken, struct error *error)
{
    char *path = text_format("%s/" LOCK, folder);
    int lock =
        make_folders(folder) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    *is_taken = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
    bool is_answered = *is_taken || errno == EWOULDBLOCK ||
                       FAIL(error, ERROR_FAILED, "cannot lock %s: %s", path, strerror(errno));
    if (*is_taken)
        job_lock_adopt(lock);
    else if (lock >= 0)
        close(lock);
    free(path);
    return is_answered;
}
