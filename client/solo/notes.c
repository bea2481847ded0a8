#include "client/solo/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/output.h"
#include "common/text.h"

constexpr int FORMAT = 1;

void refresh_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
}

static json_t *parse(FILE *file, const char *path, struct error *error)
{
    json_t *notes = json_loadf(file, 0, nullptr);
    int64_t format = field_integer(notes, "format");
    if (format == FORMAT)
        return notes;
    json_decref(notes);
    error_set(error, ERROR_FAILED, "%s is %s", path,
              format > FORMAT ? "from a newer gpud" : "damaged; remove it, and try again");
    return nullptr;
}

/* On NFS a file that another host replaces goes stale under its reader, who then tries again. */
json_t *notes_load(const char *folder, const char *name, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    json_t *notes = nullptr;
    bool is_stale = true;
    for (int try = 0; try < 3 && is_stale; try++) {
        refresh_folder(folder);
        FILE *file = fopen(path, "re");
        if (file)
            notes = parse(file, path, error);
        else if (errno == ENOENT)
            notes = json_object();
        else
            error_set(error, ERROR_FAILED, "cannot read %s: %s", path, strerror(errno));
        is_stale = !notes && errno == ESTALE;
        if (file)
            fclose(file);
    }
    free(path);
    return notes;
}

bool notes_save(const char *folder, const char *name, json_t *notes, struct error *error)
{
    struct output output;
    json_object_set_new(notes, "format", json_integer(FORMAT));
    char *path = text_format("%s/%s", folder, name),
         *text = json_dumps(notes, JSON_INDENT(1) | JSON_PRECISION);
    text_append(&text, "\n");
    bool saved = output_open(&output, path, true, error) &&
                 output_write(&output, text, strlen(text), error) && output_commit(&output, error);
    output_close(&output);
    free(text);
    free(path);
    return saved;
}
