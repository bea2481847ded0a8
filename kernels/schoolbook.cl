/* A product too short to be worth a transform's three launches, term by term in one.
 *
 * A group takes COLUMNS places, of which the last CARRY_HALO only supply carries. Its items form
 * teams, which share the terms and each have an item for every LANES places. Limbs are multiplied
 * as two halves, so the terms add up to three digits in base root. */

#define TEAM (COLUMNS / LANES)
#define TEAMS (ITEMS / TEAM)
#define RUN 8       /* so many terms fit a long */
#define LOW_BITS 28 /* the part of a run's sum that is added up apart from the rest */

typedef struct {
    int low[TERMS + COLUMNS], high[TERMS + COLUMNS];
} halves;

typedef struct {
    longs low[3], high[3];
} sums;

/* The limbs from index + slot on, as halves within root / 2 of zero, but for a limb's slack. */
INLINE void load_halves(SHARED halves *tile, int slot, global const long *limbs, struct span span,
                        int index, struct radix radix)
{
    ints low, high = divide_by_root(load_limbs(limbs, span, index + slot), radix, &low);
    ints excess = ((radix.root / 2 + low) >> 31) - ((radix.root / 2 - low) >> 31);
    VECTOR_AT(SHARED, int, &tile->low[slot]) = low - excess * radix.root;
    VECTOR_AT(SHARED, int, &tile->high[slot]) = high + excess;
}

/* The factor's limbs from `term` on, times the number's from `slot` back. */
INLINE void add_run(sums *total, SHARED const halves *factor, int term, SHARED const halves *number,
                    int slot)
{
    longs sum[3] = {0, 0, 0};
    UNROLL
    for (int i = 0; i < RUN; i++) {
        ints low = VECTOR_AT(SHARED const, int, &number->low[slot - i]);
        ints high = VECTOR_AT(SHARED const, int, &number->high[slot - i]);
        sum[0] += signed_product(low, factor->low[term + i]);
        sum[1] += signed_product(low, factor->high[term + i]);
        sum[1] += signed_product(high, factor->low[term + i]);
        sum[2] += signed_product(high, factor->high[term + i]);
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
        total->low[i] += sum[i] & ((1 << LOW_BITS) - 1);
        total->high[i] += sum[i] >> LOW_BITS;
    }
}

INLINE void find_digits(SHARED longs digits[4][ITEMS], const sums *total, struct radix radix)
{
    longs carry = 0;
    UNROLL
    for (int i = 0; i < 3; i++) {
        ints rest, upper = divide_by_root(total->high[i], radix, &rest);
        longs below_upper = signed_product(rest, 1 << LOW_BITS) + total->low[i] + carry;
        ints lower = divide_by_root(below_upper, radix, &rest);
        digits[i][local_item()] = CONVERT(long, rest);
        carry = signed_product(upper, 1 << LOW_BITS) + CONVERT(long, lower);
    }
    digits[3][local_item()] = carry;
}

INLINE void join_teams(SHARED coefficients *tile, SHARED const longs digits[4][ITEMS], longs addend,
                       const struct schoolbook_pass *pass)
{
    longs sum[4] = {0, 0, 0, 0};
    UNROLL
    for (int i = 0; i < 4; i++) {
        for (int team = 0; team < TEAMS; team++)
            sum[i] += digits[i][team * TEAM + local_item()];
        sum[i] *= pass->weight;
    }
    sum[0] += addend;
    store_coefficient(tile, local_item() * LANES, sum, 0, pass->radix);
}

INLINE void keep_factor(global long *kept, global const long *factor, struct span span)
{
    for (int i = get_global_id(0) * LANES; i < span.count; i += get_global_size(0) * LANES)
        store_limbs(load_limbs(factor, span, i), kept, (struct span){0, span.count}, i, false);
}

KERNEL schoolbook(global long *restrict output, global long *kept,
                  global const long *restrict factor, global const long *restrict number,
                  global const long *restrict addend, struct schoolbook_pass pass)
{
    SHARED union {
        halves operands[2];
        longs digits[4][ITEMS];
    } room __attribute__((aligned(64)));
    SHARED coefficients tile;
    int start = get_group_id(0) * (COLUMNS - CARRY_HALO), column = local_item() % TEAM * LANES;
    int partner = start + pass.number.shift; /* of the factor's first limb, in the first column */
    int end_term = min(pass.factor.count, partner + COLUMNS);

    if (pass.keep)
        keep_factor(kept, factor, pass.factor);

    sums total = {{0, 0, 0}, {0, 0, 0}};
    for (int first = max(partner - pass.number.count, 0); first < end_term; first += TERMS) {
        int terms = min((end_term - first + RUN - 1) / RUN * RUN, TERMS);
        FOR_SHARE (i, (terms + COLUMNS + LANES - 1) / LANES) {
            load_halves(&room.operands[0], i * LANES, factor, pass.factor, first, pass.radix);
            load_halves(&room.operands[1], i * LANES, number, pass.number, partner - first - terms,
                        pass.radix);
        }
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        for (int term = local_item() / TEAM * RUN; term < terms; term += TEAMS * RUN)
            add_run(&total, &room.operands[0], term, &room.operands[1], terms + column - term);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    }
    find_digits(room.digits, &total, pass.radix);
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    if (local_item() < TEAM)
        join_teams(&tile, room.digits,
                   load_limbs(addend, pass.addend, start + column + pass.addend.shift), &pass);
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);

    pass.output.count = min(pass.output.count, start + COLUMNS - CARRY_HALO);
    if (local_item() < TEAM && start + column < pass.output.count)
        store_limbs(limb_at(&tile, column, pass.radix), output, pass.output, start + column,
                    pass.extend);
}
