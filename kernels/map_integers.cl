/* Python's arithmetic on integers, and whether it overflows an int64. */

#define DEFINE_DIVISION(type)                                                                      \
    OUTLINE_IF_LONG type remainder_##type(type a, type b)                                          \
    {                                                                                              \
        type rest = a % (b == -1 ? 1 : b); /* the least number % -1 traps */                       \
        return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;                                      \
    }                                                                                              \
                                                                                                   \
    OUTLINE_IF_LONG type quotient_##type(type a, type b)                                           \
    {                                                                                              \
        return a / b - (a % b != 0 && (a ^ b) < 0);                                                \
    }

DEFINE_DIVISION(int)
DEFINE_DIVISION(long)

OUTLINE_IF_LONG bool sum_overflows(long a, long b)
{
    long sum = (ulong)a + b;
    return ((sum ^ a) & (sum ^ b)) < 0;
}

OUTLINE_IF_LONG bool difference_overflows(long a, long b)
{
    long difference = (ulong)a - b;
    return ((a ^ b) & (a ^ difference)) < 0;
}

OUTLINE_IF_LONG bool product_overflows(long a, long b)
{
    return mul_hi(a, b) != (long)((ulong)a * b) >> 63;
}

OUTLINE_IF_LONG bool shift_overflows(long a, long count)
{
    return count > 63 ? a != 0 : (long)((ulong)a << count) >> count != a;
}

OUTLINE_IF_LONG long power(ulong base, ulong exponent)
{
    ulong result = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        result *= exponent % 2 ? base : 1;
    return result;
}

OUTLINE_IF_LONG bool power_overflows(long base, long exponent)
{
    long result = 1;
    for (; exponent > 0 && (base < -1 || base > 1); exponent--, result *= base)
        if (product_overflows(result, base))
            return true;
    return false;
}
