#include "client/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "common/memory.h"

static volatile sig_atomic_t caught, is_warned;

static void remember(int signal)
{
    if (signal == SIGUSR1)
        is_warned = true;
    else
        caught = signal;
}

static void catch_signal(int signal, bool only_once)
{
    const struct sigaction action = {
        .sa_handler = remember, .sa_flags = (int)(SA_RESTART | (only_once ? SA_RESETHAND : 0))};
    sigaction(signal, &action, nullptr);
}

static void catch_interrupts(bool only_once)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction inherited;
        sigaction(signals[i], nullptr, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            catch_signal(signals[i], only_once || signals[i] == SIGINT);
    }
}

void interrupt_catch(void)
{
    catch_interrupts(true);
}

void interrupt_catch_repeatedly(void)
{
    catch_interrupts(false);
}

void interrupt_catch_warning(void)
{
    catch_signal(SIGUSR1, false);
}

bool interrupt_was_warned(void)
{
    return is_warned;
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
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
