#include "client/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "common/memory.h"

static volatile sig_atomic_t caught;

static void remember(int signal)
{
    caught = signal;
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = remember,
                                     .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction inherited;
        sigaction(signals[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i], &action, NULL);
    }
}

int interrupt_signal(void)
{
    return caught;
}

void interrupt_forget(void)
{
    caught = 0;
}

void interrupt_obey(void)
{
    if (caught)
        raise(caught);
}
