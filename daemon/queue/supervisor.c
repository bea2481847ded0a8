#include "daemon/queue/supervisor.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/solo.h"
#include "common/text.h"
#include "daemon/base/log.h"

constexpr double COMPILING_SECONDS = 900;
constexpr double LEAVING_SECONDS = 2;
constexpr double FIRST_RESTART_DELAY = 0.2;
constexpr double LONGEST_RESTART_DELAY = 30;

/* It is over when it has exited and its last lines have been read, in any order. */
struct worker_process {
    struct supervisor *supervisor;
    uv_process_t handle;
    struct post {
        struct mailbox mailbox;
        struct worker_process *process;
    } posts[LANES];
    int open_handles;
    char ending[128];
};

static void set_trouble(struct supervisor *supervisor, const char *trouble)
{
    if (trouble && (!supervisor->trouble || strcmp(trouble, supervisor->trouble) != 0))
        log_line(LOG_ERR, "%s (%s) is %s: %s", supervisor->device.id, supervisor->device.name,
                 supervisor->missing ? "missing" : "failing", trouble);
    free(supervisor->trouble);
    supervisor->trouble = text_copy(trouble);
}

static void put_off_restart(struct supervisor *supervisor)
{
    supervisor->restart_delay =
        fmin(fmax(2 * supervisor->restart_delay, FIRST_RESTART_DELAY), LONGEST_RESTART_DELAY);
    supervisor->restart_in = supervisor->restart_delay;
}

static void on_worker_gone(struct supervisor *supervisor, const char *how)
{
    bool was_starting = supervisor->state == WORKER_STARTING;
    if (!supervisor->stopping && supervisor->state != WORKER_LEAVING)
        log_line(LOG_ERR, "the worker of %s %s", supervisor->device.id, how);
    if (was_starting && !supervisor->stopping) {
        set_trouble(supervisor, "its worker does not start");
        put_off_restart(supervisor);
    }
    supervisor->process = nullptr;
    supervisor->state = WORKER_DOWN;
    supervisor->events->lost(supervisor, how);
    if (!supervisor->stopping && !supervisor->trouble)
        supervisor_start(supervisor);
}

static void on_handle_closed(struct worker_process *process)
{
    if (--process->open_handles > 0)
        return;
    on_worker_gone(process->supervisor, process->ending);
    free(process);
}

static void on_process_closed(uv_handle_t *handle)
{
    on_handle_closed(CONTAINER_OF(handle, struct worker_process, handle));
}

static void on_mailbox_closed(struct mailbox *mailbox)
{
    on_handle_closed(CONTAINER_OF(mailbox, struct post, mailbox)->process);
}

static void on_process_exit(uv_process_t *handle, int64_t status, int signal)
{
    struct worker_process *process = CONTAINER_OF(handle, struct worker_process, handle);
    if (process->supervisor->stalled)
        snprintf(process->ending, sizeof process->ending, "stalled and was killed");
    else if (signal)
        snprintf(process->ending, sizeof process->ending, "died of signal %d (%s)", signal,
                 strsignal(signal));
    else
        snprintf(process->ending, sizeof process->ending, "exited with status %d", (int)status);
    uv_close((uv_handle_t *)handle, on_process_closed);
}

static void on_mailbox_ended(struct mailbox *mailbox)
{
    channel_close(&mailbox->channel);
}

static void close_channels(struct worker_process *process)
{
    for (int lane = 0; lane < LANES; lane++)
        channel_close(&process->posts[lane].mailbox.channel);
}

/* For the worker as a whole. */
static void expect_within(struct supervisor *supervisor, double seconds)
{
    memset(supervisor->expectations, 0, sizeof supervisor->expectations);
    supervisor->expectations[0] = (struct expectation){true, .patience = seconds};
}

static void let_leave(struct supervisor *supervisor)
{
    supervisor->state = WORKER_LEAVING;
    expect_within(supervisor, LEAVING_SECONDS);
    close_channels(supervisor->process);
}

static void on_ready(struct supervisor *supervisor, int64_t compiled)
{
    log_line(LOG_INFO, "%s (%s) is ready; it compiled %d programs", supervisor->device.id,
             supervisor->device.name, (int)compiled);
    supervisor->state = WORKER_READY;
    supervisor->expectations[0] = (struct expectation){false};
    supervisor->missing = false;
    supervisor->restart_delay = 0;
    set_trouble(supervisor, nullptr);
    supervisor->events->ready(supervisor);
}

static void on_message(struct mailbox *mailbox, const json_t *message, struct blob **attachment)
{
    struct post *post = CONTAINER_OF(mailbox, struct post, mailbox);
    struct supervisor *supervisor = post->process->supervisor;
    enum lane lane = (enum lane)(post - post->process->posts);
    struct expectation *expectation = &supervisor->expectations[lane];
    expectation->silence = 0;
    if (field_is(message, "type", "ready")) {
        on_ready(supervisor, field_integer(message, "compiled"));
    } else if (field_is(message, "type", "unavailable")) {
        supervisor->missing = field_flag(message, "missing");
        set_trouble(supervisor, field_text(message, "message"));
        put_off_restart(supervisor);
        let_leave(supervisor);
    } else if (supervisor->state == WORKER_READY && expectation->is_pending) {
        if (field_is(message, "type", "progress"))
            expectation->patience = field_number(message, "patience");
        else if (field_flag(message, "exiting"))
            let_leave(supervisor);
        else if (field_is(message, "type", "ended"))
            *expectation = (struct expectation){false};
        supervisor->events->message(supervisor, lane, message, attachment);
    }
}

static int spawn(struct worker_process *process)
{
    struct supervisor *supervisor = process->supervisor;
    const char *arguments[] = {
        "gpud", "worker", supervisor->device.id, supervisor->state_folder, supervisor->solo_kind,
        nullptr};
    uv_stdio_container_t descriptors[FIRST_LANE_DESCRIPTOR + LANES] = {
        {UV_IGNORE}, {UV_INHERIT_FD, {.fd = 2}}, {UV_INHERIT_FD, {.fd = 2}}};
    if (supervisor->solo_kind)
        descriptors[SOLO_LOCK] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = SOLO_LOCK}};
    for (int lane = 0; lane < LANES; lane++)
        descriptors[FIRST_LANE_DESCRIPTOR + lane] = (uv_stdio_container_t){
            UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
            {.stream = (uv_stream_t *)&process->posts[lane].mailbox.channel.pipe}};
    const uv_process_options_t options = {on_process_exit, OWN_PROGRAM, (char **)arguments,
                                          .stdio_count = COUNT_OF(descriptors),
                                          .stdio = descriptors};
    return uv_spawn(supervisor->loop, &process->handle, &options);
}

void supervisor_start(struct supervisor *supervisor)
{
    static const struct mailbox_events events = {on_message, on_mailbox_ended, on_mailbox_closed};
    struct worker_process *process = supervisor->process = NEW(struct worker_process);
    process->supervisor = supervisor;
    process->open_handles = 1 + LANES;
    for (int lane = 0; lane < LANES; lane++) {
        process->posts[lane].process = process;
        mailbox_init(&process->posts[lane].mailbox, supervisor->loop, &events);
    }
    supervisor->state = WORKER_STARTING;
    supervisor->stalled = false;
    supervisor->starts++;
    expect_within(supervisor, COMPILING_SECONDS);

    int status = spawn(process);
    for (int lane = 0; lane < LANES && status == 0; lane++)
        channel_read(&process->posts[lane].mailbox.channel, true);
    if (status == 0)
        return;
    snprintf(process->ending, sizeof process->ending, "did not start: %s", uv_strerror(status));
    uv_close((uv_handle_t *)&process->handle, on_process_closed);
    close_channels(process);
}

static void kill_worker(struct worker_process *process)
{
    if (!uv_is_closing((uv_handle_t *)&process->handle))
        uv_process_kill(&process->handle, SIGKILL);
    close_channels(process);
}

void supervisor_stop(struct supervisor *supervisor)
{
    bool is_idle = supervisor->state == WORKER_READY;
    for (int lane = 0; lane < LANES; lane++)
        is_idle &= !supervisor->expectations[lane].is_pending;
    supervisor->stopping = true;
    set_trouble(supervisor, nullptr);
    if (is_idle)
        let_leave(supervisor);
    else if (supervisor->process)
        kill_worker(supervisor->process);
}

/* A driver may make one lane's step wait for the other's. */
static bool has_stalled(struct supervisor *supervisor, double seconds)
{
    double patience = supervisor->state == WORKER_READY ? supervisor->stall_seconds : 0;
    double silence = 0;
    for (struct expectation *expectation = supervisor->expectations;
         expectation < supervisor->expectations + LANES; expectation++) {
        expectation->silence += expectation->is_pending ? seconds : 0;
        silence = fmax(silence, expectation->silence);
        patience += expectation->patience;
    }
    return silence > patience;
}

void supervisor_tick(struct supervisor *supervisor, double seconds)
{
    if (supervisor->state == WORKER_DOWN) {
        supervisor->restart_in -= seconds;
        if (supervisor->restart_in <= 0 && !supervisor->stopping)
            supervisor_start(supervisor);
    } else if (has_stalled(supervisor, seconds)) {
        supervisor->stalled = true;
        kill_worker(supervisor->process);
    }
}

void supervisor_send(struct supervisor *supervisor, enum lane lane, json_t *message,
                     const struct blob *attachment)
{
    if (field_is(message, "type", "start") && supervisor->state == WORKER_READY)
        supervisor->expectations[lane] = (struct expectation){true};
    mailbox_send(&supervisor->process->posts[lane].mailbox, message, attachment);
}
