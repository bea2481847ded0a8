/* Two stages of work on a run of bytes, such as reading and writing them, at the pace of the
 * slower.
 *
 * A few threads take the pieces in turn, and each takes its piece through both stages, so that it
 * stays in that core's cache. Handing pieces from a reading to a writing thread is far slower. */
#ifndef GPUD_COMMON_RELAY_H
#define GPUD_COMMON_RELAY_H

#include <stddef.h>

constexpr size_t PIECE_BYTES = 512 << 10;

struct piece {
    size_t offset, size;
    size_t runner; /* which thread has it, from 0 */
};

struct relay {
    /* Each takes one piece at a time, in order. False ends the relay, though perhaps before the
     * second stage has had all that passed the first. */
    bool (*stages[2])(void *context, struct piece piece);
    void *context;
    size_t most_runners;
    bool first_in_any_order; /* and several at a time */
};

bool relay_run(const struct relay *relay, size_t size);

#endif
