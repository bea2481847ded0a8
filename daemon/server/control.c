/* wait, cancel, pause, resume and retry. Each answers with the job, once its state is durable. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/queue/scheduler.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"

constexpr double LONGEST_TIMEOUT_SECONDS = 1e9;

struct watch {
    struct job_waiter waiter;
    struct request *request;
    struct job *job;
    uv_timer_t timeout;
};

static void on_closed(uv_handle_t *timeout)
{
    free(CONTAINER_OF(timeout, struct watch, timeout));
}

static void end_watch(struct watch *watch, const struct error *error)
{
    job_unwatch(&watch->waiter);
    uv_close((uv_handle_t *)&watch->timeout, on_closed);
    if (error)
        request_refuse(watch->request, error->code, "%s; the change will be saved when it can",
                       error->message);
    else
        request_reply(watch->request, job_object(watch->request, watch->job));
}

static void abandon(struct request *request)
{
    end_watch(request->context, nullptr);
}

static struct watch *start_watch(struct request *request, struct job *job,
                                 void (*wake)(struct job_waiter *, struct job *,
                                              const struct error *))
{
    struct watch *watch = NEW(struct watch);
    *watch = (struct watch){{wake}, request, job};
    uv_timer_init(job->ledger->loop, &watch->timeout);
    job_watch(job, &watch->waiter);
    request->context = watch;
    request->advance = abandon;
    return watch;
}

static void wake_at_end(struct job_waiter *waiter, struct job *job, const struct error *)
{
    if (has_ended(job->shown_state))
        end_watch(CONTAINER_OF(waiter, struct watch, waiter), nullptr);
}

static void on_timeout(uv_timer_t *timeout)
{
    end_watch(CONTAINER_OF(timeout, struct watch, timeout), nullptr);
}

void method_wait(struct request *request, struct job *job)
{
    struct error error;
    double seconds = LONGEST_TIMEOUT_SECONDS;
    if (!take_seconds(request->params, "timeout", &seconds, &error) ||
        !nothing_left(request->params, &error))
        request_fail(request, &error);
    else if (has_ended(job->shown_state))
        request_reply(request, job_object(request, job));
    else
        uv_timer_start(&start_watch(request, job, wake_at_end)->timeout, on_timeout,
                       (uint64_t)ceil(fmin(seconds, LONGEST_TIMEOUT_SECONDS) * 1e3), 0);
}

static void wake_when_settled(struct job_waiter *waiter, struct job *job, const struct error *error)
{
    if (job->stop <= STOP_TIME_LIMIT)
        end_watch(CONTAINER_OF(waiter, struct watch, waiter), error);
}

static void answer_when_settled(struct request *request, struct job *job)
{
    if (job->saving == SAVED && job->stop <= STOP_TIME_LIMIT)
        request_reply(request, job_object(request, job));
    else
        start_watch(request, job, wake_when_settled);
}

static void refuse(struct request *request, const struct job *job, const char *what)
{
    request_refuse(request, ERROR_REFUSED, "job %" PRId64 " is %s, so it cannot be %s",
                   job->record.id, job_state_names[job->record.state], what);
}

static void stop(struct request *request, struct job *job, enum stop_cause cause,
                 enum job_state target)
{
    enum job_state state = job->record.state;
    if (!request_params_done(request))
        return;
    if (state != target && has_ended(state)) {
        refuse(request, job, job_state_names[target]);
        return;
    }
    if (state == JOB_RUNNING)
        station_stop_job(queue_station(request->queue, job->record.device), job, cause);
    else if (state != target)
        job_change(job, target, nullptr);
    schedule(request->queue);
    answer_when_settled(request, job);
}

void method_cancel(struct request *request, struct job *job)
{
    stop(request, job, STOP_CANCEL, JOB_CANCELLED);
}

void method_pause(struct request *request, struct job *job)
{
    stop(request, job, STOP_PAUSE, JOB_PAUSED);
}

void method_resume(struct request *request, struct job *job)
{
    if (!request_params_done(request))
        return;
    if (has_ended(job->record.state)) {
        refuse(request, job, "resumed");
        return;
    }
    if (job->record.state == JOB_PAUSED)
        job_requeue(job, "resume");
    else if (job->stop == STOP_PAUSE)
        job->stop = STOP_NONE; /* it will queue again when it has stopped */
    schedule(request->queue);
    answer_when_settled(request, job);
}

void method_retry(struct request *request, struct job *job)
{
    struct error error;
    if (!request_params_done(request))
        return;
    if (!has_failed(job->record.state)) {
        refuse(request, job, "retried");
    } else if (!check_limits(request->caller->limits, job->owner, 0, &error)) {
        request_fail(request, &error);
    } else {
        retry_with_dependents(request->queue, job);
        answer_when_settled(request, job);
    }
}
