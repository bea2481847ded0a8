#include "daemon/compute/pi.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/fingerprint.h"

/* The series costs about as much as an iteration or two; in slices, no launch is long. */
constexpr uint64_t SERIES_TERMS_IN_A_STEP = 1 << 24;

int pi_places(struct pi_request request)
{
    uint64_t limbs =
        howmany(request.digits + request.guard_digits, (uint64_t)radix_digits(request.hex));
    return MAX(1 + (int)limbs + PI_CHECK_PLACES, FIXED_MIN_PLACES);
}

uint64_t pi_max_digits(bool hex)
{
    const uint64_t room_for_guards = 64;
    return (NTT_MAX_LENGTH - room_for_guards) * (uint64_t)radix_digits(hex);
}

uint64_t pi_bytes(struct pi_request request)
{
    int places = pi_places(request);
    return arithmetic_bytes(places + FIXED_SPARE_PLACES) + gauss_legendre_bytes(places) +
           digits_bytes(places, request.hex);
}

uint64_t pi_largest_buffer(struct pi_request request)
{
    return spectrum_bytes(pi_places(request) + FIXED_SPARE_PLACES);
}

static void begin(struct pi *pi, struct device *device, struct shape shape)
{
    int places = pi_places(pi->request);
    pi->phase = PI_ITERATE;
    pi->fingerprinter = fingerprint_kernel(device, &shape);
    arithmetic_init(&pi->arithmetic, device, &shape, pi->request.hex, places + FIXED_SPARE_PLACES);
    digits_init(&pi->digits, &pi->arithmetic, pi->request.digits, places);
    gauss_legendre_init(&pi->iteration, &pi->arithmetic, places, pi->digits.text);
    pi_check_init(&pi->check, &pi->arithmetic, places);
}

static void release(struct pi *pi)
{
    pi_check_destroy(&pi->check);
    gauss_legendre_destroy(&pi->iteration);
    digits_destroy(&pi->digits);
    arithmetic_destroy(&pi->arithmetic);
}

struct pi *pi_create(struct device *device, const struct shape *shape, struct pi_request request)
{
    struct pi *pi = NEW(struct pi);
    pi->request = request;
    begin(pi, device, *shape);
    return pi;
}

void pi_destroy(struct pi *pi)
{
    if (pi)
        release(pi);
    free(pi);
}

static enum pi_phase after_iteration(const struct pi *pi)
{
    return pi->iteration.iteration < pi->iteration.iterations ? PI_ITERATE : PI_DIVIDE;
}

void pi_skip_to(struct pi *pi, int iteration)
{
    gauss_legendre_skip_to(&pi->iteration, iteration);
    pi->phase = after_iteration(pi);
}

static enum pi_phase judge(struct pi *pi)
{
    pi->objection = pi_check_objection(&pi->check, &pi->digits);
    if (pi->objection)
        return PI_WRONG;
    if (digits_are_settled(&pi->digits, pi->request.guard_digits))
        return PI_RIGHT;
    release(pi);
    pi->request.guard_digits *= 2;
    begin(pi, pi->arithmetic.device, pi->arithmetic.ntt.shape);
    return PI_ITERATE;
}

static enum pi_phase run_phase(struct pi *pi)
{
    switch (pi->phase) {
    case PI_ITERATE:
        gauss_legendre_iterate(&pi->iteration);
        return after_iteration(pi);
    case PI_DIVIDE:
        pi->fraction = gauss_legendre_divide(&pi->iteration);
        return PI_WRITE;
    case PI_WRITE:
        digits_write(&pi->digits, pi->fraction.quotient);
        return PI_EXAMINE;
    case PI_EXAMINE:
        pi->fingerprint = fingerprint_buffer(pi->arithmetic.device, pi->fingerprinter,
                                             pi->digits.text, digits_result_size(&pi->digits));
        pi_check_examine(&pi->check, &pi->digits, &pi->fraction);
        return PI_SUM_SERIES;
    case PI_SUM_SERIES:
        return bellard_advance(&pi->check.series, SERIES_TERMS_IN_A_STEP) ? PI_JUDGE
                                                                          : PI_SUM_SERIES;
    case PI_JUDGE:
        return judge(pi);
    default:
        return pi->phase;
    }
}

void pi_step(struct pi *pi)
{
    pi->phase = run_phase(pi);
}

double pi_progress(const struct pi *pi)
{
    /* In iterations' worth of time. */
    const double division = 1, examination = 1, series = 1.5;
    const struct bellard *bellard = &pi->check.series;
    double done = pi->iteration.iteration + (pi->phase > PI_DIVIDE ? division : 0) +
                  (pi->phase > PI_EXAMINE ? examination : 0) +
                  series * (double)bellard->next_term / (double)bellard->end_term;
    return done / (pi->iteration.iterations + division + examination + series);
}
