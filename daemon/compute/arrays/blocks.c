#include "daemon/compute/arrays/blocks.h"

#include <math.h>
#include <sys/param.h>

#include "daemon/compute/arrays/fft_plan.h"

constexpr int SHORTEST_BLOCK = 64;
constexpr int LONGEST_IN_ONE_PASS = 4096;
constexpr int BITS_IN_A_PASS = 10;

struct cut {
    uint64_t length, blocks;
};

static unsigned passes_for(uint64_t length)
{
    return length <= LONGEST_IN_ONE_PASS ? length > 1
                                         : (unsigned)ceil(log2((double)length) / BITS_IN_A_PASS);
}

/* The logarithm favours short blocks, which take less memory and stay in caches. */
static double cost_of(struct cut cut, bool twins)
{
    double points = (double)(cut.length * (twins ? cut.blocks + cut.blocks % 2 : cut.blocks));
    return points * (2 + passes_for(cut.length) + log2((double)cut.length) / 4);
}

/* A single block may wrap around, as long as that lands on outputs that nobody wants. */
static struct cut whole(struct convolved_axis axis)
{
    uint64_t full = (uint64_t)axis.signal + axis.filter - 1;
    uint64_t least = MAX((uint64_t)axis.start + axis.output, full - axis.start);
    return (struct cut){quick_length(MAX(least, MAX(axis.signal, axis.filter))), 1};
}

static void consider(struct cut *best, struct convolved_axis axis, uint64_t length, bool twins,
                     bool shortest)
{
    struct cut cut = {length, howmany(axis.output, length - axis.filter + 1)};
    bool is_better = shortest ? length < best->length : cost_of(cut, twins) < cost_of(*best, twins);
    if (cut.blocks > 1 && is_better)
        *best = cut;
}

static struct cut cut_axis(struct convolved_axis axis, bool twins, bool shortest)
{
    struct cut best = whole(axis);
    uint64_t longest = best.length;
    consider(&best, axis, quick_length(howmany((uint64_t)axis.output, 2) + axis.filter - 1), twins,
             shortest);
    for (uint64_t length = SHORTEST_BLOCK; length < longest; length *= 2)
        if (length >= (uint64_t)axis.filter * 5 / 4)
            consider(&best, axis, length, twins, shortest);
    return best;
}

static uint64_t cut_all(struct cut cuts[CONVOLVED_AXES], const struct geometry *geometry,
                        bool twins, bool shortest)
{
    uint64_t volume = 1;
    for (int i = 0; i < CONVOLVED_AXES; i++) {
        cuts[i] = cut_axis(geometry->axis[i], twins && i == CONVOLVED_AXES - 1, shortest);
        volume = count_product(volume, cuts[i].length);
    }
    return volume;
}

static void lay_out_axis(struct blocks *blocks, int i, struct convolved_axis axis, struct cut cut,
                         bool twins)
{
    uint32_t length = (uint32_t)cut.length, count = (uint32_t)cut.blocks;
    uint32_t skipped = count > 1 ? axis.filter - 1 : axis.start;
    uint32_t valid = count > 1 ? length - skipped : axis.output, hop = valid;
    if (twins && count > 1) {
        blocks->signals.twin = blocks->outputs.twin = valid;
        count = howmany(count, 2);
        hop *= 2;
    }
    blocks->signals.axis[i] =
        (struct block_axis){axis.signal, length, count, hop, axis.start - skipped, 0, length};
    blocks->filters.axis[i] = (struct block_axis){axis.filter, length, 1, 0, 0, 0, length};
    blocks->outputs.axis[i] =
        (struct block_axis){axis.output, length, count, hop, -skipped, skipped, skipped + valid};
    blocks->for_each_filter *= count;
    blocks->passes += passes_for(length);
}

struct blocks blocks_for(const struct geometry *geometry, bool twins, uint64_t most_points)
{
    struct cut cuts[CONVOLVED_AXES];
    uint64_t volume = cut_all(cuts, geometry, twins, false);
    if (volume > most_points)
        volume = cut_all(cuts, geometry, twins, true);
    if (volume > most_points)
        return (struct blocks){.are_possible = false};

    const struct tiling plain = {.volume = (uint32_t)volume, .period = 1, .run = 1};
    struct blocks blocks = {true, plain, plain, plain, .for_each_filter = geometry->signals};
    blocks.signals.period = geometry->filters * geometry->signals;
    blocks.signals.run = geometry->signals;
    for (int i = 0; i < CONVOLVED_AXES; i++)
        lay_out_axis(&blocks, i, geometry->axis[i], cuts[i], twins && i == CONVOLVED_AXES - 1);
    return blocks;
}

struct grid tiling_select(struct tiling *tiling, uint64_t first, uint64_t count)
{
    tiling->first_block = (uint32_t)first;
    tiling->block_count = (uint32_t)count;
    return GROUPS(count * howmany(tiling->volume, SPAN));
}
