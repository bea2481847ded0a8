/* Going over an array's elements, and reading them in any type. */

/* The elements of the group's span, of `count` in all. */
#define FOR_SPAN_OF(index, span, group, count)                                                     \
    for (uint index = (group) * (span) + local_item(),                                             \
              end_of_span = min((uint)((group) + 1) * (span), (uint)(count));                      \
         index < end_of_span; index += ITEMS)
#define FOR_SPAN(index, count) FOR_SPAN_OF (index, SPAN, (uint)get_group_id(0), count)

/* A uint64 keeps its bits. */
INLINE long load_integer(global const void *data, uint dtype, uint at)
{
    switch (dtype) {
    case DTYPE_BOOL:
        return ((global const uchar *)data)[at] != 0;
    case DTYPE_INT8:
        return ((global const char *)data)[at];
    case DTYPE_UINT8:
        return ((global const uchar *)data)[at];
    case DTYPE_INT16:
        return ((global const short *)data)[at];
    case DTYPE_UINT16:
        return ((global const ushort *)data)[at];
    case DTYPE_INT32:
        return ((global const int *)data)[at];
    case DTYPE_UINT32:
        return ((global const uint *)data)[at];
    default:
        return ((global const long *)data)[at];
    }
}

INLINE complexes load_number(global const void *data, uint dtype, uint at)
{
    switch (dtype) {
    case DTYPE_UINT64:
        return (complexes){((global const ulong *)data)[at], 0};
    case DTYPE_FLOAT16:
        return (complexes){vload_half(at, (global const half *)data), 0};
    case DTYPE_FLOAT32:
        return (complexes){((global const float *)data)[at], 0};
    case DTYPE_COMPLEX64:
        return (complexes){((global const float2 *)data)[at].x,
                           ((global const float2 *)data)[at].y};
#if DOUBLE
    case DTYPE_FLOAT64:
        return (complexes){((global const double *)data)[at], 0};
    case DTYPE_COMPLEX128:
        return load_pairs(data, at);
#endif
    default:
        return (complexes){load_integer(data, dtype, at), 0};
    }
}
