#include "daemon/options.h"

#include <err.h>
#include <getopt.h>
#include <grp.h>
#include <stdlib.h>

#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "common/unix_socket.h"
#include "daemon/base/log.h"
#include "daemon/configuration.h"

constexpr int EXIT_USAGE = 2;
#define FIELD(member) offsetof(struct options, member)

static const struct setting {
    const char *name;
    enum { PATH, LIST, GROUP, SIZE, TIME, COUNT } type;
    size_t offset;
    double least, most; /* 0: no bound */
    const char *help;
} settings[] = {
    {"state-dir", PATH, FIELD(state_folder),
     .help = "the queue and its files (~/.local/state/gpud)"},
    {"socket", PATH, FIELD(socket), .help = "where to listen (gpud.sock in the state folder)"},
    {"socket-group", GROUP, FIELD(socket_group), .help = "lets its members in (the owner alone)"},
    {"devices", LIST, FIELD(devices), .help = "ids, or all (every GPU; with none, the CPU)"},
    {"device-memory", SIZE, FIELD(device_memory), .help = "the most that jobs take on each device"},
    {"checkpoint-interval", TIME, FIELD(queue.stations.checkpoint_interval),
     .help = "work between checkpoints; 0: every step (10 s)"},
    {"stall-timeout", TIME, FIELD(queue.stations.stall_seconds), 1,
     .help = "how long a worker may be silent (10 s)"},
    {"time-slice", TIME, FIELD(queue.time_slice), 0.01,
     .help = "the shortest turn of a long job (5 s)"},
    {"max-request-size", SIZE, FIELD(limits.request_bytes), 1024, 1 << 30,
     "of a request's line (1M)"},
    {"max-nesting", COUNT, FIELD(limits.nesting), 5, 2048, "of a request's JSON (32)"},
    {"max-connections", COUNT, FIELD(limits.connections), .help = "for each user (1024)"},
    {"max-queued-jobs", COUNT, FIELD(limits.queued_jobs), .help = "for each user (250,000)"},
    {"max-disk", SIZE, FIELD(limits.disk_bytes), .help = "for each user (half of the free space)"},
};

struct options options_default(void)
{
    return (struct options){
        .socket_group = NO_GROUP,
        .queue = {.stations = {.checkpoint_interval = -1, .stall_seconds = 10}, .time_slice = 5},
        .limits = {.request_bytes = 1 << 20,
                   .nesting = 32,
                   .connections = 1024,
                   .queued_jobs = 250'000},
    };
}

static bool parse_group(const char *text, const char *what, gid_t *group, struct error *error)
{
    const struct group *found = getgrnam(text);
    int64_t number = found ? (int64_t)found->gr_gid : -1;
    if (!found && (!parse_integer(text, what, &number, error) || number < 0 || number >= NO_GROUP))
        return FAIL(error, ERROR_PARAMS, "%s must be a group, and there is no group '%s'", what,
                    text);
    *group = (gid_t)number;
    return true;
}

static bool is_within(const struct setting *setting, double value, const char *what,
                      struct error *error)
{
    if (value < setting->least)
        return FAIL(error, ERROR_PARAMS, "%s must be at least %.15g", what, setting->least);
    return setting->most == 0 || value <= setting->most ||
           FAIL(error, ERROR_PARAMS, "%s may be %.15g at most", what, setting->most);
}

static bool apply(const struct setting *setting, struct options *options, const char *value,
                  const char *what, struct error *error)
{
    void *field = (char *)options + setting->offset;
    switch (setting->type) {
    case GROUP:
        return parse_group(value, what, field, error);
    case SIZE:
        return parse_size(value, what, field, error) &&
               is_within(setting, (double)*(uint64_t *)field, what, error);
    case TIME:
        return parse_duration(value, what, field, error) &&
               is_within(setting, *(double *)field, what, error);
    case COUNT:
        return parse_count(value, what, field, error) &&
               is_within(setting, (double)*(int64_t *)field, what, error);
    default:
        free(*(char **)field);
        *(char **)field = text_copy(value);
        return value[0] || FAIL(error, ERROR_PARAMS, "%s needs a value", what);
    }
}

/* A service's working folder is not where its administrator stands, so a file's paths are whole. */
bool options_set(struct options *options, const char *name, const char *value, const char *what,
                 struct error *error)
{
    for (const struct setting *at = settings; at < settings + COUNT_OF(settings); at++) {
        if (strcmp(at->name, name) != 0)
            continue;
        if (at->type == PATH && value[0] != '/')
            return FAIL(error, ERROR_PARAMS, "%s must start with /, and is '%s'", what, value);
        return apply(at, options, value, what, error);
    }
    return FAIL(error, ERROR_PARAMS, "there is no key '%s'; see gpud.conf(5)", what);
}

static void print_usage(void)
{
    static const char *const values[] = {"PATH", "LIST", "GROUP", "SIZE", "TIME", "N"};
    puts("Usage: gpud [OPTION]...\n"
         "Keeps the GPUs warm and runs the jobs that gpuctl gives it.\n"
         "It stays in the foreground and logs to standard error.\n\n"
         "  --config FILE               has the options below as keys; these outrank it");
    for (const struct setting *at = settings; at < settings + COUNT_OF(settings); at++) {
        int width = printf("  --%s %s", at->name, values[at->type]);
        printf("%*s%s\n", 30 - width, "", at->help);
    }
    puts("  --help, --version\n\nSee gpud(8) and gpud.conf(5).");
}

/* Fills in the value of each setting, and returns that of --config. */
static const char *read_command_line(int argc, char **argv, const char *values[])
{
    struct option known[COUNT_OF(settings) + 4] = {{"config", required_argument, nullptr, 'c'},
                                                   {"help", no_argument, nullptr, 'h'},
                                                   {"version", no_argument, nullptr, 'v'}};
    const char *configuration = nullptr;
    for (int i = 0; i < (int)COUNT_OF(settings); i++)
        known[3 + i] = (struct option){settings[i].name, required_argument, nullptr, i};
    for (int option; (option = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        if (option == '?')
            errx(EXIT_USAGE, "try 'gpud --help'");
        if (option == 'h')
            print_usage();
        else if (option == 'v')
            puts("gpud " PACKAGE_VERSION);
        else
            *(option == 'c' ? &configuration : &values[option]) = optarg;
        if (option == 'h' || option == 'v')
            exit(EXIT_SUCCESS);
    }
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected argument '%s'; jobs are given with gpuctl", argv[optind]);
    return configuration;
}

struct options options_parse(int argc, char **argv)
{
    const char *values[COUNT_OF(settings)] = {nullptr};
    const char *configuration = read_command_line(argc, argv, values);
    struct options options = options_default();
    struct error error;
    bool parsed = !configuration || read_configuration(configuration, &options, &error);
    for (size_t i = 0; parsed && i < COUNT_OF(settings); i++) {
        char *what = text_format("--%s", settings[i].name);
        parsed = !values[i] || apply(&settings[i], &options, values[i], what, &error);
        free(what);
    }
    if (!parsed) {
        log_line(LOG_ERR, "%s", error.message);
        options_clear(&options);
        exit(EXIT_USAGE);
    }

    if (!options.state_folder)
        options.state_folder = user_state_folder();
    if (!options.socket) /* a group cannot reach into the state folder */
        options.socket =
            text_format("%s/" SOCKET_NAME,
                        options.socket_group == NO_GROUP ? options.state_folder : SYSTEM_FOLDER);
    options.queue.most_unfinished = options.limits.queued_jobs;
    options.queue.state_folder = options.state_folder;
    return options;
}

void options_clear(struct options *options)
{
    free(options->socket);
    free(options->state_folder);
    free(options->devices);
}
