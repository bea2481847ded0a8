/* What the daemon and systemd tell each other. Without systemd, or libsystemd, these do nothing. */
#ifndef GPUD_BASE_SYSTEMD_H
#define GPUD_BASE_SYSTEMD_H

#include <uv.h>

#include "common/error.h"

/* Sets `socket` to the listening socket that systemd passed, or to -1. */
bool systemd_take_socket(int *socket, struct error *error);

/* `state` is as for sd_notify(3). */
void systemd_notify(const char *state);

/* Feeds the watchdog from the loop, so that a loop that hangs gets the daemon restarted.
 * The timer does not keep the loop alive. The caller closes it. */
void systemd_feed_watchdog(uv_loop_t *loop, uv_timer_t *timer);

#endif
