/* A number's key rises with its magnitude. It is 0 for zero alone, and highest for NaN. */

INLINE uint key_of(real value)
{
#if DOUBLE
    uint2 words = as_uint2(value);
    return (words.y & INT_MAX) | (words.x != 0);
#else
    return as_uint(value) & INT_MAX;
#endif
}

INLINE bool is_in_band(real value, struct band band)
{
    return key_of(value) - band.low < band.high - band.low;
}

INLINE real only_in_band(real value, struct band band)
{
    return is_in_band(value, band) ? value : 0;
}
