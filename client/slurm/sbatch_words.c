#include "client/slurm/sbatch_words.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

#define THROTTLE "--array=%"
#define LETTERS_WITHOUT_VALUE "HOQsvVW"

struct sbatch_option {
    const char *name;
    char letter;
    const char *variable;
};

/* sbatch takes the start of a long option for the whole, and several letters after one dash. */
static bool spells(const char *word, struct sbatch_option option)
{
    if (word[0] != '-' || !word[1])
        return false;
    if (word[1] == '-')
        return strncmp(word, option.name, strcspn(word, "=")) == 0;
    return option.letter &&
           memchr(word + 1, option.letter, strspn(word + 1, LETTERS_WITHOUT_VALUE) + 1);
}

/* The one that counts, or nullptr. A variable's is its value. */
static const char *value_of(const char *const *words, struct sbatch_option option)
{
    const char *value = option.variable ? getenv(option.variable) : nullptr;
    for (; *words; words++)
        if (spells(*words, option))
            value = strchr(*words, '=') ? strchr(*words, '=') + 1 : words[1] ? words[1] : "";
    return value;
}

static bool names_gpus(const char *const *words)
{
    static const struct sbatch_option ways[] = {
        {"--gres", 0, "SBATCH_GRES"},
        {"--gpus", 'G', "SBATCH_GPUS"},
        {"--gpus-per-node", 0, "SBATCH_GPUS_PER_NODE"},
        {"--gpus-per-socket", 0, "SBATCH_GPUS_PER_SOCKET"},
        {"--gpus-per-task", 0, "SBATCH_GPUS_PER_TASK"},
        {"--tres-per-task", 0, "SBATCH_TRES_PER_TASK"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (value_of(words, ways[i]))
            return true;
    return false;
}

static bool check_word(const char *word, const char *before, struct error *error)
{
    static const struct {
        struct sbatch_option option;
        const char *reason;
    } refusals[] = {
        {{"--array", 'a'},
         "an array comes from --from FILE, and --array=%N lets N of its jobs run at once"},
        {{"--wrap"}, "--wrap would take the place of gpuctl's script"},
        {{"--wait", 'W'}, "gpuctl needs the job's id at once; give --wait in full"},
        {{"--quiet", 'Q'}, "it would hide the job's id from gpuctl"},
    };
    /* sbatch would take it for the name of a script, and run that. */
    if (word[0] != '-' && (before[0] != '-' || strchr(before, '=')))
        return FAIL(error, ERROR_PARAMS, "'%s' is no option of sbatch; a job goes after --", word);
    if (strstr(word, "{id}") || strstr(word, "{name}"))
        return FAIL(error, ERROR_PARAMS, "'%s' would go to sbatch; -o names the results", word);
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (spells(word, refusals[i].option))
            return FAIL(error, ERROR_PARAMS, "'%s' cannot go to sbatch: %s", word,
                        refusals[i].reason);
    return true;
}

/* The form is [R][B]:SIGNAL[@SECONDS], where B sends it to the script and not to job steps. */
static bool check_warning(const char *value, struct error *error)
{
    const char *signal = value ? strchr(value, ':') : nullptr;
    return !value ||
           (signal && memchr(value, 'B', (size_t)(signal - value)) && strcasestr(signal, "USR1")) ||
           FAIL(error, ERROR_PARAMS,
                "with the signal '%s' a job would not requeue itself; give "
                "--signal=B:USR1@SECONDS, or --no-requeue",
                value);
}

bool read_sbatch_words(const struct invocation *invocation, struct sbatch_wishes *wishes,
                       struct error *error)
{
    static const struct sbatch_option no_requeue = {"--no-requeue", 0, "SBATCH_NO_REQUEUE"},
                                      signal = {"--signal", 0, "SBATCH_SIGNAL"}, log = {"--output"},
                                      error_log = {"--error", 'e', "SBATCH_ERROR"},
                                      test = {"--test-only"};
    const char *const *words = invocation->sbatch_words;
    *wishes = (struct sbatch_wishes){
        .names_gpus = names_gpus(words),
        .forbids_requeue = value_of(words, no_requeue),
        .moves_log = value_of(words, log) || value_of(words, error_log),
        .only_tests = value_of(words, test),
    };
    for (size_t i = 0; words[i]; i++) {
        if (invocation->options[OPTION_FROM] && !wishes->throttle &&
            strncmp(words[i], THROTTLE, strlen(THROTTLE)) == 0)
            wishes->throttle = words[i];
        else if (!check_word(words[i], i > 0 ? words[i - 1] : "", error))
            return false;
    }
    return wishes->forbids_requeue || check_warning(value_of(words, signal), error);
}
