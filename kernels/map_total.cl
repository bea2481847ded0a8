/* The running sum, least or most of an expression's values, as REDUCTION says.
 * TOTAL_PARTS is 0 for integers, 1 for reals and 2 for complex numbers. */

#if TOTAL_PARTS == 0
typedef long term;
#define LARGEST_TERM LONG_MAX
#define SMALLEST_TERM LONG_MIN
#define LEAST min
#define MOST max
#else
#if !TOTAL_DOUBLE
#undef real
#define real float
#endif
#if TOTAL_PARTS == 1
typedef real term;
#define LEAST TYPED(least)
#define MOST TYPED(most)
#else
typedef pair term;
#define LEAST fmin /* never called: complex numbers have no order */
#define MOST fmax
#endif
#define LARGEST_TERM INFINITY
#define SMALLEST_TERM (-INFINITY)
#endif

/* A sum of integers is value * 2^32 + rest, and neither part can overflow. A sum of floats keeps
 * its rounding errors in `rest`. */
struct total {
    term value, rest;
};

INLINE struct total empty_total(void)
{
    term value = REDUCTION == REDUCES_TO_LEAST  ? LARGEST_TERM
                 : REDUCTION == REDUCES_TO_MOST ? SMALLEST_TERM
                                                : 0;
    return (struct total){value, (term)0};
}

INLINE struct total combined(struct total a, struct total b)
{
    if (REDUCTION != REDUCES_TO_SUM)
        return (struct total){REDUCTION == REDUCES_TO_LEAST ? LEAST(a.value, b.value)
                                                            : MOST(a.value, b.value),
                              (term)0};
    term sum = a.value + b.value, part_of_b = sum - a.value;
    term error = (a.value - (sum - part_of_b)) + (b.value - part_of_b); /* Knuth's two-sum */
    return (struct total){sum, a.rest + (b.rest + error)};
}

INLINE void add_term(struct total *total, term value, bool exists)
{
    struct total one = {value, (term)0};
#if TOTAL_PARTS == 0
    if (REDUCTION == REDUCES_TO_SUM)
        one = (struct total){value >> 32, (uint)value};
#endif
    if (exists)
        *total = combined(*total, one);
}

#if TOTAL_PARTS == 0
INLINE long upper_word(struct total total)
{
    return total.value + (total.rest >> 32);
}

INLINE bool total_overflows(struct total total)
{
    return upper_word(total) != (int)upper_word(total);
}

#define sum_in(total) upsample((int)upper_word(total), (uint)(total).rest)
#define mean_in(total, count) ((upper_word(total) * 0x1p32 + (uint)(total).rest) / (count))
#else
INLINE term sum_in(struct total total)
{
    return isfinite(total.value) ? total.value + total.rest : total.value;
}

#define mean_in(total, count) (sum_in(total) / (real)(count))
#endif
