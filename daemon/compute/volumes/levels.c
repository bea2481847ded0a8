#include "daemon/compute/volumes/levels.h"

#include <sys/param.h>

constexpr int STRAY_BRICKS = 24; /* a voxel is in up to 8 */
constexpr int MOST_ROUNDS = 32;
constexpr int FAR_IN_RANGES = 3;

/* The greatest value with `sign` 1, or the least with -1, once the most extreme bricks are out. */
static double extreme_without_strays(const struct volume *volume, float sign)
{
    uint32_t count = volume_brick_count(volume), left_out = MIN(count / 4, STRAY_BRICKS);
    float highest[STRAY_BRICKS + 1]; /* in rising order */
    for (uint32_t i = 0; i <= left_out; i++)
        highest[i] = -INFINITY;
    for (const struct extremes *brick = volume->bricks; brick < volume->bricks + count; brick++) {
        float value = sign > 0 ? brick->greatest : -brick->least;
        for (uint32_t i = 0; i <= left_out && value > highest[i]; i++)
            highest[i] = i < left_out ? MIN(highest[i + 1], value) : value;
    }
    return sign * highest[0];
}

/* One round of Ridler and Calvard's method. A side with no samples is taken to lie at its end. */
static void split(struct levels *levels, const float *samples)
{
    double sums[2] = {0}, counts[2] = {};
    for (const float *sample = samples; sample < samples + INNER_SAMPLES; sample++) {
        if (!is_sound(*sample))
            continue;
        sums[*sample > levels->between] += MIN(MAX(*sample, levels->least), levels->greatest);
        counts[*sample > levels->between]++;
    }
    levels->mean_below = counts[0] > 0 ? sums[0] / counts[0] : levels->least;
    levels->mean_above = counts[1] > 0 ? sums[1] / counts[1] : levels->greatest;
    levels->between = (levels->mean_below + levels->mean_above) / 2;
}

/* Whether nearly every brick has values on both sides of the middle, as only noise has. */
static bool is_all_noise(const struct volume *volume, const struct levels *levels)
{
    double middle = (levels->least + levels->greatest) / 2, mixed = 0;
    uint32_t count = volume_brick_count(volume);
    for (const struct extremes *brick = volume->bricks; brick < volume->bricks + count; brick++)
        mixed += brick->least < middle && brick->greatest > middle;
    return mixed > NEARLY_ALL * count;
}

struct levels levels_of(const struct volume *volume)
{
    struct levels levels = {extreme_without_strays(volume, -1), extreme_without_strays(volume, 1)};
    struct levels whole = {volume->extremes.least, volume->extremes.greatest};
    bool are_strays_far =
        whole.greatest - whole.least > FAR_IN_RANGES * (levels.greatest - levels.least);
    if (levels.least >= levels.greatest || (are_strays_far && is_all_noise(volume, &levels)))
        levels = whole;                  /* the strays are all that there is to see */
    if (levels.least == levels.greatest) /* an even volume is all object */
        levels.least -= fmax(1, fabs(levels.least));
    levels.between = (levels.least + levels.greatest) / 2;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = levels.between;
        split(&levels, volume->survey.inner);
        if (fabs(levels.between - before) < (levels.mean_above - levels.mean_below) / 1000)
            break;
    }
    return levels;
}

double share_of_faces(const struct volume *volume, float least, float greatest)
{
    double sound = 0, within = 0;
    for (const float *value = volume->survey.faces; value < volume->survey.faces + FACE_SAMPLES;
         value++) {
        sound += is_sound(*value);
        within += is_sound(*value) && *value >= least && *value <= greatest;
    }
    return within / MAX(sound, 1);
}

bool is_inside_above(const struct volume *volume, enum inside inside, double level)
{
    if (inside != INSIDE_AUTO)
        return inside == INSIDE_ABOVE;
    return share_of_faces(volume, nextafterf((float)level, INFINITY), INFINITY) < NEARLY_ALL ||
           volume->extremes.least >= (float)level;
}

bool check_level(const struct volume *volume, double level, bool is_above, struct error *error)
{
    struct extremes all = volume->extremes;
    return (is_above ? all.greatest > (float)level : all.least < (float)level) ||
           FAIL(error, ERROR_FAILED, "no value is %s %g; they run from %g to %g",
                is_above ? "above" : "below", level, all.least, all.greatest);
}
