/* submit --from: has the daemon check every job of a file, and only then queues them.
 * The rounds are pipelined, so that many jobs share each commit. */
#include <inttypes.h>

#include "client/commands/commands.h"
#include "client/interrupt.h"
#include "client/job_file.h"
#include "client/job_options.h"
#include "common/units.h"

constexpr int WINDOW = 512;

enum round { CHECKING, COMPARING, QUEUEING };

struct batch {
    struct link *link;
    struct job_file file;
    json_t *defaults;
    enum round round;
    bool is_cut_off;
    size_t posted[WINDOW], posted_count; /* the lines that await their answers */
    enum exit_status status;
    size_t complaints;

    json_t *keys;  /* the line of each */
    json_t *known; /* the indices of the lines whose keys the daemon has */
    int64_t disk_bytes, jobs_left, disk_left;
    json_t *queued;
};

static void blame(struct batch *batch, size_t index, const struct error *cause)
{
    struct error error;
    error_set(&error, cause->code, "%s, line %zu: %s", batch->file.input.name,
              batch->file.lines[index].number, cause->message);
    if (!batch->is_cut_off && batch->complaints++ < MOST_COMPLAINTS)
        batch->status =
            worse(batch->status, complain(cause->code == ERROR_NO_DAEMON ? cause : &error));
    batch->is_cut_off |= cause->code == ERROR_NO_DAEMON || cause->code == ERROR_REQUEST;
}

static void take_answer(struct batch *batch, size_t index, const json_t *answer)
{
    if (batch->round == QUEUEING)
        json_array_append(batch->queued, (json_t *)answer);
    if (batch->round != CHECKING)
        return;
    if (field_integer(answer, "id"))
        json_array_append_new(batch->known, json_integer((json_int_t)index));
    batch->disk_bytes += field_integer(answer, "disk_bytes");
    batch->jobs_left = field_integer(answer, "jobs_left");
    batch->disk_left = field_integer(answer, "disk_left");
}

static void collect(struct batch *batch)
{
    json_t *replies = link_collect(batch->link, batch->posted_count);
    for (size_t i = 0; i < batch->posted_count; i++) {
        struct error error;
        const json_t *answer = link_result_in(batch->link, json_array_get(replies, i), &error);
        if (answer)
            take_answer(batch, batch->posted[i], answer);
        else
            blame(batch, batch->posted[i], &error);
    }
    batch->posted_count = 0;
    json_decref(replies);
}

static bool check_key(struct batch *batch, const struct job_order *order, size_t line,
                      struct error *error)
{
    const char *key = field_text(order->params, "key");
    if (key && json_object_get(batch->keys, key))
        return FAIL(error, ERROR_PARAMS, "line %" PRId64 " has the same key",
                    field_integer(batch->keys, key));
    if (key)
        json_object_set_new(batch->keys, key, json_integer((json_int_t)line));
    return true;
}

/* The daemon may let the next job pass one that has files to write or other jobs to look up. */
static bool may_be_overtaken(const struct job_order *order)
{
    const json_t *inputs = json_object_get(order->params, "inputs");
    bool needs_jobs = json_object_get(order->params, "after");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        needs_jobs |= json_is_string(json_array_get(inputs, i));
    return needs_jobs || payload_size(&order->payload) > SMALL_BYTES;
}

static void post(struct batch *batch, size_t index)
{
    const struct job_line *line = &batch->file.lines[index];
    bool is_checking = batch->round == CHECKING;
    struct job_order order;
    struct error error;
    bool is_posted =
        job_file_order(line, batch->defaults, &order, &error) &&
        order_read_inputs(&order, &error) &&
        (!is_checking || check_key(batch, &order, line->number, &error)) &&
        link_post(batch->link, is_checking ? "check" : "submit", batch->posted_count,
                  json_incref(order.params), is_checking ? nullptr : &order.payload, &error);
    if (is_posted)
        batch->posted[batch->posted_count++] = index;
    if (!is_posted || batch->posted_count == WINDOW || (!is_checking && may_be_overtaken(&order)))
        collect(batch);
    if (!is_posted)
        blame(batch, index, &error);
    order_clear(&order);
}

static bool goes_on(const struct batch *batch)
{
    if (batch->is_cut_off || interrupt_signal())
        return false;
    return batch->round == CHECKING ? batch->complaints < MOST_COMPLAINTS
                                    : batch->status == EXIT_DONE;
}

/* A submit with a known key queues nothing, and has its inputs compared with the stored ones. */
static void run_round(struct batch *batch, enum round round)
{
    bool only_known = round == COMPARING;
    batch->round = round;
    size_t count = only_known ? json_array_size(batch->known) : batch->file.count;
    for (size_t i = 0; i < count && goes_on(batch); i++)
        post(batch, only_known ? (size_t)item_integer(batch->known, i) : i);
    collect(batch);
}

static bool check_totals(const struct batch *batch, struct error *error)
{
    uint64_t new_jobs = batch->file.count - json_array_size(batch->known);
    if (new_jobs > (uint64_t)batch->jobs_left)
        return FAIL(error, ERROR_REFUSED,
                    "there are %s jobs, and you may queue %s more "
                    "(max-queued-jobs)",
                    format_count(new_jobs).text, format_count((uint64_t)batch->jobs_left).text);
    return batch->disk_bytes <= batch->disk_left ||
           FAIL(error, ERROR_REFUSED, "the jobs need %s of disk, and you have %s left (max-disk)",
                format_size((uint64_t)batch->disk_bytes).text,
                format_size((uint64_t)batch->disk_left).text);
}

static void show(const json_t *queued)
{
    for (size_t i = 0; i < json_array_size(queued); i++)
        print_line("%" PRId64, field_integer(json_array_get(queued, i), "id"));
}

static void check_and_submit(struct batch *batch, const struct invocation *invocation)
{
    struct error error;
    if (batch->file.count == 0)
        say("%s holds no job", batch->file.input.name);
    run_round(batch, CHECKING);
    run_round(batch, COMPARING);
    if (batch->status == EXIT_DONE && !check_totals(batch, &error))
        batch->status = complain(&error);
    if (batch->status != EXIT_DONE) {
        say("no job was queued");
        return;
    }
    interrupt_catch();
    run_round(batch, QUEUEING);
    report(invocation, json_incref(batch->queued), show, nullptr);
    if (json_array_size(batch->queued) < batch->file.count)
        say("only %zu of the %zu jobs are known to be queued", json_array_size(batch->queued),
            batch->file.count);
}

enum exit_status command_submit_from(const struct invocation *invocation, struct link *link)
{
    struct batch batch = {link, .defaults = json_object(), .keys = json_object(),
                          .known = json_array(), .queued = json_array()};
    struct error error;
    if (invocation_allow(invocation, "submit --from", ~WITH(KEY), &error) &&
        add_job_options(batch.defaults, invocation, JOB_OPTIONS, &error) &&
        job_file_open(&batch.file, invocation->options[OPTION_FROM], &error))
        check_and_submit(&batch, invocation);
    else
        batch.status = complain(&error);
    job_file_close(&batch.file);
    json_decref(batch.defaults);
    json_decref(batch.keys);
    json_decref(batch.known);
    json_decref(batch.queued);
    return batch.status;
}
