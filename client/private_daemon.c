#include "client/private_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/console.h"
#include "client/tool.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "common/unix_socket.h"
#include <string.h>

constexpr double START_SECONDS = 90;

/* Not in the runtime folder, which goes at logout while a long job is still running. */
char *private_socket_path(void)
{
    char *folder = user_state_folder(), *path = text_format("%s/" SOCKET_NAME, folder);
    free(folder);
    return path;
}

/* It keeps nothing of this command's: no terminal, no pipe and no working folder. */
static int spawn_daemon(int log, pid_t *daemon)
{
    char *program = daemon_program(), *arguments[] = {program, nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int status = posix_spawnp(daemon, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    return status;
}

static void explain_exit(int log, off_t start, struct error *error)
{
    char text[4096] = "";
    if (pread(log, text, sizeof text - 1, start) < 0)
        text[0] = '\0';
    const char *last_words = "it gave no reason", *prefix = "gpud: ";
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (line[0])
            last_words = strstr(line, prefix) ? strstr(line, prefix) + strlen(prefix) : line;
    error_set(error, ERROR_NO_DAEMON, "your daemon did not start: %s", last_words);
}

static int start_and_connect(const char *socket_path, int log, struct error *error)
{
    pid_t daemon;
    off_t log_start = lseek(log, 0, SEEK_END);
    int status = spawn_daemon(log, &daemon);
    if (status != 0) {
        error_set(error, ERROR_NO_DAEMON, "cannot run gpud: %s", strerror(status));
        return -1;
    }
    for (double deadline = clock_seconds() + START_SECONDS; clock_seconds() < deadline;) {
        bool exited = waitpid(daemon, nullptr, WNOHANG) != 0;
        int connection = unix_connect(socket_path);
        if (connection >= 0)
            return connection;
        if (exited)
            break;
        clock_sleep(0.005);
    }
    explain_exit(log, log_start, error);
    return -1;
}

int private_daemon_start(const char *socket_path, struct error *error)
{
    char *folder = parent_folder(socket_path), *log_path = text_format("%s/gpud.log", folder);
    int connection = -1;
    int log = make_folders(folder)
                  ? open(log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)
                  : -1;
    if (log < 0) {
        error_set(error, ERROR_NO_DAEMON, "cannot write %s: %s", log_path, strerror(errno));
    } else {
        /* Of several commands that start at once, one starts the daemon and the rest find it. */
        fcntl(log, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
        connection = unix_connect(socket_path);
        if (connection < 0) {
            connection = start_and_connect(socket_path, log, error);
            if (connection >= 0)
                say("started your private daemon (its log is %s)", log_path);
        }
        close(log);
    }
    free(log_path);
    free(folder);
    return connection;
}
