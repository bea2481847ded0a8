#include "common/parallel.h"

#include <assert.h>
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

struct call {
    pthread_t thread;
    void (*task)(void *context, size_t index);
    void *context;
    size_t index;
};

static void *make_call(void *argument)
{
    const struct call *call = argument;
    call->task(call->context, call->index);
    return nullptr;
}

void run_in_parallel(size_t count, void (*task)(void *context, size_t index), void *context)
{
    struct call calls[MAX_THREADS];
    assert(count > 0 && count <= MAX_THREADS);
    for (size_t i = 1; i < count; i++) {
        calls[i] = (struct call){.task = task, context, i};
        if (pthread_create(&calls[i].thread, nullptr, make_call, &calls[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    task(context, 0);
    for (size_t i = 1; i < count; i++)
        pthread_join(calls[i].thread, nullptr);
}

size_t threads_for(size_t work, size_t share)
{
    cpu_set_t cores;
    size_t most = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    return MAX(1, MIN(work / share, MIN(most, MAX_THREADS)));
}

struct division {
    size_t threads, items;
    void (*task)(void *context, struct portion portion);
    void *context;
};

static void do_portion(void *context, size_t thread)
{
    const struct division *division = context;
    size_t items = division->items, threads = division->threads;
    division->task(division->context, (struct portion){thread, items * thread / threads,
                                                       items * (thread + 1) / threads});
}

void run_in_portions(size_t threads, size_t items,
                     void (*task)(void *context, struct portion portion), void *context)
{
    run_in_parallel(threads, do_portion, &(struct division){threads, items, task, context});
}
