/* list: answers with one long line, which it writes a page of jobs at a time as the client reads.
 * So a long queue costs little memory and holds nobody else up. */
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/server/job_object.h"
#include "daemon/server/methods.h"
#include "daemon/server/page.h"

struct listing {
    struct page page;
    struct request *request;
    char *user;
    bool is_reading, has_begun, has_rows;
};

static void finish(struct listing *listing, const struct error *error)
{
    struct request *request = listing->request;
    if (error && !listing->has_begun) {
        request_fail(request, error);
    } else {
        if (error)
            channel_close(&request->caller->channel);
        request_finish(request);
    }
    free(listing->user);
    free(listing);
}

static int write_text(const char *text, size_t size, void *stream)
{
    return fwrite_unlocked(text, 1, size, stream) == size ? 0 : -1;
}

/* Progress, and why a job waits, are known only in memory. */
static void write_row(struct listing *listing, const struct job_record *record, FILE *text)
{
    const struct request *request = listing->request;
    const struct job *job = ledger_find(&request->queue->ledger, record->id);
    if (listing->user && strcmp(listing->user, record->user) != 0)
        return;
    json_t *row = job ? job_object(request, job) : record_object(request, record);
    if (listing->has_rows)
        fputc(',', text);
    json_dump_callback(row, write_text, text, JSON_COMPACT | JSON_PRECISION);
    json_decref(row);
    listing->has_rows = true;
}

static void send_page(struct listing *listing)
{
    struct request *request = listing->request;
    const struct page *page = &listing->page;
    char *bytes = nullptr;
    size_t size;
    FILE *text = open_memstream(&bytes, &size);
    if (!listing->has_begun) {
        request_begin_long_reply(request, text);
        fputc('[', text);
    }
    listing->has_begun = true;
    for (size_t i = 0; i < page->count; i++)
        write_row(listing, &page->records[i], text);
    if (page->is_last)
        fputs("]}\n", text);
    fclose(text);
    channel_send_text(&request->caller->channel, bytes);
}

static void on_page(struct page *page, const struct error *error)
{
    struct listing *listing = CONTAINER_OF(page, struct listing, page);
    const struct channel *channel = &listing->request->caller->channel;
    if (!error)
        send_page(listing);
    listing->is_reading = false;
    page_clear(page);
    if (error || page->is_last || !channel_is_open(channel))
        finish(listing, error);
}

/* Called when all that was written has gone out, or the client has gone. */
static void advance(struct request *request)
{
    struct listing *listing = request->context;
    if (listing->is_reading)
        return;
    listing->is_reading = channel_is_open(&request->caller->channel);
    if (listing->is_reading)
        page_read(&listing->page, request->queue->ledger.store);
    else
        finish(listing, nullptr);
}

void method_list(struct request *request)
{
    struct listing *listing = NEW(struct listing);
    struct error error;
    *listing = (struct listing){{on_page}, request};
    if (!take_flag(request->params, "all", &listing->page.ended_too, &error) ||
        !take_text(request->params, "user", &listing->user, &error) ||
        !nothing_left(request->params, &error)) {
        finish(listing, &error);
    } else if (!request->id) {
        finish(listing, nullptr);
    } else {
        request->context = listing;
        request->advance = request->caller->drained = advance;
        advance(request);
    }
}
