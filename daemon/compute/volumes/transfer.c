#include "daemon/compute/volumes/transfer.h"

#include <float.h>
#include <sys/param.h>

#include "daemon/compute/volumes/levels.h"

/* The optical depth of the volume's longest side, were it all at the top. */
constexpr int OWN_DEPTH = 60;
constexpr int SMALLEST_PADDING = 999;
constexpr double PADDED_SHARE_OF_FACES = 0.25;
constexpr int MOST_LABELS = 255;
constexpr double WEAKER_SIGN_SHARE = 0.25; /* of the stronger's reach */
constexpr double QUIET_SHARE = 0.1;

/* Such as a CT's -3024: a large exact value that lines the faces, far from the others, which
 * vary. */
static bool is_padding(const struct volume *volume, float value)
{
    struct extremes rest = {INFINITY, -INFINITY};
    if (fabsf(value) < SMALLEST_PADDING ||
        share_of_faces(volume, value, value) < PADDED_SHARE_OF_FACES)
        return false;
    for (const float *sample = volume->survey.inner; sample < volume->survey.inner + INNER_SAMPLES;
         sample++)
        if (is_sound(*sample) && *sample != value)
            rest = (struct extremes){MIN(rest.least, *sample), MAX(rest.greatest, *sample)};
    return rest.least < rest.greatest &&
           MAX(rest.least - value, value - rest.greatest) > (rest.greatest - rest.least) / 2;
}

static void blank_padding(struct volume *volume)
{
    if (is_padding(volume, volume->extremes.least))
        volume_replace(volume, volume->extremes.least, NAN);
    else if (is_padding(volume, volume->extremes.greatest))
        volume_replace(volume, volume->extremes.greatest, NAN);
}

/* The least label, if it holds a few whole numbers on an even ground that the greatest borders on.
 * Otherwise the greatest value. */
static float least_label(const struct volume *volume)
{
    const struct extremes all = volume->extremes;
    float labels[MOST_LABELS + 1] = {all.least}, least = all.greatest;
    size_t count = 1;
    bool is_sharp = false;
    if (share_of_faces(volume, all.least, all.least) < NEARLY_ALL)
        return all.greatest;
    for (const struct extremes *brick = volume->bricks;
         brick < volume->bricks + volume_brick_count(volume); brick++) {
        is_sharp |= brick->least == all.least && brick->greatest == all.greatest;
        least = brick->greatest > all.least ? MIN(least, brick->greatest) : least;
    }
    for (const float *sample = volume->survey.inner;
         is_sharp && sample < volume->survey.inner + INNER_SAMPLES; sample++) {
        size_t known = 0;
        while (known < count && labels[known] != *sample)
            known++;
        if (*sample != floorf(*sample) || known > MOST_LABELS)
            return all.greatest;
        labels[known] = *sample;
        count += known == count;
        least = known > 0 ? MIN(least, *sample) : least;
    }
    return is_sharp ? least : all.greatest;
}

/* The greater reach from 0 of a field that goes far both ways and is quiet at the faces; or 0. */
static double reach_of_both_signs(const struct volume *volume, const struct levels *levels)
{
    double reach = fmax(levels->greatest, -levels->least), quiet = reach * QUIET_SHARE;
    bool has_both = fmin(levels->greatest, -levels->least) > reach * WEAKER_SIGN_SHARE;
    return has_both && share_of_faces(volume, (float)-quiet, (float)quiet) > NEARLY_ALL ? reach : 0;
}

static struct ramp ramp_between(double from, double to, bool is_folded)
{
    return (struct ramp){(float)from,
                         (float)copysign(fmin(1 / fabs(to - from), FLT_MAX), to - from), is_folded};
}

/* False for a volume that is neither labels nor a field with both signs. */
static bool choose_special(struct transfer *transfer, const struct volume *volume,
                           const struct levels *levels, bool is_composite)
{
    double label = least_label(volume), reach = reach_of_both_signs(volume, levels);
    transfer->has_labels = label < volume->extremes.greatest;
    if (transfer->has_labels)
        transfer->ramp =
            ramp_between((volume->extremes.least + label) / 2, volume->extremes.greatest, false);
    else if (reach > 0)
        transfer->ramp = ramp_between(reach * QUIET_SHARE * (is_composite ? 1 : 2), reach, true);
    return transfer->has_labels || reach > 0;
}

/* Composites start within the background's tail, and surfaces midway to the object. */
bool transfer_choose(struct transfer *transfer, const struct transfer_request *request,
                     struct volume *volume, bool is_composite, struct error *error)
{
    bool has_level = !isnan(request->level);
    *transfer = (struct transfer){};
    if (!isnan(request->range[0])) {
        transfer->ramp = ramp_between(request->range[0], request->range[1], false);
        return true;
    }
    if (!has_level)
        blank_padding(volume);
    struct levels levels = levels_of(volume);
    if (!has_level && request->inside == INSIDE_AUTO &&
        choose_special(transfer, volume, &levels, is_composite))
        return true;
    double from = has_level ? request->level : levels.between;
    bool is_above = is_inside_above(volume, request->inside, from);
    if (!has_level && is_composite)
        from = (from + (is_above ? levels.mean_below : levels.mean_above)) / 2;
    double to = is_above ? levels.greatest : levels.least;
    if (is_above ? (float)to <= (float)from : (float)to >= (float)from)
        to = is_above ? volume->extremes.greatest : volume->extremes.least;
    transfer->ramp = ramp_between(from, to, false);
    return check_level(volume, from, is_above, error);
}

static double absorption_at(const struct transfer *transfer, const struct transfer_request *request,
                            double side, double height)
{
    if (request->opacity_count == 0)
        return OWN_DEPTH / side * (transfer->has_labels ? 1 : height * height);
    const double *opacities = request->opacities;
    double place = height * (double)(request->opacity_count - 1);
    size_t before = (size_t)place, after = MIN(before + 1, request->opacity_count - 1);
    double opacity =
        opacities[before] + (opacities[after] - opacities[before]) * (place - (double)before);
    return -log1p(-fmin(opacity, 1 - DBL_EPSILON));
}

void transfer_palette(const struct transfer *transfer, const struct transfer_request *request,
                      double side, float palette[PALETTE_SIZE][4])
{
    struct colormap colormap = request->colormap;
    struct error none;
    if (colormap.count == 0)
        colormap_parse(transfer->ramp.is_folded ? "coolwarm"
                       : transfer->has_labels   ? "viridis"
                                                : "amber",
                       &colormap, &none);
    for (int i = 0; i < PALETTE_SIZE; i++) {
        double place = i / (PALETTE_SIZE - 1.0);
        colormap_at(&colormap, place, palette[i]);
        palette[i][3] = (float)absorption_at(
            transfer, request, side, transfer->ramp.is_folded ? fabs(2 * place - 1) : place);
    }
}
