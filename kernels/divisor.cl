/* Division by a number that the host has prepared (struct divisor). */

INLINE uint quotient_of(uint number, struct divisor by)
{
    return (ulong)number * by.multiplier >> by.shift;
}

INLINE uints quotients_of(uints numbers, struct divisor by)
{
    return CONVERT(uint, CONVERT(ulong, numbers) * by.multiplier >> by.shift);
}

/* Leaves the quotient in its place. */
INLINE uint take_remainder(uint *number, struct divisor by)
{
    uint quotient = quotient_of(*number, by), remainder = *number - quotient * by.value;
    *number = quotient;
    return remainder;
}
