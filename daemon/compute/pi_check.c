#include "daemon/compute/pi_check.h"

/* Of the 64 bits that are compared, the last few are rounding. */
constexpr int TOLERANCE = 64;

/* What the device finds, in limbs of one small buffer. */
enum {
    FRACTION_PLACES = 2,
    RESIDUAL_PLACES = 4,
    FRACTION_OF_HEAD = 0,
    FRACTION_OF_TAIL = FRACTION_OF_HEAD + FRACTION_PLACES,
    RESIDUAL = FRACTION_OF_TAIL + FRACTION_PLACES,
    FINDINGS = RESIDUAL + RESIDUAL_PLACES,
};

void pi_check_init(struct pi_check *check, struct arithmetic *arithmetic, int places)
{
    check->arithmetic = arithmetic;
    check->position = (uint64_t)((places - 1 - PI_CHECK_PLACES) * radix_bits(arithmetic->radix));
    check->findings = big_allocate(arithmetic->device, FINDINGS);
    bellard_init(&check->series, arithmetic->device, &arithmetic->ntt.shape, check->position);
}

void pi_check_destroy(struct pi_check *check)
{
    bellard_destroy(&check->series);
    device_release(check->findings);
}

/* The true residual starts at the last place, so it may wrap around; the places before are zero. */
static void find_residual(struct pi_check *check, struct big x, const struct pi_fraction *pi)
{
    struct big residual = {check->findings, RESIDUAL, x.end - 1 - RESIDUAL_PLACES, x.end - 1};
    big_transform(check->arithmetic, x, x.end + RESIDUAL_PLACES);
    big_multiply(check->arithmetic, pi->divisor,
                 (struct product){residual, .weight = -1, .addend = pi->numerator});
}

/* The first places after the point of power * part. Limbs of the power that give only an integer,
 * or only later places, are left out, so that the product is twice the length of the part. */
static void find_fraction(struct pi_check *check, int offset, struct big part, struct big power)
{
    struct big fraction = {check->findings, offset, 1, 1 + FRACTION_PLACES};
    power = big_part(power, 2 - part.end, fraction.end + CARRY_HALO - part.first);
    big_transform(check->arithmetic, power, part.end - part.first + power.end - power.first);
    big_multiply(check->arithmetic, part, (struct product){fraction, .weight = 1});
}

void pi_check_examine(struct pi_check *check, struct digits *digits, const struct pi_fraction *pi)
{
    struct big x = pi->quotient;
    big_half_sum(check->arithmetic, x, TERMS({2, digits_read(digits, pi->spare)}));
    find_residual(check, x, pi);

    struct big power = fixed_power_of_two(check->arithmetic, pi->spare, check->position);
    find_fraction(check, FRACTION_OF_HEAD, big_part(x, 0, x.end / 2), power);
    find_fraction(check, FRACTION_OF_TAIL, big_part(x, x.end / 2, x.end), power);
}

/* Two limbs after the point, times 2^64, modulo 2^64. */
static uint64_t as_binary(const int64_t limbs[FRACTION_PLACES], int64_t base)
{
    __extension__ const __int128 one = (__int128)1 << 64;
    return (uint64_t)((limbs[0] * one + limbs[1] * one / base) / base);
}

const char *pi_check_objection(struct pi_check *check, struct digits *digits)
{
    int64_t found[FINDINGS], base = check->arithmetic->radix.base;
    big_read(check->arithmetic, big_in(check->findings, 0, FINDINGS), found);
    if (!digits_are_well_formed(digits))
        return "the text holds a character that is no digit";

    for (int i = 0; i < RESIDUAL_PLACES; i++)
        if (found[RESIDUAL + i] != 0)
            return "the digits are not the quotient of the last division";

    uint64_t difference = as_binary(found + FRACTION_OF_HEAD, base) +
                          as_binary(found + FRACTION_OF_TAIL, base) -
                          bellard_fraction(&check->series);
    if (difference + TOLERANCE > (uint64_t)2 * TOLERANCE)
        return "the digits disagree with Bellard's formula";
    return nullptr;
}
