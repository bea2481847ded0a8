/* Vectors of LANES elements, so that one source is scalar on a GPU and fills a CPU's registers.
 * Every kernel is built with ITEMS work items in a group, which may be 1. */

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void

/* Shares `count` pieces of work among the group's items. */
#define FOR_SHARE(index, count) for (uint index = local_item(); index < (count); index += ITEMS)

/* A group of one item needs neither barriers nor local memory, and PoCL is far quicker without. */
#if ITEMS == 1
#define SHARED private
#define SYNCHRONIZE(fences)
#else
#define SHARED local
#define SYNCHRONIZE(fences) barrier(fences)
#endif

/* PoCL's analysis of a kernel takes time exponential in its branches, but stops at a call. Never
 * pass local memory to such a call: PoCL may then give all groups the same. */
#if LANES >= 8
#define OUTLINE static __attribute__((noinline))
#else
#define OUTLINE INLINE
#endif

/* The same, for a function that uses no local memory. */
#if ON_CPU
#define OUTLINE_ON_CPU static __attribute__((noinline))
#else
#define OUTLINE_ON_CPU INLINE
#endif

/* Only constant indices keep an array in a GPU's registers. */
#if ON_CPU
#define UNROLL_ON_GPU NO_UNROLL
#define UNROLL_BY_EIGHT_ON_GPU NO_UNROLL
#else
#define UNROLL_ON_GPU UNROLL
#define UNROLL_BY_EIGHT_ON_GPU _Pragma("unroll 8") /* keeps eight loads in flight */
#endif

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) PASTE(type, LANES)
#endif

/* PoCL builds convert_* and vload* from scalars, which is slow to compile and to run. */
#if LANES >= 8 && defined(__clang__)
#define CONVERT(type, value) __builtin_convertvector(value, VECTOR(type))
#else
#define CONVERT(type, value) PASTE(convert_, VECTOR(type))(value)
#endif

/* The vector at a pointer to its first element, which need not be aligned any further. */
#define VECTOR_AT(space, type, pointer) (((space unaligned_##type *)(pointer))->vector)
#define DEFINE_UNALIGNED(type)                                                                     \
    typedef struct __attribute__((packed, aligned(sizeof(type)), may_alias)) {                     \
        VECTOR(type) vector;                                                                       \
    } unaligned_##type

DEFINE_UNALIGNED(int);
DEFINE_UNALIGNED(long);

#define AS(type, value) PASTE(as_, VECTOR(type))(value)

typedef VECTOR(uint) uints;
typedef VECTOR(int) ints;
typedef VECTOR(ulong) ulongs;
typedef VECTOR(long) longs;

INLINE uint local_item(void)
{
    return ITEMS == 1 ? 0 : get_local_id(0);
}

/* NVIDIA's compiler would widen first, and then multiply all 64 bits, in five instructions. */
#if LANES == 1 && defined(__NV_CL_C_VERSION)
#define RETURN_WIDENED(type, ptx_type, a, b)                                                       \
    type product;                                                                                  \
    __asm__("mul.wide." ptx_type " %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));                 \
    return product
#else
#define RETURN_WIDENED(type, ptx_type, a, b) return CONVERT(type, a) * CONVERT(type, b)
#endif

INLINE longs signed_product(ints a, int b)
{
    RETURN_WIDENED(long, "s32", a, (ints)b);
}

/* Full 64-bit products, in a lane order that only low_words and high_words know. */
#if LANES >= 8
#define PAIRS PASTE(PAIRS_OF_, LANES)
#define PAIRS_OF_8 ulong4
#define PAIRS_OF_16 ulong8

/* CPUs multiply the even lanes of a register, so widening in place saves all shuffles but one. */
INLINE ulongs wide_product(uints a, uints b)
{
    PAIRS x = PASTE(as_, PAIRS)(a), y = PASTE(as_, PAIRS)(b);
    return (ulongs)((x & UINT_MAX) * (y & UINT_MAX), (x >> 32) * (y >> 32));
}

INLINE uints low_words(ulongs a)
{
    uints even = AS(uint, a.lo), odd = AS(uint, a.hi), words;
    words.even = even.even;
    words.odd = odd.even;
    return words;
}

INLINE uints high_words(ulongs a)
{
    uints even = AS(uint, a.lo), odd = AS(uint, a.hi), words;
    words.even = even.odd;
    words.odd = odd.odd;
    return words;
}

INLINE uints high_product(uints a, uints b)
{
    return high_words(wide_product(a, b));
}
#else
INLINE ulongs wide_product(uints a, uints b)
{
    RETURN_WIDENED(ulong, "u32", a, b);
}

INLINE uints low_words(ulongs a)
{
    return CONVERT(uint, a);
}

INLINE uints high_words(ulongs a)
{
    return CONVERT(uint, a >> 32);
}

INLINE uints high_product(uints a, uints b)
{
    return mul_hi(a, b);
}
#endif

/* Exchanges the vector index with the lane index. */
#if LANES == 1
INLINE void transpose(uints x[1])
{
}
#else
OUTLINE void transpose(uints vectors[LANES])
{
    uints x[LANES], y[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        x[i] = vectors[i];
    UNROLL
    for (int round = 1; round < LANES; round *= 2) {
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            y[i] = (uints)(x[2 * i].even, x[2 * i + 1].even);
            y[i + LANES / 2] = (uints)(x[2 * i].odd, x[2 * i + 1].odd);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            x[i] = y[i];
    }
    UNROLL
    for (int i = 0; i < LANES; i++)
        vectors[i] = x[i];
}
#endif
