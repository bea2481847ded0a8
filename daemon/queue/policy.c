#include "daemon/queue/policy.h"

#include <math.h>

/* Some tenths of a second, on an H100 and on two cores. */
constexpr double MOST_SHORT_WORK_ON_GPU = 1e12;
constexpr double MOST_SHORT_WORK_ON_CPU = 3e10;

constexpr double HALF_LIFE_SECONDS = 600;

/* A turn this long for its memory spends about a tenth of its time on the checkpoint. */
constexpr double TURN_SECONDS_FOR_A_BYTE = 4e-9;
constexpr int MOST_SLICES_IN_A_TURN = 12;

/* Pi's last seventh has no checkpoints, and would be lost each time. */
constexpr double NEARLY_DONE = 0.8;

enum lane policy_lane(double work, bool on_cpu)
{
    return work <= (on_cpu ? MOST_SHORT_WORK_ON_CPU : MOST_SHORT_WORK_ON_GPU) ? LANE_SHORT
                                                                              : LANE_LONG;
}

/* A newcomer starts level with the least served of those who were waiting already. */
static double entry_lead(struct share *const shares[], size_t count)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (shares[i]->had_jobs && shares[i]->is_waiting)
            least = fmin(least, shares[i]->lead);
    return (isfinite(least) ? least : 0) + NEWCOMER_LEAD;
}

void policy_account(struct share *const shares[], size_t count, double seconds)
{
    double decay = exp2(-seconds / HALF_LIFE_SECONDS), entry = entry_lead(shares, count);
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct share *share = shares[i];
        bool has_jobs = share->is_waiting || share->held > 0;
        if (has_jobs && !share->had_jobs)
            share->lead = fmax(share->lead, entry);
        share->lead = share->lead * decay + share->held * seconds;
        share->had_jobs = has_jobs;
        least = has_jobs ? fmin(least, share->lead) : least;
    }
    /* So a device that nobody else wants costs nothing. */
    for (size_t i = 0; i < count && isfinite(least) && least > 0; i++)
        shares[i]->lead = fmax(shares[i]->lead - least, NEWCOMER_LEAD);
}

static int64_t rank_of(const struct claim *claim)
{
    return claim->by_administrator && claim->priority > 0 ? claim->priority : 0;
}

static bool is_first_of_own(const struct claim *a, const struct claim *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->id < b->id;
}

/* Its owner's later jobs, on devices that it does not fit, must not use up its turn for ever. */
static bool is_overtaken(const struct situation *situation, const struct claim *claim)
{
    for (size_t i = 0; i < situation->place_count; i++) {
        const struct claim *running = &situation->places[i].running[claim->lane];
        if (running->id && running->uid == claim->uid && is_first_of_own(claim, running))
            return true;
    }
    return false;
}

/* The lower goes first. Each job that the user has running counts as a slice still to come. */
static double score_of(const struct situation *situation, const struct claim *claim)
{
    double slices = is_overtaken(situation, claim) ? -1.0 : claim->share->held;
    return claim->share->lead + slices * situation->time_slice;
}

/* For two that wait for the same lane. */
static bool goes_before(const struct situation *situation, const struct claim *a,
                        const struct claim *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b);
    if (a->uid == b->uid)
        return is_first_of_own(a, b);
    double first = score_of(situation, a), second = score_of(situation, b);
    return first != second ? first < second : a->uid < b->uid;
}

/* For two that wait for different lanes. After each long job the short ones have a slice. */
static bool has_right_of_way(const struct situation *situation, const struct place *place,
                             const struct claim *a, const struct claim *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b);
    return (a->lane == LANE_SHORT) == (place->seconds_since_long < situation->time_slice);
}

static bool fit_together(const struct place *place, const struct claim *a, const struct claim *b)
{
    return !a->must_run_alone && !b->must_run_alone && a->memory + b->memory <= place->memory;
}

/* A job would rather wait for a healthy device than run on a suspect one. */
static uint64_t places_for(const struct situation *situation, const struct claim *claim)
{
    uint64_t working = 0, healthy = 0;
    for (size_t i = 0; i < situation->place_count; i++) {
        const struct place *place = &situation->places[i];
        uint64_t bit = place->service <= STARTING ? claim->devices & (uint64_t)1 << i : 0;
        working |= bit;
        healthy |= place->suspect ? 0 : bit;
    }
    return healthy ? healthy : working ? working : claim->devices;
}

/* Among long jobs the turns grow with the time so far, so that they swap seldom. */
static bool has_had_its_turn(const struct situation *situation, const struct claim *running,
                             const struct claim *claim)
{
    double turn = fmax(situation->time_slice, (double)running->memory * TURN_SECONDS_FOR_A_BYTE);
    if (claim->lane == LANE_LONG)
        turn = fmax(turn,
                    fmin(running->earlier_seconds, MOST_SLICES_IN_A_TURN * situation->time_slice));
    return running->seconds >= turn;
}

static bool may_displace(const struct situation *situation, const struct claim *claim,
                         const struct claim *running)
{
    if (running->lane != LANE_LONG || !running->can_checkpoint || running->progress > NEARLY_DONE ||
        !has_had_its_turn(situation, running, claim))
        return false;
    if (rank_of(claim) != rank_of(running))
        return rank_of(claim) > rank_of(running);
    if (claim->lane == LANE_SHORT)
        return claim->uid != running->uid || claim->priority >= running->priority;
    if (claim->uid == running->uid)
        return claim->priority > running->priority;
    return score_of(situation, claim) <
           running->share->lead + (running->share->held - 1) * situation->time_slice;
}

/* Whether starting `claim` here would keep out a job that should go first. Short jobs may pass one
 * another, since their lane is soon free again. */
static bool must_give_way(const struct situation *situation, size_t at, const struct claim *claim,
                          const struct claim *rival)
{
    const struct place *place = &situation->places[at];
    if (rival->id == claim->id || !(places_for(situation, rival) >> at & 1))
        return false;
    if (rival->lane == claim->lane)
        return claim->lane == LANE_LONG && goes_before(situation, rival, claim);
    return !place->running[LANE_LONG].id && !fit_together(place, claim, rival) &&
           has_right_of_way(situation, place, rival, claim);
}

static struct verdict assess_place(const struct situation *situation, size_t at,
                                   const struct claim *claim)
{
    const struct place *place = &situation->places[at];
    const struct claim *in_lane = &place->running[claim->lane];
    const struct claim *beside = &place->running[LANES - 1 - claim->lane];
    if (place->service != IN_SERVICE)
        return (struct verdict){NOT_IN_SERVICE, at};
    if (in_lane->id || (beside->id && !fit_together(place, claim, beside))) {
        const struct claim *obstacle = in_lane->id ? in_lane : beside;
        enum prospect prospect = obstacle->is_leaving                       ? AWAITS_DEPARTURE
                                 : may_displace(situation, claim, obstacle) ? DISPLACES
                                 : in_lane->id                              ? LANE_IS_BUSY
                                                                            : LACKS_ROOM;
        return (struct verdict){prospect, at, obstacle};
    }
    for (size_t i = 0; i < situation->waiting_count; i++)
        if (must_give_way(situation, at, claim, &situation->waiting[i]))
            return (struct verdict){GIVES_WAY, at, &situation->waiting[i]};
    return (struct verdict){beside->id ? STARTS_BESIDE : STARTS_ALONE, at};
}

static bool is_better(const struct situation *situation, const struct claim *claim,
                      struct verdict a, struct verdict b)
{
    const struct place *first = &situation->places[a.place], *second = &situation->places[b.place];
    bool both_start = a.prospect <= STARTS_BESIDE && b.prospect <= STARTS_BESIDE;
    if (both_start && (claim->crowded == a.place + 1 || claim->crowded == b.place + 1))
        return claim->crowded == b.place + 1;
    if (a.prospect != b.prospect)
        return a.prospect < b.prospect;
    if (a.prospect == DISPLACES && a.other->uid == b.other->uid)
        return is_first_of_own(b.other, a.other);
    if (first->service != second->service)
        return first->service < second->service;
    if (first->is_cpu != second->is_cpu)
        return second->is_cpu;
    return first->compute_units > second->compute_units;
}

struct verdict policy_assess(const struct situation *situation, const struct claim *claim)
{
    struct verdict best = {FITS_NOWHERE};
    uint64_t places = places_for(situation, claim);
    for (size_t at = 0; at < situation->place_count; at++) {
        if (!(places >> at & 1))
            continue;
        struct verdict verdict = assess_place(situation, at, claim);
        if (is_better(situation, claim, verdict, best))
            best = verdict;
    }
    return best;
}

const struct claim *policy_next(const struct situation *situation, struct verdict *verdict)
{
    const struct claim *next = nullptr;
    for (size_t i = 0; i < situation->waiting_count; i++) {
        const struct claim *claim = &situation->waiting[i];
        /* Long jobs choose first, since it matters more to them which device they get. */
        if (next && (claim->lane == next->lane ? !goes_before(situation, claim, next)
                                               : claim->lane != LANE_LONG))
            continue;
        struct verdict its = policy_assess(situation, claim);
        if (its.prospect <= STARTS_BESIDE || its.prospect == DISPLACES) {
            next = claim;
            *verdict = its;
        }
    }
    return next;
}
