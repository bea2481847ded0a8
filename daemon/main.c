#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/job_lock.h"
#include "common/memory.h"
#include "common/solo.h"
#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/options.h"
#include "daemon/server/server.h"
#include "daemon/server/vetting.h"
#include "daemon/store/fence.h"
#include "daemon/store/state_folder.h"
#include "daemon/worker/worker.h"

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct daemon {
    struct database database;
    struct roster roster;
    struct queue queue;
    struct server server;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_timer_t watchdog;
};

static void on_queue_stopped(struct queue *queue)
{
    server_stop(&CONTAINER_OF(queue, struct daemon, queue)->server);
}

/* Only a second Ctrl-C gives up the checkpoints: other signals are often sent twice. */
static void on_signal(uv_signal_t *handle, int signal)
{
    struct daemon *daemon = handle->data;
    if (daemon->queue.stopping && signal != SIGINT)
        return;
    log_line(LOG_INFO, "stopping");
    systemd_notify("STOPPING=1");
    queue_stop(&daemon->queue, on_queue_stopped);
}

static void watch_signals(struct daemon *daemon, uv_loop_t *loop)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction inherited;
        uv_signal_t *handle = &daemon->signals[i];
        uv_signal_init(loop, handle);
        handle->data = daemon;
        sigaction(stop_signals[i], nullptr, &inherited);
        if (stop_signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN) /* as under nohup */
            uv_signal_start(handle, on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)handle);
    }
}

static void serve(struct daemon *daemon, uv_loop_t *loop, struct limits limits)
{
    watch_signals(daemon, loop);
    server_start(&daemon->server, loop, &daemon->queue, limits);
    systemd_feed_watchdog(loop, &daemon->watchdog);
    systemd_notify("READY=1");
    uv_run(loop, UV_RUN_DEFAULT);

    uv_close((uv_handle_t *)&daemon->watchdog, nullptr);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], nullptr);
    queue_destroy(&daemon->queue);
    uv_run(loop, UV_RUN_DEFAULT);
}

static bool open_server(struct server *server, const struct options *options, bool is_solo,
                        struct error *error)
{
    if (!is_solo)
        return server_bind(server, options->socket, options->socket_group, error);
    *server = (struct server){.socket = SOLO_CONNECTION, .is_connected = true};
    return true;
}

static int daemon_main(const struct options *options, const char *solo_kind)
{
    struct daemon *daemon = NEW(struct daemon);
    uv_loop_t *loop = uv_default_loop();
    struct error error;
    daemon->server.socket = -1;
    daemon->roster.memory_cap = options->device_memory;
    daemon->roster.solo_kind = solo_kind;

    bool started = state_folder_open(options->state_folder, &daemon->database, &error) &&
                   roster_draw_up(&daemon->roster, &daemon->database, options->devices, &error) &&
                   open_server(&daemon->server, options, solo_kind, &error) &&
                   queue_start(&daemon->queue, loop, &daemon->database, &daemon->roster,
                               options->queue, &error);
    if (started)
        serve(daemon, loop, options->limits);
    else
        log_line(LOG_ERR, "%s", error.message);

    server_stop(&daemon->server);
    fence_check();
    database_close(&daemon->database);
    uv_loop_close(loop);
    free(daemon);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Each connection takes a descriptor, and the usual soft limit is only for the sake of select. */
static void allow_every_descriptor(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Its log is its command's standard error, where a terminal has gpuctl's bar instead of events.
 * A service that it runs in is not its own. */
static void go_solo(void)
{
    log_show(LOG_UPTO(LOG_WARNING) | (isatty(STDERR_FILENO) ? 0 : LOG_MASK(LOG_DEBUG)));
    unsetenv("NOTIFY_SOCKET");
    fcntl(SOLO_CONNECTION, F_SETFD, FD_CLOEXEC);
    job_lock_adopt(SOLO_LOCK);
    fence_keep_watch();
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    umask(S_IRWXG | S_IRWXO);
    if (argc == 2 && strcmp(argv[1], "probe") == 0)
        return probe_main();
    if (argc == 2 && strcmp(argv[1], "vet") == 0)
        return vetting_main();
    if ((argc == 4 || argc == 5) && strcmp(argv[1], "worker") == 0)
        return worker_main(argv[2], argv[3], argv[4]);

    /* Both come back as errors of the write instead. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setenv("UV_THREADPOOL_SIZE", "16", false); /* a few long syncs must not take every thread */
    /* For the workers: on a CPU, faulting a job's buffers in by small pages takes half its time. */
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", false);
    allow_every_descriptor();
    const char *solo_kind = argc > 2 && strcmp(argv[1], SOLO_WORD) == 0 ? argv[2] : nullptr;
    if (solo_kind)
        go_solo();
    struct options options =
        solo_kind ? options_parse(argc - 2, argv + 2) : options_parse(argc, argv);
    int status = daemon_main(&options, solo_kind);
    options_clear(&options);
    return status;
}
