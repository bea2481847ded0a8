#include "daemon/store/fence.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/job_lock.h"
#include "daemon/base/log.h"

constexpr double SECONDS_BETWEEN_CHECKS = 1;

void fence_check(void)
{
    struct error error;
    if (job_lock_check(&error))
        return;
    log_line(LOG_ERR, "%s", error.message);
    _exit(EXIT_FAILURE);
}

static void *watch(void *nothing)
{
    for (;;) {
        clock_sleep(SECONDS_BETWEEN_CHECKS);
        fence_check();
    }
    return nothing;
}

void fence_keep_watch(void)
{
    pthread_t thread;
    if (pthread_create(&thread, nullptr, watch, nullptr) != 0 || pthread_detach(thread) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
}
