/* Pi by the Gauss-Legendre iteration, in Schönhage's form: one square root and one square each.
 *
 *   b = sqrt(b^2);  c = (a - b) / 2;  a' = (a + b) / 2;  b'^2 = b^2 + (last c)^2 / 2 - 2 c^2
 *   t' = t - 2^k c^2, from t = 1/4;   pi = (b^2 + c^2 / 2) / t, to within 2^k c^4 */
#ifndef GPUD_COMPUTE_GAUSS_LEGENDRE_H
#define GPUD_COMPUTE_GAUSS_LEGENDRE_H

#include "daemon/compute/fixed.h"

/* Rounding errors are multiplied by 2^iterations, and stay below one unit of this many places
 * before the end. */
constexpr int GAUSS_LEGENDRE_INEXACT_PLACES = 1;

/* a, b_squared and scaled_t. Nothing but an iteration changes them. */
constexpr int GAUSS_LEGENDRE_SAVED_NUMBERS = 3;

struct gauss_legendre {
    struct arithmetic *arithmetic;
    int places;
    int iteration, iterations;
    struct big a, b_squared, c_squared;
    struct big scaled_t; /* t / 2^(iteration - 1), which takes no large multiplier to update */
    cl_mem b, inverse, spare[2];
    cl_mem room;        /* borrowed */
    bool has_last_root; /* in b, with its inverse */
    /* The same iteration to a few places, from which Newton's method starts. */
    struct {
        int places;
        mpf_t a, b, t;
    } seed;
};

/* The last step's numbers, and a buffer of full size that is free from then on. */
struct pi_fraction {
    struct big quotient, numerator, divisor;
    cl_mem spare;
};

int gauss_legendre_iterations(int places, struct radix radix);
uint64_t gauss_legendre_bytes(int places);

/* Each iteration writes over `room`, which has fixed_root_bytes. */
void gauss_legendre_init(struct gauss_legendre *state, struct arithmetic *arithmetic, int places,
                         cl_mem room);
void gauss_legendre_destroy(struct gauss_legendre *state);

/* To go on from the end of an earlier run's iteration: skip to it, fill the saved numbers' buffers,
 * and resume. */
void gauss_legendre_skip_to(struct gauss_legendre *state, int iteration);
void gauss_legendre_resume(struct gauss_legendre *state);

/* Call it until iteration == iterations. */
void gauss_legendre_iterate(struct gauss_legendre *state);

struct pi_fraction gauss_legendre_divide(struct gauss_legendre *state);

#endif
