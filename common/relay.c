#include "common/relay.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/parallel.h"

/* A turn usually comes sooner than a sleeping thread could be woken. */
constexpr double SECONDS_AWAKE = 1e-3;
constexpr double LONGEST_SLEEP_SECONDS = 5e-3;

struct race {
    const struct relay *relay;
    size_t size, runners;
    atomic_size_t passed[2]; /* the bytes that each stage has had */
    atomic_bool has_failed;
};

static bool await_turn(struct race *race, int stage, size_t offset)
{
    double start = clock_seconds();
    while (race->passed[stage] != offset && !race->has_failed) {
        double waited = clock_seconds() - start;
        if (waited < SECONDS_AWAKE)
            sched_yield();
        else
            clock_sleep(fmin(waited / 16, LONGEST_SLEEP_SECONDS));
    }
    return !race->has_failed;
}

static void run_pieces(void *context, size_t runner)
{
    struct race *race = context;
    const struct relay *relay = race->relay;
    for (size_t offset = runner * PIECE_BYTES; offset < race->size;
         offset += race->runners * PIECE_BYTES) {
        struct piece piece = {offset, MIN(PIECE_BYTES, race->size - offset), runner};
        for (int stage = 0; stage < 2; stage++) {
            bool has_turn =
                (stage == 0 && relay->first_in_any_order) || await_turn(race, stage, offset);
            if (!has_turn || !relay->stages[stage](relay->context, piece)) {
                race->has_failed = true;
                return;
            }
            race->passed[stage] += piece.size;
        }
    }
}

bool relay_run(const struct relay *relay, size_t size)
{
    struct race race = {relay, size, MIN(threads_for(size, PIECE_BYTES), relay->most_runners)};
    run_in_parallel(race.runners, run_pieces, &race);
    return !race.has_failed;
}
