#include "client/tool.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"

/* All three are files in memory: nothing can block, and gnuplot overlooks a failed write. */
enum { INPUT, OUTPUT, COMPLAINTS, STREAMS };

/* Returns the reason why it did not start, or 0. */
static int run(const char *const *arguments, const int streams[STREAMS], int *status)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    int cause = posix_spawnp(&child, arguments[0], &actions, nullptr, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!cause && waitpid(child, status, 0) < 0 && errno == EINTR)
        ;
    return cause;
}

static size_t read_stream(int stream, char **text)
{
    off_t end = lseek(stream, 0, SEEK_END);
    *text = allocate((size_t)(end + 2), 1);
    ssize_t size = end > 0 ? pread(stream, *text, (size_t)end, 0) : 0;
    return size > 0 ? (size_t)size : 0;
}

/* As one line. */
static bool explain_failure(const char *program, const char *complaints, struct error *error)
{
    char *copy = text_copy(complaints), *rest = copy, *reason = text_copy("");
    for (const char *line; (line = strtok_r(rest, "\n", &rest));)
        text_append(&reason, "%s%s", *reason ? "; " : "", line + strspn(line, " "));
    error_set(error, ERROR_FAILED, "%s failed: %s", basename(program),
              *reason ? reason : "it gave no reason");
    free(reason);
    free(copy);
    return false;
}

bool run_tool(const char *const *arguments, const char *source, const char *input,
              struct tool_output *output, struct error *error)
{
    int streams[STREAMS], status = -1;
    bool ready = true;
    for (int i = 0; i < STREAMS; i++)
        ready &= (streams[i] = memfd_create("tool", MFD_CLOEXEC)) >= 0;
    ready = ready && write_all(streams[INPUT], input, strlen(input)) &&
            lseek(streams[INPUT], 0, SEEK_SET) == 0;
    int cause = ready ? run(arguments, streams, &status) : errno;
    output->size = read_stream(streams[OUTPUT], &output->text);
    read_stream(streams[COMPLAINTS], &output->complaints);
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    if (cause)
        return FAIL(error, ERROR_FAILED, "cannot run %s (%s): %s", arguments[0], source,
                    strerror(cause));
    return status == 0 || explain_failure(arguments[0], output->complaints, error);
}

void tool_output_clear(struct tool_output *output)
{
    free(output->text);
    free(output->complaints);
}

char *client_program(void)
{
    char *self = realpath("/proc/self/exe", nullptr);
    return self ? self : text_copy(program_invocation_name);
}

char *daemon_program(void)
{
    static const char *const places[] = {"../daemon/gpud", "gpud"};
    char *self = client_program(), *folder = parent_folder(self);
    char *program = nullptr;
    for (size_t i = 0; !program && i < COUNT_OF(places); i++) {
        char *path = text_format("%s/%s", folder, places[i]);
        program = realpath(path, nullptr);
        free(path);
    }
    free(folder);
    free(self);
    return program ? program : text_copy("gpud");
}
