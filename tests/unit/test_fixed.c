/* Squares, roots, quotients and powers against GMP. */
#include "daemon/compute/fixed.h"
#include "tests/unit/rig.h"

constexpr int TOLERANCE = 64;
constexpr int SEED_PLACES = 3;

struct trial {
    struct arithmetic arithmetic;
    int places;
    struct big x, y, output, inverse, scratch;
    mpz_t x_value, y_value, expected;
};

/* A number near `eighths` / 8, with the pattern from place 2 on. */
static struct big operand(struct trial *trial, enum pattern pattern, int eighths, mpz_t value)
{
    struct arithmetic *arithmetic = &trial->arithmetic;
    struct big tail = number_with(arithmetic, pattern, 2, trial->places, value);
    struct big head = blank_number(0, 2), number = blank_number(0, trial->places);
    mpf_t fraction;
    mpf_init_set_d(fraction, eighths / 8.0);
    big_set(arithmetic, head, fraction);
    big_half_sum(arithmetic, number, TERMS({2, head}, {2, tail}));
    read_number(arithmetic, number, value);
    mpf_clear(fraction);
    device_release(head.buffer);
    device_release(tail.buffer);
    return number;
}

/* Sets the first places of `number` from its true value. */
static void seed(struct trial *trial, struct big number, const mpz_t value)
{
    mpz_t unit;
    mpf_t fraction, scale;
    mpz_init_set_ui(unit, 1);
    shift_places(&trial->arithmetic, unit, trial->places - 1);
    mpf_init2(fraction, 512);
    mpf_init2(scale, 512);
    mpf_set_z(fraction, value);
    mpf_set_z(scale, unit);
    mpf_div(fraction, fraction, scale);
    big_set(&trial->arithmetic, big_part(number, 0, SEED_PLACES), fraction);
    mpf_clears(fraction, scale, nullptr);
    mpz_clear(unit);
}

static struct newton seed_inverse(struct trial *trial, const mpz_t value)
{
    mpz_t inverse;
    mpz_init_set_ui(inverse, 1);
    shift_places(&trial->arithmetic, inverse, 2 * (trial->places - 1));
    mpz_fdiv_q(inverse, inverse, value);
    mpz_fdiv_q_2exp(inverse, inverse, 1);
    seed(trial, trial->inverse, inverse);
    mpz_clear(inverse);
    return (struct newton){trial->inverse.buffer, SEED_PLACES, trial->scratch.buffer};
}

static void run_trial(void (*check)(struct trial *), int places, enum pattern pattern, bool hex)
{
    struct trial trial = {.places = places};
    arithmetic_init(&trial.arithmetic, device, &shape, hex, places + FIXED_SPARE_PLACES);
    mpz_inits(trial.x_value, trial.y_value, trial.expected, nullptr);
    trial.x = operand(&trial, pattern, (int)random_between(2, 8), trial.x_value);
    trial.y = operand(&trial, pattern, (int)random_between(1, 8), trial.y_value);
    trial.output = blank_number(0, places);
    trial.inverse = blank_number(0, fixed_half(places));
    trial.scratch = blank_number(0, places);

    check(&trial);

    device_release(trial.x.buffer);
    device_release(trial.y.buffer);
    device_release(trial.output.buffer);
    device_release(trial.inverse.buffer);
    device_release(trial.scratch.buffer);
    mpz_clears(trial.x_value, trial.y_value, trial.expected, nullptr);
    arithmetic_destroy(&trial.arithmetic);
}

/* The smallest sizes, random ones, and those that just fill a transform or just need one. */
static void run_trials(void (*check)(struct trial *))
{
    int round = 0, length = (int)ntt_plan_for(&shape, 1).length;
    for (int places = FIXED_MIN_PLACES; places < 24; places++, round++)
        run_trial(check, places, round % PATTERNS, round % 2);
    for (int i = 0; i < 2 * PATTERNS; i++, round++)
        run_trial(check, (int)random_between(24, 20000), round % PATTERNS, round % 2);
    for (int spare = -1; spare <= FIXED_SPARE_PLACES + 1; spare++)
        for (int times = 1; times <= 2; times++, round++)
            run_trial(check, times * length - spare, round % PATTERNS, round / 2 % 2);
    for (int spare = -2; spare <= 7; spare++)
        for (int times = 1; times <= 2; times++, round++)
            run_trial(check, times * (int)shape.schoolbook_places - spare, round % PATTERNS,
                      round / 2 % 2);
}

static void check_root(struct trial *trial)
{
    mpz_set(trial->expected, trial->x_value);
    shift_places(&trial->arithmetic, trial->expected, trial->places - 1);
    mpz_sqrt(trial->expected, trial->expected);
    seed(trial, trial->output, trial->expected);
    struct root_room room = {device_allocate(device, fixed_root_bytes(trial->places)),
                             trial->y.buffer};
    fixed_root(&trial->arithmetic, trial->output, trial->x, seed_inverse(trial, trial->expected),
               room);
    assert_number(&trial->arithmetic, trial->output, trial->expected, TOLERANCE);
    device_release(room.spectrum);
}

static void check_quotient(struct trial *trial)
{
    mpz_set(trial->expected, trial->x_value);
    shift_places(&trial->arithmetic, trial->expected, trial->places - 1);
    mpz_fdiv_q(trial->expected, trial->expected, trial->y_value);
    fixed_divide(&trial->arithmetic, trial->output, trial->x, trial->y,
                 seed_inverse(trial, trial->y_value));
    assert_number(&trial->arithmetic, trial->output, trial->expected, TOLERANCE);
}

static void check_square(struct trial *trial)
{
    int first = random_between(0, 1) ? 1 : (int)random_between(1, trial->places / 2);
    struct big number = big_part(trial->x, first, trial->places);
    read_number(&trial->arithmetic, number, trial->expected);
    mpz_mul(trial->expected, trial->expected, trial->expected);
    shift_places(&trial->arithmetic, trial->expected, 1 - trial->places);
    struct big square =
        fixed_square(&trial->arithmetic, trial->output.buffer, number, number.buffer);
    assert_number(&trial->arithmetic, square, trial->expected, TOLERANCE);
}

static void check_power(struct trial *trial)
{
    double most = (trial->places - 1) * radix_bits(trial->arithmetic.radix);
    uint64_t exponent = (uint64_t)most - (uint64_t)random_between(0, 64);
    mpz_ui_pow_ui(trial->expected, 2, exponent);
    struct big power = fixed_power_of_two(&trial->arithmetic, trial->output.buffer, exponent);
    assert_number(&trial->arithmetic, power, trial->expected, 0);
}

#define TRIALS(name, check)                                                                        \
    static void name(void **)                                                                      \
    {                                                                                              \
        run_trials(check);                                                                         \
    }

TRIALS(roots, check_root)
TRIALS(quotients, check_quotient)
TRIALS(squares, check_square)
TRIALS(powers_of_two, check_power)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(squares),
        cmocka_unit_test(roots),
        cmocka_unit_test(quotients),
        cmocka_unit_test(powers_of_two),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
