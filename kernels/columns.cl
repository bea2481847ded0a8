/* The levels of a transform before its rows, in place.
 *
 * Data is one plane of `length` words for each prime. A block of the plane is seen as a matrix of
 * 2^height_bits rows, and a group transforms the columns of a narrow tile of it, three levels
 * between barriers. The first pass over a big number takes its limbs instead, and makes the planes.
 */

#define PADDED(index) ((index) + ((index) >> 3)) /* keeps narrow tiles off each other's banks */
#define LOADS_IN_FLIGHT 4                        /* of limbs; eight take too many registers */

typedef struct {
    uint number, block, prime;
    bool from_limbs;
    global const long *limbs;
} tile_source;

/* Eight vectors of a number padded with zeros. Every residue comes out divided by 2^32. */
INLINE void load_residues(uints x[8], global const long *limbs, struct span span, uint first,
                          uint step, uint p)
{
    UNROLL_ON_GPU
    for (int done = 0; done < 8; done += LOADS_IN_FLIGHT) {
        longs limb[LOADS_IN_FLIGHT];
        UNROLL
        for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            limb[k] = load_limbs(limbs, span, (first + (done + k) * step) * LANES);
        UNROLL
        for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            x[done + k] =
                reduce(AS(uint, CONVERT(int, limb[k] >> 32)) + p, CONVERT(uint, limb[k]), p);
    }
}

INLINE void transform_columns(global uints *data, global const uint2 *roots, tile_source source,
                              struct column_pass pass, SHARED uints *tile, enum direction direction)
{
    uint stages = (pass.height_bits + 2) / 3, width = 1U << pass.width_bits;
    uint corner = (source.block << pass.height_bits) * pass.stride + source.number * width;
    modulus m = primes[source.prime];
    data += (size_t)source.prime * (pass.length / LANES) + corner;
    roots += table_part(source.prime, direction) * pass.table_rows;

    NO_UNROLL
    for (uint turn = 0; turn < stages; turn++) {
        int levels_left = pass.height_bits - 3 * (direction == FORWARD ? turn : stages - 1 - turn);
        uint low_bit = max(levels_left - 3, 0), shift = low_bit + pass.width_bits;

        FOR_SHARE (item, width << (pass.height_bits - 3)) {
            uint first = first_of_eight(item, shift), step = pass.stride << low_bit;
            uint top = (first >> pass.width_bits) * pass.stride + (first & (width - 1));
            global uints *column = data + top;
            uints x[8];
            if (turn == 0 && source.from_limbs) {
                load_residues(x, source.limbs, pass.limbs, corner + top, step, m.p);
            } else if (turn == 0) {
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
                        (source.block << (pass.height_bits - 3 - low_bit)) + (item >> shift));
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

/* The groups of a tile's primes run side by side, so that its limbs are fetched into the cache
 * once. */
KERNEL split(global uints *restrict data, global const long *restrict limbs,
             global const uint2 *restrict roots, struct column_pass pass)
{
    SHARED uints tile[PADDED(1 << TILE_BITS)];
    tile_source source = {get_group_id(0) / LIMB_PRIMES, 0, get_group_id(0) % LIMB_PRIMES, true,
                          limbs};
    transform_columns(data, roots, source, pass, tile, FORWARD);
}

/* Grid: tiles, blocks, primes. */
INLINE tile_source tile_of_group(void)
{
    return (tile_source){get_group_id(0), get_group_id(1), get_group_id(2)};
}

KERNEL columns_forward(global uints *data, global const uint2 *restrict roots,
                       struct column_pass pass)
{
    SHARED uints tile[PADDED(1 << TILE_BITS)];
    transform_columns(data, roots, tile_of_group(), pass, tile, FORWARD);
}

KERNEL columns_inverse(global uints *data, global const uint2 *restrict roots,
                       struct column_pass pass)
{
    SHARED uints tile[PADDED(1 << TILE_BITS)];
    transform_columns(data, roots, tile_of_group(), pass, tile, INVERSE);
}
