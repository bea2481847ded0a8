/* What the tests of the mathematics share: a device, and numbers that GMP can mirror. */
#ifndef GPUD_TESTS_RIG_H
#define GPUD_TESTS_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/compute/bignum.h"

/* The first GPU, or else the first device. $GPUD_TEST_SHAPE (cpu, gpu or compact) overrides its
 * shape, so that a CPU can run a GPU's kernels. */
extern struct device *device;
extern struct shape shape;

int rig_setup(void **state);
int rig_teardown(void **state);

/* The same, but a simulator runs the code that is meant for GPUs alone, which PoCL cannot
 * compile. */
int rig_setup_simulated(void **state);

/* From a fixed seed. Both ends are included. */
int64_t random_between(int64_t low, int64_t high);

enum pattern {
    RANDOM_LIMBS,
    LOWEST_LIMBS,      /* every limb at the bottom of its range, slack included */
    HIGHEST_LIMBS,     /* and at the top */
    ALTERNATING_LIMBS, /* top and bottom in turn */
    ALL_ONES,          /* base^n - 1: all ones in binary, all nines in decimal */
    PATTERNS,
};

/* A number in a new buffer. `value` receives it in units of its last place. */
struct big number_with(struct arithmetic *arithmetic, enum pattern pattern, int first, int end,
                       mpz_t value);

/* A new buffer for places [first, end), filled with rubbish. */
struct big blank_number(int first, int end);

/* In units of its last place. Fails the test if a limb is out of range. */
void read_number(struct arithmetic *arithmetic, struct big number, mpz_t value);

/* value *= base^places, rounding down if `places` is negative. */
void shift_places(const struct arithmetic *arithmetic, mpz_t value, int places);

/* Fails the test unless the number is within `tolerance` units of `expected`. */
void assert_number(struct arithmetic *arithmetic, struct big number, const mpz_t expected,
                   unsigned tolerance);

#endif
