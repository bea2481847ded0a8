#include "client/slurm/claims.h"

#include <stdint.h>
#include <stdlib.h>

#include "common/files.h"
#include "common/text.h"

enum use { UNUSED, READ, WRITTEN };

char *real_place(const char *path)
{
    char *parent = parent_folder(path), *folder = realpath(parent, nullptr);
    char *place = text_format("%s/%s", folder ? folder : parent, basename(path));
    free(folder);
    free(parent);
    return place;
}

static char *key_of(const struct stat *about)
{
    return text_format("%ju:%ju", (uintmax_t)about->st_dev, (uintmax_t)about->st_ino);
}

/* Takes the key over, and gives the file's earlier use. */
static enum use claim(json_t *claims, char *key, enum use use)
{
    enum use earlier = (enum use)field_integer(claims, key);
    if (earlier == UNUSED)
        json_object_set_new_nocheck(claims, key, json_integer(use));
    free(key);
    return earlier;
}

static bool is_both(const char *name, struct error *error)
{
    return FAIL(error, ERROR_PARAMS,
                "%s is both an input and a result; an input must stay as it is", name);
}

bool claim_files(json_t *claims, const struct payload *inputs, const char *result,
                 struct error *error)
{
    for (const struct input *input = inputs->inputs; input < inputs->inputs + inputs->count;
         input++)
        if (claim(claims, key_of(&input->about), READ) == WRITTEN)
            return is_both(input->name, error);
    struct stat about;
    enum use earlier =
        claim(claims, stat(result, &about) == 0 ? key_of(&about) : real_place(result), WRITTEN);
    if (earlier == READ)
        return is_both(result, error);
    return earlier == UNUSED ||
           FAIL(error, ERROR_PARAMS,
                "two results would go to %s; give the jobs different names, or put {id} in -o",
                result);
}
