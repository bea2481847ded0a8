/* The middle levels of a transform, in place.
 *
 * Data is one plane of `length` words for each prime. A block of the plane is seen as a matrix of
 * 2^height_bits rows, and a group transforms the columns of a narrow tile of it, three levels
 * between barriers. Grid: tiles, blocks, primes. */

#define PADDED(index) ((index) + ((index) >> 3)) /* keeps narrow tiles off each other's banks */

INLINE void transform_columns(global uints *data, global const uint2 *roots,
                              struct column_pass pass, SHARED uints *tile, enum direction direction)
{
    uint block = get_group_id(1), prime = get_group_id(2);
    modulus m = primes[prime];
    uint stages = (pass.height_bits + 2) / 3, width = 1U << pass.width_bits;
    data += (size_t)prime * (pass.length / LANES) + (block << pass.height_bits) * pass.stride +
            get_group_id(0) * width;
    roots += table_part(prime, direction) * pass.table_rows;

    NO_UNROLL
    for (uint turn = 0; turn < stages; turn++) {
        int levels_left = pass.height_bits - 3 * (direction == FORWARD ? turn : stages - 1 - turn);
        uint low_bit = max(levels_left - 3, 0), shift = low_bit + pass.width_bits;

        FOR_SHARE (item, width << (pass.height_bits - 3)) {
            uint first = first_of_eight(item, shift), step = pass.stride << low_bit;
            global uints *column =
                data + (first >> pass.width_bits) * pass.stride + (first & (width - 1));
            uints x[8];
            if (turn == 0) {
                UNROLL
                for (int k = 0; k < 8; k++)
                    x[k] = column[k * step];
            } else {
                UNROLL
                for (int k = 0; k < 8; k++)
                    x[k] = tile[PADDED(first + (k << shift))];
            }

            radix8 stage;
            plan_radix8(&stage, roots,
                        (block << (pass.height_bits - 3 - low_bit)) + (item >> shift));
            stage.first_level = max(3 - levels_left, (int)pass.skipped_levels);
            run_radix8(x, &stage, m, direction);

            if (turn == stages - 1) {
                UNROLL
                for (int k = 0; k < 8; k++)
                    column[k * step] = x[k];
            } else {
                UNROLL
                for (int k = 0; k < 8; k++)
                    tile[PADDED(first + (k << shift))] = x[k];
            }
        }
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

KERNEL columns_forward(global uints *data, global const uint2 *restrict roots,
                       struct column_pass pass)
{
    SHARED uints tile[PADDED(1 << TILE_BITS)];
    transform_columns(data, roots, pass, tile, FORWARD);
}

KERNEL columns_inverse(global uints *data, global const uint2 *restrict roots,
                       struct column_pass pass)
{
    SHARED uints tile[PADDED(1 << TILE_BITS)];
    transform_columns(data, roots, pass, tile, INVERSE);
}
