#include <errno.h>
#include <signal.h>

#include "client/commands/commands.h"
#include "client/interrupt.h"
#include "client/job_order.h"
#include "common/files.h"
#include "common/memory.h"

enum operands { NOTHING, JOB, PERHAPS_JOB, ONE_ID, IDS, PERHAPS_IDS, DEVICE_CHANGE, CLUSTER_JOB };

static const struct {
    const char *synopsis;
    size_t least, most;
} operand_forms[] = {
    [NOTHING] = {"", 0, 0},
    [JOB] = {"JOB", 1, SIZE_MAX},
    [PERHAPS_JOB] = {"[JOB]", 0, SIZE_MAX},
    [ONE_ID] = {"ID", 1, 1},
    [IDS] = {"ID...", 1, SIZE_MAX},
    [PERHAPS_IDS] = {"[ID...]", 0, SIZE_MAX},
    [DEVICE_CHANGE] = {"[disable|enable ID]", 0, 2},
    [CLUSTER_JOB] = {"--dir DIR [SBATCH OPTION]... {--from FILE | -- JOB}", 0, SIZE_MAX},
};

static const struct command {
    const char *name;
    enum operands operands;
    option_set options;
    command_function *run;
    const char *help;
} commands[] = {
    {"run", JOB, JOB_OPTIONS | OUTPUT_OPTIONS | SOLO_OPTIONS, command_run,
     "compute a job now and write its result"},
    {"submit", PERHAPS_JOB, JOB_OPTIONS | WITH(KEY) | WITH(FROM) | WITH(JSON), command_submit,
     "queue a job, or a file of them, and print the ids"},
    {"status", ONE_ID, WITH(JSON), command_status, "show a job"},
    {"list", NOTHING, WITH(ALL) | WITH(USER) | WITH(JSON), command_list,
     "show the unfinished jobs"},
    {"wait", IDS, WITH(TIMEOUT) | WITH(JSON), command_wait, "wait until jobs have ended"},
    {"result", IDS, OUTPUT_OPTIONS, command_result, "write the results of finished jobs"},
    {"log", ONE_ID, WITH(JSON), command_log, "show what has happened to a job"},
    {"cancel", IDS, 0, command_change, "stop jobs"},
    {"pause", IDS, 0, command_change, "checkpoint jobs and free their devices"},
    {"resume", IDS, 0, command_change, "queue paused jobs again"},
    {"retry", IDS, 0, command_change, "queue failed or cancelled jobs again"},
    {"rm", PERHAPS_IDS, FILTER_OPTIONS | WITH(JSON), command_rm,
     "remove ended jobs, with their results"},
    {"devices", DEVICE_CHANGE, WITH(JSON), command_devices, "show the devices, or switch one"},
    {"bench", PERHAPS_JOB,
     KIND_OPTIONS | WITH(DEVICE) | WITH(DEVICES) | WITH(PRIORITY) | WITH(RUNS) | WITH(JSON),
     command_bench, "time a job on each device; by default pi, up to 1G"},
    {"stats", NOTHING, WITH(OUTPUT) | WITH(JSON), command_stats,
     "show the kept times, or plot them"},
    {"metrics", NOTHING, WITH(JSON), command_metrics, "print the daemon's figures for Prometheus"},
    {"slurm", CLUSTER_JOB,
     SLURM_OPTIONS | DAEMON_OPTIONS | (JOB_OPTIONS & ~WITH(AFTER)) | OUTPUT_OPTIONS, command_slurm,
     "run a job, or a file of them, on a Slurm cluster"},
    {"shutdown", NOTHING, 0, command_shutdown, "checkpoint the running jobs and stop the daemon"},
};

static void print_overview(void)
{
    puts("Usage: gpuctl COMMAND [ARGUMENT]... [OPTION]...\n"
         "Runs jobs on the GPUs, through gpud.\n\nCommands:");
    for (const struct command *at = commands; at < commands + COUNT_OF(commands); at++) {
        int width =
            printf("  %s %s", at->name,
                   at->operands >= DEVICE_CHANGE ? "" : operand_forms[at->operands].synopsis);
        printf("%*s%s\n", 22 - width, "", at->help);
    }
    puts("\nJobs:");
    print_job_kinds();
    puts("\nOptions of every command:");
    print_options(COMMON_OPTIONS);
    puts("\nExamples:\n"
         "  gpuctl run pi 1M -o pi.txt\n"
         "  id=$(gpuctl submit pi 270M) && gpuctl wait $id && gpuctl result $id -o pi.txt\n"
         "  gpuctl run rfft scope.csv:volts -o spectrum.png\n"
         "  gpuctl run convolve voice.wav hall.wav -o wet.wav\n"
         "  gpuctl run map 'sqrt(x*x + y*y)' x=dx.npy y=dy.npy -o slope.png\n"
         "  gpuctl run render head.nii.gz -o head.png\n"
         "  gpuctl slurm --dir big --time=30 --wait -- pi 5G -o pi.txt\n"
         "\nExit status: 0 done, 1 failed or refused, 2 wrong usage, 3 no daemon, 4 not finished.\n"
         "See 'gpuctl COMMAND --help' and gpuctl(1).");
}

static void print_help(const struct command *command)
{
    const char *operands = operand_forms[command->operands].synopsis;
    printf("Usage: gpuctl %s %s%s[OPTION]...\n  %s\n", command->name, operands,
           *operands ? " " : "", command->help);
    if (command->operands == JOB || command->operands == PERHAPS_JOB ||
        command->operands == CLUSTER_JOB) {
        puts("\nJobs:");
        print_job_kinds();
    }
    puts("\nOptions:");
    print_options(command->options);
    if (command->operands != CLUSTER_JOB)
        print_options(WITH(SOCKET) | WITH(PRIVATE));
}

static bool check_usage(const struct command *command, struct invocation *invocation,
                        struct error *error)
{
    enum operands operands = command->operands;
    if (!invocation_allow(invocation, command->name, command->options | COMMON_OPTIONS, error))
        return false;
    if (invocation->options[OPTION_SOCKET] && invocation->options[OPTION_PRIVATE])
        return FAIL(error, ERROR_PARAMS, "give --socket or --private, not both");
    if (invocation->word_count < operand_forms[operands].least ||
        invocation->word_count > operand_forms[operands].most)
        return FAIL(error, ERROR_PARAMS, "usage: gpuctl %s %s", command->name,
                    operand_forms[operands].synopsis);
    return (operands != ONE_ID && operands != IDS && operands != PERHAPS_IDS) ||
           invocation_read_ids(invocation, error);
}

static enum exit_status run_command(const struct command *command, struct invocation *invocation)
{
    struct error error;
    struct link link;
    if (!check_usage(command, invocation, &error))
        return complain(&error);
    link_init(&link, invocation->options[OPTION_SOCKET], invocation->options[OPTION_PRIVATE]);
    enum exit_status status = command->run(invocation, &link);
    link_destroy(&link);
    return status;
}

static enum exit_status dispatch(struct invocation *invocation)
{
    const char *name = invocation->command;
    bool wants_help = invocation->options[OPTION_HELP];
    if (name && strcmp(name, "help") == 0) {
        wants_help = true;
        name = invocation->words[0];
    }
    if (invocation->options[OPTION_VERSION]) {
        puts("gpuctl " PACKAGE_VERSION);
        return EXIT_DONE;
    }
    if (!name) {
        print_overview();
        return wants_help ? EXIT_DONE : EXIT_USAGE;
    }
    for (const struct command *at = commands; at < commands + COUNT_OF(commands); at++) {
        if (strcmp(at->name, name) != 0)
            continue;
        if (!wants_help)
            return run_command(at, invocation);
        print_help(at);
        return EXIT_DONE;
    }
    say("there is no command '%s'; try 'gpuctl --help'", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    struct invocation invocation;
    struct error error;
    reserve_standard_descriptors();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, nullptr, _IOLBF, 0); /* so that the bar is drawn in one write */

    enum exit_status status = invocation_parse(&invocation, argc, argv, &error)
                                  ? dispatch(&invocation)
                                  : complain(&error);
    invocation_clear(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        say("cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    interrupt_obey();
    return (int)status;
}
