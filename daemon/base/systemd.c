#include "daemon/base/systemd.h"

#ifdef HAVE_LIBSYSTEMD
#include <systemd/sd-daemon.h>
#else
constexpr int SD_LISTEN_FDS_START = 3;
#define sd_listen_fds(unset) 0
#define sd_is_socket_unix(socket, type, listening, path, length) 0
#define sd_notify(unset, state) (void)(state)
#define sd_watchdog_enabled(unset, microseconds) 0
#endif

constexpr int FEEDINGS_IN_A_TIMEOUT = 4;

bool systemd_take_socket(int *socket, struct error *error)
{
    int count = sd_listen_fds(true);
    *socket = count > 0 ? SD_LISTEN_FDS_START : -1;
    return count <= 0 ||
           (count == 1 && sd_is_socket_unix(*socket, SOCK_STREAM, 1, nullptr, 0) > 0) ||
           FAIL(error, ERROR_FAILED, "systemd must pass one listening Unix stream socket");
}

void systemd_notify(const char *state)
{
    sd_notify(false, state);
}

static void feed(uv_timer_t *)
{
    systemd_notify("WATCHDOG=1");
}

void systemd_feed_watchdog(uv_loop_t *loop, uv_timer_t *timer)
{
    uint64_t microseconds = 0;
    uv_timer_init(loop, timer);
    uv_unref((uv_handle_t *)timer);
    if (sd_watchdog_enabled(false, &microseconds) > 0)
        uv_timer_start(timer, feed, 0, microseconds / 1000 / FEEDINGS_IN_A_TIMEOUT + 1);
}
