#include "client/invocation.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

constexpr int FIRST_LONG_OPTION = 256;
constexpr int WORD = 1; /* what getopt calls an argument that is no option */

/* Each digit is an option, only so that "-5" can be passed on as a word. */
#define SHORT_OPTIONS "-:ho:0::1::2::3::4::5::6::7::8::9::"

static const struct {
    const char *name, *value, *help;
} known[OPTIONS] = {
    [OPTION_SOCKET] = {"socket", "PATH", "use the daemon at PATH, as $GPUD_SOCKET does"},
    [OPTION_PRIVATE] = {"private", nullptr, "use your own daemon, not the system's"},
    [OPTION_HELP] = {"help", nullptr, "explain a command"},
    [OPTION_VERSION] = {"version", nullptr, "print the version"},
    [OPTION_JSON] = {"json", nullptr, "print JSON"},
    [OPTION_ALL] = {"all", nullptr, "list: the ended jobs too; rm: every ended job"},
    [OPTION_OUTPUT] = {"output", "FILE", "(or -o) write to FILE, with a job's {id} and {name}"},
    [OPTION_RATE] = {"rate", "HZ", "the sample rate, for a WAV or the axis of a plot"},
    [OPTION_TIMEOUT] = {"timeout", "TIME", "give up after TIME, with status 4"},
    [OPTION_NAME] = {"name", "TEXT", "label the job"},
    [OPTION_PRIORITY] = {"priority", "N", "higher runs first (0)"},
    [OPTION_DEVICE] = {"device", "ID", "run on this device only"},
    [OPTION_TIME_LIMIT] = {"time-limit", "TIME", "fail after running this long: 90s, 10m, 2h, 1d"},
    [OPTION_AFTER] = {"after", "ID,...", "start once these jobs are done"},
    [OPTION_KEY] = {"key", "TEXT", "submitting the same key again gives the same job"},
    [OPTION_FROM] = {"from", "FILE", "queue the jobs in FILE, a JSON object on each line"},
    [OPTION_DONE] = {"done", nullptr, "the jobs that are done"},
    [OPTION_FAILED] = {"failed", nullptr, "those that failed"},
    [OPTION_CANCELLED] = {"cancelled", nullptr, "those that were cancelled"},
    [OPTION_OLDER_THAN] = {"older-than", "TIME", "only those that ended this long ago: 12h, 30d"},
    [OPTION_USER] = {"user", "NAME", "that user's jobs"},
    [OPTION_DEVICES] = {"devices", "LIST", "ids with commas between, or all (the default)"},
    [OPTION_RUNS] = {"runs", "N", "how often to run each job (3)"},
    [OPTION_STATE_DIR] = {"state-dir", "DIR", "use a daemon of its own, and resume from DIR"},
    [OPTION_REQUEUE] = {"requeue", nullptr,
                        "with --state-dir: requeue its Slurm job after SIGUSR1"},
    [OPTION_DIR] = {"dir", "DIR", "for checkpoints and logs; every node must see it"},
    [OPTION_WAIT] = {"wait", nullptr, "show the progress until all have ended"},
    [OPTION_DRY_RUN] = {"dry-run", nullptr, "print the batch script, and submit nothing"},
    [OPTION_CHECKPOINT_INTERVAL] = {"checkpoint-interval", "TIME",
                                    "work between checkpoints, on its own daemon (10s)"},
    [OPTION_DEVICE_MEMORY] = {"device-memory", "SIZE",
                              "the most that the job may take, on its own daemon"},
    [OPTION_HEX] = {"hex", nullptr, "pi: hexadecimal digits"},
    [OPTION_AXES] = {"axes", "A,...", "the axes, from 0 (transforms: the last; convolutions: all)"},
    [OPTION_N] = {"n", "N,...", "transforms: cut or pad each axis to this length"},
    [OPTION_NORM] = {"norm", "NORM", "transforms: backward (the default), ortho or forward"},
    [OPTION_SHIFT] = {"shift", nullptr, "transforms: the zero frequency is in the middle"},
    [OPTION_MODE] = {"mode", "MODE",
                     "convolutions: full, same or valid; render: composite, mip or surface"},
    [OPTION_METHOD] = {"method", "METHOD", "convolutions: auto (the default), direct or fft"},
    [OPTION_DECIMAL] = {"decimal", "MARK", "point or comma, for a table that leaves it in doubt"},
    [OPTION_SHAPE] = {"shape", "N,...", "map: the grid (by default the inputs')"},
    [OPTION_STEPS] = {"steps", "N", "map: the result replaces the first input N times"},
    [OPTION_EDGE] = {"edge", "EDGE", "map: zero (the default), wrap or clamp"},
    [OPTION_DTYPE] = {"dtype", "TYPE", "map: the result's type, such as uint8 or float32"},
    [OPTION_LEVEL] = {"level", "X", "render, mesh: the value at the object's surface"},
    [OPTION_INSIDE] = {"inside", "SIDE", "render, mesh: the object is above or below it (auto)"},
    [OPTION_SPACING] = {"spacing", "X,Y,Z", "render, mesh: the size of a voxel"},
    [OPTION_MAX_TRIANGLES] = {"max-triangles", "N", "mesh: set room aside for this many"},
    [OPTION_SIZE] = {"size", "WxH", "render: the picture's pixels (1024x1024)"},
    [OPTION_AZIMUTH] = {"azimuth", "DEG", "render: the eye's angle about z, from x (60)"},
    [OPTION_ELEVATION] = {"elevation", "DEG", "render: its angle above the horizon (20)"},
    [OPTION_ZOOM] = {"zoom", "X", "render: magnify (1)"},
    [OPTION_FRAMES] = {"frames", "N", "render: one turn about z, into FILE-000.png and on"},
    [OPTION_CLIP] = {"clip", "X,Y,Z[,D]", "render: cut away that side, at D from -1 to 1 (0)"},
    [OPTION_OPACITY] = {"opacity", "A,...",
                        "render: a voxel's opacity, at even steps through --range"},
    [OPTION_STEP_SIZE] = {"step-size", "X", "render: voxels between a ray's samples"},
    [OPTION_BACKGROUND] = {"background", "COLOR",
                           "render: black (the default), white, none or RRGGBB"},
    [OPTION_COLORMAP] = {"colormap", "MAP",
                         "gray, amber, viridis, inferno, coolwarm or RRGGBB,..."},
    [OPTION_RANGE] = {"range", "FROM,TO", "the values at the two ends of the colours"},
};

static void add_word(struct invocation *invocation, const char *word)
{
    if (invocation->command)
        invocation->words[invocation->word_count++] = word;
    else
        invocation->command = word;
}

static bool take(struct invocation *invocation, int option, const char *word, struct error *error)
{
    if (option == ':')
        return FAIL(error, ERROR_PARAMS, "%s needs a value", word);
    if (option == '?' && optopt > 0 && optopt < FIRST_LONG_OPTION)
        return FAIL(error, ERROR_PARAMS, "there is no option -%c", optopt);
    if (option == '?')
        return FAIL(error, ERROR_PARAMS, "there is no option %s", word);

    if (option == 'o' && invocation->options[OPTION_OUTPUT] &&
        text_equals(invocation->command, "slurm"))
        return FAIL(error, ERROR_PARAMS,
                    "-o is given twice; it names the result, and Slurm's log is --output");

    if (option >= FIRST_LONG_OPTION)
        invocation->options[option - FIRST_LONG_OPTION] = optarg ? optarg : "";
    else if (option == WORD || isdigit(option))
        add_word(invocation, word);
    else
        invocation->options[option == 'o' ? OPTION_OUTPUT : OPTION_HELP] = optarg ? optarg : "";
    return true;
}

/* "-:2" is a column of standard input, and "-p" after "map" is an expression. */
static bool is_word_with_minus(const struct invocation *invocation, const char *word)
{
    bool awaits_expression =
        invocation->word_count == 1 && strcmp(invocation->words[0], "map") == 0;
    return word[0] == '-' &&
           (word[1] == ':' || (awaits_expression && word[1] != '-' && strcmp(word, "-o") != 0 &&
                               strcmp(word, "-h") != 0));
}

static bool is_for_gpuctl(const char *word)
{
    size_t length = strcspn(word, "=");
    for (int i = 0; i < OPTIONS && strncmp(word, "--", 2) == 0; i++)
        if ((SLURM_OPTIONS | DAEMON_OPTIONS | COMMON_OPTIONS) >> i & 1 &&
            strlen(known[i].name) + 2 == length &&
            strncmp(word + 2, known[i].name, length - 2) == 0)
            return true;
    return strncmp(word, "-o", 2) == 0 || strcmp(word, "-h") == 0;
}

/* sbatch has over a hundred options, and they change, so gpuctl need know none of them. */
static void pass_over_sbatch_words(struct invocation *invocation, int argc, char **argv,
                                   bool *is_past)
{
    const char **next = invocation->sbatch_words;
    while (*next)
        next++;
    for (; !*is_past && optind < argc && !is_for_gpuctl(argv[optind]); optind++) {
        *is_past = strcmp(argv[optind], "--") == 0;
        *next++ = *is_past ? nullptr : argv[optind];
    }
}

static int next_option(const struct invocation *invocation, int argc, char **argv,
                       const struct option *options)
{
    if (optind >= argc || !is_word_with_minus(invocation, argv[optind]))
        return getopt_long(argc, argv, SHORT_OPTIONS, options, nullptr);
    optind++;
    return WORD;
}

bool invocation_parse(struct invocation *invocation, int argc, char **argv, struct error *error)
{
    struct option options[OPTIONS + 1] = {};
    for (int i = 0; i < OPTIONS; i++)
        options[i] =
            (struct option){known[i].name, known[i].value ? required_argument : no_argument,
                            nullptr, FIRST_LONG_OPTION + i};
    *invocation = (struct invocation){.words = allocate((size_t)argc, sizeof(char *)),
                                      .sbatch_words = allocate((size_t)argc, sizeof(char *))};

    bool is_past_sbatch = false;
    for (int option; (option = next_option(invocation, argc, argv, options)) != -1;) {
        if (!take(invocation, option, argv[optind - 1], error))
            return false;
        if (text_equals(invocation->command, "slurm"))
            pass_over_sbatch_words(invocation, argc, argv, &is_past_sbatch);
    }
    while (optind < argc)
        add_word(invocation, argv[optind++]);
    return true;
}

void invocation_clear(struct invocation *invocation)
{
    free(invocation->words);
    free(invocation->sbatch_words);
    free(invocation->ids);
}

bool invocation_allow(const struct invocation *invocation, const char *taker, option_set options,
                      struct error *error)
{
    for (int i = 0; i < OPTIONS; i++)
        if (invocation->options[i] && !(options >> i & 1))
            return FAIL(error, ERROR_PARAMS, "%s does not take --%s", taker, known[i].name);
    return true;
}

bool invocation_read_ids(struct invocation *invocation, struct error *error)
{
    invocation->ids = allocate(invocation->word_count, sizeof *invocation->ids);
    for (size_t i = 0; i < invocation->word_count; i++)
        if (!parse_integer(invocation->words[i], "a job's id", &invocation->ids[i], error))
            return false;
    return true;
}

char *option_word(const struct invocation *invocation, enum option_name option)
{
    return text_format("--%s%s%s", known[option].name, known[option].value ? "=" : "",
                       invocation->options[option]);
}

const char *option_spelling(enum option_name option)
{
    return known[option].name;
}

void print_options(option_set options)
{
    for (int i = 0; i < OPTIONS; i++) {
        if (!(options >> i & 1))
            continue;
        int width = printf("  --%s %s", known[i].name, known[i].value ? known[i].value : "");
        printf("%*s%s\n", MAX(22 - width, 2), "", known[i].help);
    }
}
