#include "daemon/compute/gauss_legendre.h"

#include <math.h>
#include <sys/param.h>

/* c_k < 3.4 exp(-pi 2^(k-1)), so 4 c_k has at least this many zero bits after the point. */
static double zero_bits_of_c(int iteration)
{
    return ldexp(M_PI * M_LOG2E, iteration - 1) - 3.8;
}

int gauss_legendre_iterations(int places, struct radix radix)
{
    int iterations = 1;
    while (4 * zero_bits_of_c(iterations) < (places - 1) * radix_bits(radix))
        iterations++;
    return iterations;
}

/* The places of c_k before this one are zero, so there b_k and b_(k-1) agree. */
static int first_place_of_c(const struct gauss_legendre *state, int iteration)
{
    double zeros = zero_bits_of_c(iteration) / radix_bits(state->arithmetic->radix);
    int latest = state->places / 2 - 1;
    return MIN((int)zeros + 1, latest);
}

uint64_t gauss_legendre_bytes(int places)
{
    return (7 * (uint64_t)places + (uint64_t)fixed_half(places)) * sizeof(int64_t);
}

static void init_seed(struct gauss_legendre *state)
{
    state->seed.places =
        MIN((int)state->arithmetic->ntt.shape.seed_places, fixed_half(state->places));
    mp_bitcnt_t bits = 64 * (mp_bitcnt_t)(state->seed.places + 2);
    mpf_init2(state->seed.a, bits);
    mpf_init2(state->seed.b, bits);
    mpf_init2(state->seed.t, bits);
    mpf_set_d(state->seed.a, 1);
    mpf_set_d(state->seed.b, 0.5);
    mpf_sqrt(state->seed.b, state->seed.b);
    mpf_set_d(state->seed.t, 0.25);
}

static void iterate_seed(struct gauss_legendre *state)
{
    mpf_t c;
    mpf_init2(c, mpf_get_prec(state->seed.a));
    mpf_sub(c, state->seed.a, state->seed.b);
    mpf_div_2exp(c, c, 1);
    mpf_mul(state->seed.b, state->seed.a, state->seed.b);
    mpf_sqrt(state->seed.b, state->seed.b);
    mpf_sub(state->seed.a, state->seed.a, c);
    mpf_mul(c, c, c);
    mpf_mul_2exp(c, c, (mp_bitcnt_t)state->iteration);
    mpf_sub(state->seed.t, state->seed.t, c);
    mpf_clear(c);
}

static struct newton seed_inverse(struct gauss_legendre *state, const mpf_t value)
{
    mpf_t inverse;
    mpf_init2(inverse, mpf_get_prec(value));
    mpf_set_d(inverse, 0.5);
    mpf_div(inverse, inverse, value);
    big_set(state->arithmetic, big_in(state->inverse, 0, state->seed.places), inverse);
    mpf_clear(inverse);
    return (struct newton){state->inverse, state->seed.places, state->spare[0]};
}

static struct big new_number(struct gauss_legendre *state, long power_of_two)
{
    struct big number = big_in(big_allocate(state->arithmetic->device, state->places), 0, 2);
    big_set_power_of_two(state->arithmetic, number, power_of_two);
    return number;
}

void gauss_legendre_init(struct gauss_legendre *state, struct arithmetic *arithmetic, int places,
                         cl_mem room)
{
    struct device *device = arithmetic->device;
    *state = (struct gauss_legendre){
        .arithmetic = arithmetic,
        .places = places,
        .iterations = gauss_legendre_iterations(places, arithmetic->radix),
        .b = big_allocate(device, places),
        .inverse = big_allocate(device, fixed_half(places)),
        .spare = {big_allocate(device, places), big_allocate(device, places)},
        .room = room,
    };
    state->a = new_number(state, 0);
    state->b_squared = new_number(state, -1);
    state->c_squared = new_number(state, -1);
    state->scaled_t = new_number(state, -1);
    init_seed(state);
}

void gauss_legendre_destroy(struct gauss_legendre *state)
{
    device_release(state->a.buffer);
    device_release(state->b_squared.buffer);
    device_release(state->c_squared.buffer);
    device_release(state->scaled_t.buffer);
    device_release(state->b);
    device_release(state->inverse);
    device_release(state->spare[0]);
    device_release(state->spare[1]);
    mpf_clears(state->seed.a, state->seed.b, state->seed.t, nullptr);
}

/* Once b changes less than the seed could tell, its own last value is the better start. */
static struct big take_root(struct gauss_legendre *state)
{
    struct big b = big_in(state->b, 0, state->places);
    struct newton start = {state->inverse, first_place_of_c(state, state->iteration),
                           state->spare[0]};
    if (!state->has_last_root || start.known < state->seed.places) {
        big_set(state->arithmetic, big_part(b, 0, state->seed.places), state->seed.b);
        start = seed_inverse(state, state->seed.b);
    }
    fixed_root(state->arithmetic, b, state->b_squared, start,
               (struct root_room){state->room, state->spare[1]});
    state->has_last_root = true;
    return b;
}

/* Makes `value`, which was computed in a spare buffer, the variable's, and its old buffer spare. */
static void assign(struct big *variable, struct big value, cl_mem *spare)
{
    *spare = variable->buffer;
    *variable = value;
}

static void update(struct gauss_legendre *state, struct big *variable,
                   const struct term terms[COMBINE_TERMS])
{
    struct big sum = big_in(state->spare[0], 0, state->places);
    big_half_sum(state->arithmetic, sum, terms);
    assign(variable, sum, &state->spare[0]);
}

void gauss_legendre_iterate(struct gauss_legendre *state)
{
    struct big b = take_root(state);
    struct big c =
        big_in(state->spare[0], first_place_of_c(state, state->iteration + 1), state->places);
    big_half_sum(state->arithmetic, c, TERMS({1, state->a}, {-1, b}));
    struct big c_squared = fixed_square(state->arithmetic, state->spare[1], c, c.buffer);

    update(state, &state->a, TERMS({1, state->a}, {1, b}));
    update(state, &state->b_squared,
           TERMS({2, state->b_squared}, {1, state->c_squared}, {-4, c_squared}));
    update(state, &state->scaled_t, TERMS({1, state->scaled_t}, {-2, c_squared}));
    assign(&state->c_squared, c_squared, &state->spare[1]);
    iterate_seed(state);
    state->iteration++;
}

void gauss_legendre_skip_to(struct gauss_legendre *state, int iteration)
{
    for (; state->iteration < iteration; state->iteration++)
        iterate_seed(state);
    state->a.end = state->b_squared.end = state->scaled_t.end = state->places;
}

void gauss_legendre_resume(struct gauss_legendre *state)
{
    struct big a_squared =
        fixed_square(state->arithmetic, state->spare[1], state->a, state->spare[0]);
    update(state, &state->c_squared, TERMS({2, a_squared}, {-2, state->b_squared}));
}

struct pi_fraction gauss_legendre_divide(struct gauss_legendre *state)
{
    struct arithmetic *arithmetic = state->arithmetic;
    struct pi_fraction pi = {
        .quotient = big_in(state->b, 0, state->places),
        .numerator = big_in(state->spare[1], 0, state->places),
        .divisor = big_in(state->c_squared.buffer, 0, state->places),
        .spare = state->spare[0],
    };
    big_half_sum(arithmetic, pi.numerator, TERMS({2, state->b_squared}, {1, state->c_squared}));

    struct big scale = fixed_power_of_two(arithmetic, pi.spare, (uint64_t)state->iteration - 1);
    big_transform(arithmetic, scale, state->places);
    big_multiply(arithmetic, state->scaled_t, (struct product){pi.divisor, .weight = 1});

    fixed_divide(arithmetic, pi.quotient, pi.numerator, pi.divisor,
                 seed_inverse(state, state->seed.t));
    return pi;
}
