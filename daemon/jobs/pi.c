/* The `pi` job: {"digits": N, "hex": false}.
 *
 * Its saved state is a, b^2 and t / 2^(step - 1), each as `places` little-endian signed 64-bit
 * limbs in base 10^18 or 2^60, the integer part first. */
#include "daemon/compute/pi.h"

#include "common/units.h"
#include "daemon/base/params.h"
#include "daemon/jobs/kind.h"

constexpr int STATE_FORMAT = 1;
constexpr double WORK_FOR_A_DIGIT = 15e3;
constexpr int MAX_GUARD_DIGITS = 16 * PI_GUARD_DIGITS;

static json_t *check(const struct job_kind *, json_t *request, const struct array *,
                     struct error *error)
{
    int64_t digits = 0;
    bool hex = false;
    if (!require(request, "digits", error) || !take_count(request, "digits", &digits, error) ||
        !take_flag(request, "hex", &hex, error))
        return nullptr;
    return json_pack("{sI sb}", "digits", (json_int_t)digits, "hex", hex);
}

static struct pi_request request_from(const json_t *params)
{
    return (struct pi_request){(uint64_t)field_integer(params, "digits"), field_flag(params, "hex"),
                               PI_GUARD_DIGITS};
}

static struct room room_for(struct pi_request request)
{
    if (request.digits > pi_max_digits(request.hex))
        return (struct room){UINT64_MAX, UINT64_MAX};
    uint64_t copy = GAUSS_LEGENDRE_SAVED_NUMBERS * (uint64_t)pi_places(request) * sizeof(int64_t);
    return (struct room){pi_bytes(request) + copy, pi_largest_buffer(request)};
}

static struct need need(const struct job_kind *, const json_t *params)
{
    struct pi_request request = request_from(params);
    return (struct need){room_for(request), request.digits + FRAME_BYTES,
                         (double)request.digits * WORK_FOR_A_DIGIT, .has_checkpoints = true};
}

static void explain_misfit(const json_t *params, const struct room *devices, size_t count,
                           struct error *error)
{
    struct pi_request request = request_from(params);
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint64_t step = (uint64_t)1 << 40; step > 0; step /= 2) {
            request.digits = most + step;
            if (fits(room_for(request), devices[i]))
                most = request.digits;
        }
    }
    error_set(error, ERROR_REFUSED, "too many digits: at most %s fit %s", format_count(most).text,
              most == pi_max_digits(request.hex) ? "the longest transform" : "in device memory");
}

static struct pi *create(struct device *device, struct pi_request request)
{
    struct shape shape = shape_for(&device->info);
    return pi_create(device, &shape, request);
}

static void *start(const struct job_kind *, struct device *device, const json_t *params)
{
    return create(device, request_from(params));
}

static void warm_up(struct device *device)
{
    pi_destroy(create(device, (struct pi_request){1, false, PI_GUARD_DIGITS}));
}

static void step(void *job, struct step_report *report)
{
    struct pi *pi = job;
    /* The device is one step behind what has been queued. */
    report->progress = pi_progress(pi);
    pi_step(pi);
    if (pi->phase == PI_WRONG) {
        report->outcome = STEP_WRONG;
        report->objection = pi->objection;
    } else if (pi->phase == PI_RIGHT) {
        report->outcome = STEP_FINISHED;
        report->result = (struct device_bytes){pi->digits.text, digits_result_size(&pi->digits)};
        report->fingerprint = pi->fingerprint;
        report->verified = true;
    }
}

static void destroy(void *job)
{
    pi_destroy(job);
}

static struct saved_state save(void *job)
{
    const struct pi *pi = job;
    const struct gauss_legendre *state = &pi->iteration;
    uint64_t size = (uint64_t)state->places * sizeof(int64_t);
    return (struct saved_state){
        .step = state->iteration,
        .about = json_pack("{si si si}", "format", STATE_FORMAT, "places", state->places,
                           "guard_digits", pi->request.guard_digits),
        .parts = {{state->a.buffer, size},
                  {state->b_squared.buffer, size},
                  {state->scaled_t.buffer, size}},
    };
}

static void *reopen(struct device *device, const json_t *params, const json_t *about, int64_t step)
{
    struct pi_request request = request_from(params);
    int64_t guard_digits = field_integer(about, "guard_digits");
    request.guard_digits = (unsigned)guard_digits;
    if (field_integer(about, "format") != STATE_FORMAT || guard_digits < 1 ||
        guard_digits > (int64_t)MAX_GUARD_DIGITS ||
        field_integer(about, "places") != pi_places(request))
        return nullptr;

    struct pi *pi = create(device, request);
    if (step <= pi->iteration.iterations) {
        pi_skip_to(pi, (int)step);
        return pi;
    }
    pi_destroy(pi);
    return nullptr;
}

static void resume(void *job)
{
    struct pi *pi = job;
    gauss_legendre_resume(&pi->iteration);
}

const struct job_kind pi_kind = {
    .name = "pi",
    .keeps_time = true,
    .check = check,
    .need = need,
    .explain_misfit = explain_misfit,
    .warm_up = warm_up,
    .start = start,
    .step = step,
    .destroy = destroy,
    .save = save,
    .reopen = reopen,
    .resume = resume,
};
