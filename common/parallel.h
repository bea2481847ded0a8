#ifndef GPUD_COMMON_PARALLEL_H
#define GPUD_COMMON_PARALLEL_H

#include <stddef.h>

constexpr int MAX_THREADS = 16;

/* Calls task(context, 0) to task(context, count - 1), each on a thread, and waits for them all.
 * The first runs on the caller's thread. */
void run_in_parallel(size_t count, void (*task)(void *context, size_t index), void *context);

/* How many threads are worth starting for work of which one should have at least `share`. */
size_t threads_for(size_t work, size_t share);

struct portion {
    size_t thread, first, end;
};

/* Divides the items from 0 evenly among the threads, and waits for the task to do each portion. */
void run_in_portions(size_t threads, size_t items,
                     void (*task)(void *context, struct portion portion), void *context);

#endif
