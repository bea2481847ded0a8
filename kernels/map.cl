/* An expression at every element of a grid. The host generates `evaluate` and `conclude` from the
 * expression's tree (compute/expressions/source.h), and they follow this file. */

/* Each gives its first failure: the lane above 16 bits that hold the number of the check. */
OUTLINE_ON_CPU uint evaluate(const struct site *site, global void *result, struct total *total);
OUTLINE_ON_CPU uint conclude(const struct site *site, global void *result, struct total *total);

OUTLINE_IF_LONG uint earlier(uint check, uint other)
{
    return min(check, other);
}

INLINE uint first_failure(uint so_far, uint lane, uint check)
{
    return min(so_far, check == NO_FAILURE ? check : lane << 16 | check);
}

INLINE void report(global uint *failures, const struct site *site, uint failure)
{
    uint lane = failure >> 16, step = site->pass->step;
    if (failure != NO_FAILURE && lane < site->lanes &&
        atomic_min(failures + FAILED_STEP, step) >= step)
        atomic_min(failures + FAILED_POSITIONS + (failure & USHRT_MAX), site->position + lane);
}

INLINE void locate(struct site *site, uint run)
{
    const struct map_pass *pass = site->pass;
    uint row = run, end = (take_remainder(&row, pass->runs_in_row) + 1) * RUN;
    uint length = pass->lengths[0].value;
    end -= row * length & pass->skew_mask;
    uint column = max(end, (uint)RUN) - RUN;
    site->indices[0] = column;
    site->position = row * length + column;
    site->lanes = max(min(end, length), column) - column;
    site->indices[1] = row;
    if (pass->rank > 2) {
        UNROLL
        for (uint axis = 1; axis < AXES; axis++)
            site->indices[axis] =
                axis + 1 == AXES ? row : take_remainder(&row, pass->lengths[axis]);
    }
}

/* The first item gets the total of the group. */
INLINE struct total total_of_group(struct total own, SHARED struct total *totals)
{
    for (uint others = ITEMS / 2; others > 0; others /= 2) {
        if (local_item() >= others && local_item() < 2 * others)
            totals[local_item()] = own;
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        if (local_item() < others)
            own = combined(own, totals[local_item() + others]);
    }
    return own;
}

/* In a reduction, the result is a total for each group. */
KERNEL map(global void *result, global uint *failures, global const uint4 *constants,
           struct map_pass pass, global const void *a, global const void *b, global const void *c,
           global const void *d, global const void *e, global const void *f, global const void *g,
           global const void *h)
{
    struct site site = {&pass, {a, b, c, d, e, f, g, h}, constants};
    struct total total = empty_total();
    uint group = pass.first_group + (uint)get_group_id(0);
    uint end = min((group + 1) * pass.turns * ITEMS, pass.runs);
    NO_UNROLL
    for (uint run = group * pass.turns * ITEMS + local_item(); run < end; run += ITEMS) {
        locate(&site, run);
        if (site.lanes > 0)
            report(failures, &site, evaluate(&site, result, &total));
    }
#if REDUCTION
    SHARED struct total totals[ITEMS];
    total = total_of_group(total, totals);
    if (local_item() == 0)
        ((global struct total *)result)[group] = total;
#endif
}

#if REDUCTION
KERNEL finish_total(global void *result, global uint *failures, global const uint4 *constants,
                    struct map_pass pass, global const struct total *of_groups)
{
    SHARED struct total totals[ITEMS];
    struct site site = {.pass = &pass, .constants = constants, .lanes = 1};
    struct total total = empty_total();
    FOR_SHARE (group, pass.groups)
        total = combined(total, of_groups[group]);
    total = total_of_group(total, totals);
    if (local_item() == 0)
        report(failures, &site, conclude(&site, result, &total));
}
#endif
