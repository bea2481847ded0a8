#include "daemon/queue/supervisor.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/worker/messages.h"

#define COMPILING_SECONDS 900
#define LEAVING_SECONDS 2
#define FIRST_RESTART_DELAY 0.2
#define LONGEST_RESTART_DELAY 30

/* It is over when it has exited and its last line has been read, in either order. */
struct worker_process {
    struct supervisor *supervisor;
    uv_process_t handle;
    struct channel channel;
    int open_handles;
    char ending[128];
};

static void set_trouble(struct supervisor *supervisor, const char *trouble)
{
    if (trouble && (!supervisor->trouble || strcmp(trouble, supervisor->trouble) != 0))
        log_line("%s (%s) is %s: %s", supervisor->device.id, supervisor->device.name,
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
        log_line("the worker of %s %s", supervisor->device.id, how);
    if (was_starting && !supervisor->stopping) {
        set_trouble(supervisor, "its worker does not start");
        put_off_restart(supervisor);
    }
    supervisor->process = NULL;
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

static void on_channel_closed(struct channel *channel)
{
    on_handle_closed(CONTAINER_OF(channel, struct worker_process, channel));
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

static void on_channel_ended(struct channel *channel, enum channel_end why)
{
    (void)why;
    channel_close(channel);
}

static void expect_within(struct supervisor *supervisor, double seconds)
{
    supervisor->silence = 0;
    supervisor->patience = seconds;
}

static void let_leave(struct supervisor *supervisor)
{
    supervisor->state = WORKER_LEAVING;
    expect_within(supervisor, LEAVING_SECONDS);
    channel_close(&supervisor->process->channel);
}

static void on_ready(struct supervisor *supervisor, int64_t compiled)
{
    log_line("%s (%s) is ready; it compiled %d programs", supervisor->device.id,
             supervisor->device.name, (int)compiled);
    supervisor->state = WORKER_IDLE;
    supervisor->missing = false;
    supervisor->restart_delay = 0;
    set_trouble(supervisor, NULL);
    supervisor->events->ready(supervisor);
}

static void on_line(struct channel *channel, const char *line, size_t length)
{
    struct supervisor *supervisor =
        CONTAINER_OF(channel, struct worker_process, channel)->supervisor;
    json_t *message = json_loadb(line, length, 0, NULL);
    supervisor->silence = 0;
    if (field_is(message, "type", "ready")) {
        on_ready(supervisor, field_integer(message, "compiled"));
    } else if (field_is(message, "type", "unavailable")) {
        supervisor->missing = field_flag(message, "missing");
        set_trouble(supervisor, field_text(message, "message"));
        put_off_restart(supervisor);
        let_leave(supervisor);
    } else if (supervisor->state == WORKER_BUSY) {
        if (field_is(message, "type", "progress"))
            expect_within(supervisor,
                          supervisor->stall_seconds + field_number(message, "patience"));
        else if (field_flag(message, "exiting"))
            let_leave(supervisor);
        else if (field_is(message, "type", "ended"))
            supervisor->state = WORKER_IDLE;
        supervisor->events->message(supervisor, message);
    }
    json_decref(message);
}

void supervisor_start(struct supervisor *supervisor)
{
    static const struct channel_events events = {
        .line = on_line, .ended = on_channel_ended, .closed = on_channel_closed};
    struct worker_process *process = supervisor->process = NEW(struct worker_process);
    process->supervisor = supervisor;
    process->open_handles = 2;
    channel_init(&process->channel, supervisor->loop, &events);
    supervisor->state = WORKER_STARTING;
    supervisor->stalled = false;
    expect_within(supervisor, COMPILING_SECONDS);

    char *folder = text_copy(supervisor->state_folder);
    char *arguments[] = {(char[]){"gpud"}, (char[]){"worker"}, supervisor->device.id, folder, NULL};
    uv_stdio_container_t descriptors[] = {
        {UV_IGNORE},
        {UV_INHERIT_FD, {.fd = 2}},
        {UV_INHERIT_FD, {.fd = 2}},
        [WORKER_CHANNEL_DESCRIPTOR] = {UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                                       {.stream = (uv_stream_t *)&process->channel.pipe}},
    };
    const uv_process_options_t options = {on_process_exit, OWN_PROGRAM, arguments,
                                          .stdio_count = COUNT_OF(descriptors),
                                          .stdio = descriptors};
    int status = uv_spawn(supervisor->loop, &process->handle, &options);
    free(folder);
    if (status == 0) {
        channel_read(&process->channel, true);
        return;
    }
    snprintf(process->ending, sizeof process->ending, "did not start: %s", uv_strerror(status));
    uv_close((uv_handle_t *)&process->handle, on_process_closed);
    channel_close(&process->channel);
}

static void kill_worker(struct worker_process *process)
{
    if (!uv_is_closing((uv_handle_t *)&process->handle))
        uv_process_kill(&process->handle, SIGKILL);
    channel_close(&process->channel);
}

void supervisor_stop(struct supervisor *supervisor)
{
    supervisor->stopping = true;
    set_trouble(supervisor, NULL);
    if (supervisor->state == WORKER_IDLE)
        let_leave(supervisor);
    else if (supervisor->process)
        kill_worker(supervisor->process);
}

void supervisor_tick(struct supervisor *supervisor, double seconds)
{
    if (supervisor->state == WORKER_DOWN) {
        supervisor->restart_in -= seconds;
        if (supervisor->restart_in <= 0 && !supervisor->stopping)
            supervisor_start(supervisor);
    } else if (supervisor->state != WORKER_IDLE) {
        supervisor->silence += seconds;
        supervisor->stalled = supervisor->silence > supervisor->patience;
        if (supervisor->stalled)
            kill_worker(supervisor->process);
    }
}

void supervisor_send(struct supervisor *supervisor, json_t *message)
{
    if (field_is(message, "type", "start")) {
        supervisor->state = WORKER_BUSY;
        expect_within(supervisor, supervisor->stall_seconds);
    }
    channel_send(&supervisor->process->channel, message);
}
