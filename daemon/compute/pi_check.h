/* Checks that a text is pi. With x the number that the text itself spells, two things must hold:
 *
 * 1. x * divisor = numerator. Any wrong digit, from the division or later, breaks this.
 * 2. The bits of x near its end are those that Bellard's formula gives. An error in the iteration,
 *    wherever it was, spreads to these through the division. */
#ifndef GPUD_COMPUTE_PI_CHECK_H
#define GPUD_COMPUTE_PI_CHECK_H

#include "daemon/compute/bellard.h"
#include "daemon/compute/digits.h"
#include "daemon/compute/gauss_legendre.h"

/* The places that the check needs after those it vouches for. */
constexpr int PI_CHECK_PLACES = GAUSS_LEGENDRE_INEXACT_PLACES + 1;

struct pi_check {
    struct arithmetic *arithmetic;
    uint64_t position; /* of the bits to compare */
    struct bellard series;
    cl_mem findings;
};

void pi_check_init(struct pi_check *check, struct arithmetic *arithmetic, int places);
void pi_check_destroy(struct pi_check *check);

/* Queues the work on the text. Overwrites the fraction's quotient and spare buffer. */
void pi_check_examine(struct pi_check *check, struct digits *digits, const struct pi_fraction *pi);

/* Once the series is summed: nullptr if the text is right, or what is wrong. Waits for the
 * device. */
const char *pi_check_objection(struct pi_check *check, struct digits *digits);

#endif
