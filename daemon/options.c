#include "daemon/options.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include "common/files.h"
#include "common/text.h"
#include "common/units.h"
#include "common/unix_socket.h"

#define EXIT_USAGE 2

static const char usage[] =
    "Usage: gpud [OPTION]...\n"
    "Keeps the GPUs warm and runs the jobs that gpuctl gives it.\n"
    "It stays in the foreground and logs to standard error.\n"
    "\n"
    "  --state-dir DIR          the queue, results and checkpoints (~/.local/state/gpud)\n"
    "  --socket PATH            where to listen (gpud.sock in the state folder)\n"
    "  --devices LIST|all       ids with commas between (every GPU; with none, the CPU)\n"
    "  --device-memory SIZE     the most that jobs may take on each device, such as 8G\n"
    "  --checkpoint-interval S  seconds of work between checkpoints; 0 makes one at every\n"
    "                           iteration and waits for it (10, or more if they are slow)\n"
    "  --stall-timeout S        how long a worker may be silent beyond its steps' time (10)\n"
    "  --help, --version\n"
    "\n"
    "See gpud(8).\n";

static const struct option known[] = {
    {"state-dir", required_argument, NULL, 'd'},
    {"socket", required_argument, NULL, 's'},
    {"devices", required_argument, NULL, 'l'},
    {"device-memory", required_argument, NULL, 'm'},
    {"checkpoint-interval", required_argument, NULL, 'c'},
    {"stall-timeout", required_argument, NULL, 't'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

static bool take_path(char **path, const char *what, struct error *error)
{
    free(*path);
    *path = text_copy(optarg);
    return optarg[0] || FAIL(error, ERROR_PARAMS, "%s needs a path", what);
}

static bool apply(struct options *options, int option, struct error *error)
{
    struct queue_options *queue = &options->queue;
    switch (option) {
    case 'd':
        return take_path(&options->state_folder, "--state-dir", error);
    case 's':
        return take_path(&options->socket, "--socket", error);
    case 'l':
        options->devices = optarg;
        return true;
    case 'm':
        return parse_size(optarg, "--device-memory", &queue->device_memory, error);
    case 'c':
        return parse_duration(optarg, "--checkpoint-interval", &queue->checkpoint_interval, error);
    case 't':
        return parse_duration(optarg, "--stall-timeout", &queue->stall_seconds, error) &&
               (queue->stall_seconds >= 1 ||
                FAIL(error, ERROR_PARAMS, "--stall-timeout must be at least a second"));
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    case 'v':
        puts("gpud " PACKAGE_VERSION);
        exit(EXIT_SUCCESS);
    default:
        return FAIL(error, ERROR_PARAMS, "try 'gpud --help'");
    }
}

struct options options_parse(int argc, char **argv)
{
    static struct options options = {.queue = {.checkpoint_interval = -1, .stall_seconds = 10}};
    struct error error;
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        if (!apply(&options, option, &error))
            errx(EXIT_USAGE, "%s", error.message);
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected argument '%s'; jobs are given with gpuctl", argv[optind]);

    if (!options.state_folder)
        options.state_folder = user_state_folder();
    if (!options.socket)
        options.socket = text_format("%s/" SOCKET_NAME, options.state_folder);
    options.queue.state_folder = options.state_folder;
    return options;
}

void options_clear(struct options *options)
{
    free(options->socket);
    free(options->state_folder);
}
