#include "daemon/compute/expressions/range.h"

#include <sys/param.h>

typedef int128 arithmetic(int128 a, int128 b);

static const struct range everything = {-RANGE_LIMIT, RANGE_LIMIT};

struct range range_of_dtype(enum dtype dtype)
{
    int128 values = dtype == DTYPE_BOOL ? 2 : (int128)1 << 8 * dtype_size(dtype);
    int128 low = dtype_kind(dtype) == 'i' ? -values / 2 : 0;
    return (struct range){low, MIN(low + values - 1, INT64_MAX)};
}

bool range_is_within(struct range range, struct range bounds)
{
    return range.low >= bounds.low && range.high <= bounds.high;
}

struct range range_clamped(struct range range, struct range bounds)
{
    return (struct range){MIN(MAX(range.low, bounds.low), bounds.high),
                          MIN(MAX(range.high, bounds.low), bounds.high)};
}

static struct range only(int128 value)
{
    return (struct range){value, value};
}

static bool are_single(struct range a, struct range b)
{
    return a.low == a.high && b.low == b.high;
}

static int128 magnitude(struct range range)
{
    return MAX(-range.low, range.high);
}

/* For an operation that rises or falls steadily with each operand. */
static struct range at_corners(arithmetic *operate, struct range a, struct range b)
{
    return range_union(range_union(only(operate(a.low, b.low)), only(operate(a.low, b.high))),
                       range_union(only(operate(a.high, b.low)), only(operate(a.high, b.high))));
}

static int128 product(int128 a, int128 b)
{
    if (a != 0 && magnitude(only(b)) > RANGE_LIMIT / magnitude(only(a)))
        return (a < 0) == (b < 0) ? RANGE_LIMIT : -RANGE_LIMIT;
    return a * b;
}

static int128 quotient(int128 a, int128 b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static int128 power(int128 base, int128 exponent)
{
    int128 result = 1;
    for (; exponent > 0; exponent /= 2, base = product(base, base))
        result = exponent % 2 ? product(result, base) : result;
    return result;
}

static int128 shifted_left(int128 a, int128 b)
{
    return product(a, power(2, b));
}

static int128 shifted_right(int128 a, int128 b)
{
    return quotient(a, power(2, b));
}

struct range range_same(struct range a, struct range)
{
    return a;
}

struct range range_zero(struct range, struct range)
{
    return only(0);
}

struct range range_unbounded(struct range, struct range)
{
    return everything;
}

struct range range_union(struct range a, struct range b)
{
    return (struct range){MIN(a.low, b.low), MAX(a.high, b.high)};
}

struct range range_sum(struct range a, struct range b)
{
    return range_clamped((struct range){a.low + b.low, a.high + b.high}, everything);
}

struct range range_negative(struct range a, struct range)
{
    return (struct range){-a.high, -a.low};
}

struct range range_difference(struct range a, struct range b)
{
    return range_sum(a, range_negative(b, b));
}

struct range range_inverted(struct range a, struct range)
{
    return range_difference(only(-1), a);
}

struct range range_product(struct range a, struct range b)
{
    return at_corners(product, a, b);
}

struct range range_quotient(struct range a, struct range b)
{
    if (b.low > 0 || b.high < 0)
        return at_corners(quotient, a, b);
    return (struct range){-magnitude(a), magnitude(a)};
}

struct range range_remainder(struct range a, struct range b)
{
    if (are_single(a, b))
        return only(a.low - quotient(a.low, b.low) * b.low);
    return (struct range){MIN(b.low + 1, 0), MAX(b.high - 1, 0)};
}

struct range range_power(struct range a, struct range b)
{
    if (are_single(a, b))
        return only(power(a.low, b.low));
    int128 most = power(MAX(magnitude(a), 1), b.high);
    return (struct range){a.low < 0 ? -most : 0, most};
}

struct range range_shifted_left(struct range a, struct range b)
{
    return at_corners(shifted_left, a, b);
}

struct range range_shifted_right(struct range a, struct range b)
{
    return at_corners(shifted_right, a, b);
}

/* Every number that needs no more bits than these do. */
static struct range as_many_bits(struct range a, struct range b)
{
    struct range both = range_union(a, b);
    int128 values = 1;
    while (values <= both.high || -values > both.low)
        values *= 2;
    return (struct range){both.low < 0 ? -values : 0, values - 1};
}

struct range range_and(struct range a, struct range b)
{
    if (are_single(a, b))
        return only(a.low & b.low);
    if (a.low < 0 && b.low < 0)
        return as_many_bits(a, b);
    return (struct range){0,
                          MIN(a.low < 0 ? RANGE_LIMIT : a.high, b.low < 0 ? RANGE_LIMIT : b.high)};
}

struct range range_or(struct range a, struct range b)
{
    return are_single(a, b) ? only(a.low | b.low) : as_many_bits(a, b);
}

struct range range_xor(struct range a, struct range b)
{
    return are_single(a, b) ? only(a.low ^ b.low) : as_many_bits(a, b);
}

struct range range_absolute(struct range a, struct range)
{
    return (struct range){MAX(MAX(a.low, -a.high), 0), magnitude(a)};
}

struct range range_sign(struct range a, struct range)
{
    return range_clamped(a, (struct range){-1, 1});
}

struct range range_minimum(struct range a, struct range b)
{
    return (struct range){MIN(a.low, b.low), MIN(a.high, b.high)};
}

struct range range_maximum(struct range a, struct range b)
{
    return (struct range){MAX(a.low, b.low), MAX(a.high, b.high)};
}
