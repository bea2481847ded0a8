#include "daemon/compute/fixed.h"

#include <sys/param.h>

/* Powers of two up to here take less time on the host than their launches would. */
constexpr int HOST_POWER_BITS = 16384;

int fixed_half(int places)
{
    return (places + 1) / 2 + 1;
}

/* The most places that one step makes of a quarter. */
static int even_half(int places)
{
    return 2 * fixed_half(fixed_half(places)) - 2;
}

uint64_t fixed_root_bytes(int places)
{
    return spectrum_bytes(even_half(places));
}

/* With number = high + low, the square is high^2 + 2 high low, and low^2 is below the last place.
 * That costs as much as one transform of twice the length, in half the memory. */
struct big fixed_square(struct arithmetic *arithmetic, cl_mem output, struct big number,
                        cl_mem scratch)
{
    int places = number.end, middle = places / 2 + 1, top = number.first;
    struct big high = big_part(number, top, middle);
    struct big low = big_part(number, middle, places - top + 1);
    struct big cross = big_in(scratch, top + middle - 2, places);
    struct big square = big_in(output, MAX(2 * top - 2, 0), places);

    big_transform(arithmetic, high, 2 * (middle - top) + 2);
    big_multiply(arithmetic, low, (struct product){cross, .weight = 2});
    big_square(arithmetic, &arithmetic->factor,
               (struct product){square, .weight = 1, .addend = cross});
    return square;
}

/* number += weight * error * (the transformed factor), where `error` overlaps number's last known
 * place. The correction there is a few units, so the places before it stay as they are. */
static void correct(struct arithmetic *arithmetic, struct big number, struct big error, int weight)
{
    struct big tail = big_part(number, error.first, error.end);
    big_multiply(arithmetic, error, (struct product){tail, weight, .extend = true});
}

/* y += y (1 - 2 x y), from fixed_half(places) to x's places. y must be the transformed factor.
 * The product is known to start with 1, so it may wrap around onto those places. */
static void improve_inverse(struct arithmetic *arithmetic, struct big x, struct newton start,
                            struct spectrum *kept)
{
    struct big error = big_in(start.scratch, fixed_half(x.end) - 1, x.end);
    big_multiply(arithmetic, x,
                 (struct product){error, .weight = -2, .addend = arithmetic->one, .kept = kept});
    correct(arithmetic, big_in(start.inverse, 0, x.end), error, 1);
}

static void transform_inverse(struct arithmetic *arithmetic, struct newton start, int places)
{
    big_transform(arithmetic, big_in(start.inverse, 0, fixed_half(places)), places);
}

/* error = number - root^2, whose earlier places are zero. */
static void find_error(struct arithmetic *arithmetic, struct big error, struct big number,
                       struct spectrum *root)
{
    big_square(arithmetic, root,
               (struct product){error, .weight = -1, .addend = big_part(number, 0, error.end)});
}

/* root += y (number - root^2), from fixed_half(places) to root's places. The spectrum of the known
 * half must be in `known`. Leaves y as the transformed factor. */
static void improve_root(struct arithmetic *arithmetic, struct big root, struct big number,
                         struct newton start, struct spectrum *known)
{
    struct big error = big_in(start.scratch, fixed_half(root.end) - 1, root.end);
    find_error(arithmetic, error, number, known);
    transform_inverse(arithmetic, start, root.end);
    correct(arithmetic, root, error, 1);
}

/* Schönhage's coupled iteration: brings the root and its inverse to root's places, and leaves the
 * root's spectrum in `known`, where the next level squares it. */
static void reach_root_and_inverse(struct arithmetic *arithmetic, struct big root,
                                   struct big number, struct newton start, struct spectrum *known)
{
    if (root.end <= start.known) {
        big_transform_into(arithmetic, known, root, root.end);
        return;
    }
    reach_root_and_inverse(arithmetic, big_part(root, 0, fixed_half(root.end)), number, start,
                           known);
    improve_root(arithmetic, root, number, start, known);
    improve_inverse(arithmetic, root, start, known);
}

/* Doubles the root's places in two steps, with y's spectrum from the level before. That is cheaper
 * than doubling y's places first. The second error follows from the first:
 * number - (root + step)^2 = error - 2 root step, and step^2 is below the last place. */
static void finish_root(struct arithmetic *arithmetic, struct big root, struct big number,
                        struct newton start, struct root_room room)
{
    int half = even_half(root.end), middle = MIN(half + fixed_half(half) - 2, root.end);
    struct spectrum known = {room.spectrum};
    big_transform_into(arithmetic, &known, big_part(root, 0, half), half);
    struct big error = big_in(start.scratch, half - 1, root.end);
    find_error(arithmetic, error, number, &known);

    struct big step = big_in(room.limbs, error.first, middle);
    big_multiply(arithmetic, big_part(error, 0, middle), (struct product){step, .weight = 1});
    big_extend(arithmetic, root, step);

    struct big rest = big_in(room.limbs, middle - 1, root.end);
    big_multiply_by(arithmetic, &known, step,
                    (struct product){rest, .weight = -2, .addend = error});
    correct(arithmetic, root, rest, 1);
}

void fixed_root(struct arithmetic *arithmetic, struct big root, struct big number,
                struct newton start, struct root_room room)
{
    bool is_one_step = fixed_half(root.end) <= start.known;
    struct big head = big_part(root, 0, is_one_step ? root.end : even_half(root.end));
    struct spectrum known = {room.spectrum};
    reach_root_and_inverse(arithmetic, big_part(head, 0, fixed_half(head.end)), number, start,
                           &known);
    improve_root(arithmetic, head, number, start, &known);
    if (!is_one_step)
        finish_root(arithmetic, root, number, start, room);
}

static void reach_inverse(struct arithmetic *arithmetic, struct big x, struct newton start)
{
    if (x.end <= start.known)
        return;
    reach_inverse(arithmetic, big_part(x, 0, fixed_half(x.end)), start);
    transform_inverse(arithmetic, start, x.end);
    improve_inverse(arithmetic, x, start, nullptr);
}

/* Karp and Markstein: half the quotient from half the inverse, then one correction. */
void fixed_divide(struct arithmetic *arithmetic, struct big quotient, struct big numerator,
                  struct big divisor, struct newton start)
{
    int places = quotient.end, half = fixed_half(places);
    struct big head = big_part(quotient, 0, half), error = big_in(start.scratch, half - 1, places);

    reach_inverse(arithmetic, big_part(divisor, 0, half), start);
    big_transform(arithmetic, big_in(start.inverse, 0, half), 2 * half);
    big_multiply(arithmetic, big_part(numerator, 0, half), (struct product){head, .weight = 2});
    big_transform(arithmetic, head, places);
    big_multiply(arithmetic, divisor, (struct product){error, .weight = -1, .addend = numerator});
    transform_inverse(arithmetic, start, places);
    correct(arithmetic, quotient, error, 2);
}

struct big fixed_power_of_two(struct arithmetic *arithmetic, cl_mem output, uint64_t exponent)
{
    /* Two spare bits keep the first limb below half the base. */
    int places = (int)((double)(exponent + 2) / radix_bits(arithmetic->radix)) + 1;
    struct big power = big_in(output, 1 - places, 1);
    if (exponent <= HOST_POWER_BITS) {
        big_set_power_of_two(arithmetic, power, (long)exponent);
        return power;
    }
    big_transform(arithmetic, fixed_power_of_two(arithmetic, output, exponent / 2), places);
    big_square(arithmetic, &arithmetic->factor,
               (struct product){power, .weight = exponent % 2 ? 2 : 1});
    return power;
}
