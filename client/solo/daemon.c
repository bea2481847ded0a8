#include "client/solo/daemon.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/solo/folder.h"
#include "client/tool.h"
#include "common/job_lock.h"
#include "common/memory.h"
#include "common/solo.h"
#include "common/text.h"

/* It stays in this command's process group, and so within Slurm's and the terminal's reach. But
 * Slurm's warning is for this process to act on. */
static int spawn(const char *const *arguments, int connection, pid_t *daemon)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &blocked);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, job_lock_descriptor(), SOLO_LOCK);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, connection, SOLO_CONNECTION);
    posix_spawn_file_actions_addclosefrom_np(&actions, SOLO_CONNECTION + 1);
    int cause =
        posix_spawnp(daemon, arguments[0], &actions, &attributes, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

pid_t solo_daemon_start(const struct invocation *invocation, const struct solo_job *job,
                        struct link *link, struct error *error)
{
    const char *folder = invocation->options[OPTION_STATE_DIR];
    char *program = daemon_program(), *state = text_format("%s/" DAEMON_STATE, folder);
    const char *const settings[][2] = {
        {"--state-dir", state},
        {"--devices", job->device},
        {"--device-memory", invocation->options[OPTION_DEVICE_MEMORY]},
        {"--checkpoint-interval", invocation->options[OPTION_CHECKPOINT_INTERVAL]}};
    const char *arguments[4 + 2 * COUNT_OF(settings)] = {program, SOLO_WORD,
                                                         field_text(job->order.params, "kind")},
                                  **next = arguments + 3;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i][1])
            next = mempcpy(next, settings[i], sizeof settings[i]);

    int ends[2];
    pid_t daemon = 0;
    int cause = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!cause) {
        cause = spawn(arguments, ends[1], &daemon);
        close(ends[1]);
        link_adopt(link, ends[0], folder);
    }
    if (cause)
        error_set(error, ERROR_NO_DAEMON, "cannot run gpud: %s", strerror(cause));
    free(state);
    free(program);
    return cause ? 0 : daemon;
}

bool solo_daemon_stop(pid_t daemon, struct link *link, struct error *error)
{
    int status = -1;
    link_disconnect(link);
    waitpid(daemon, &status, 0);
    if (WIFSIGNALED(status))
        return FAIL(error, ERROR_NO_DAEMON, "its daemon died of signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    return status == 0 || (job_lock_check(error) &&
                           FAIL(error, ERROR_NO_DAEMON, "its daemon failed, and has logged why"));
}
