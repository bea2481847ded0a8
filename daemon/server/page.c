#include "daemon/server/page.h"

#include "common/memory.h"

static void add_record(void *context, struct job_record *record)
{
    struct page *page = context;
    page->records[page->count++] = *record;
    page->last_id = record->id;
}

static void read_records(struct store_task *task, struct database *database)
{
    struct page *page = CONTAINER_OF(task, struct page, task);
    records_each_job(database, page->ended_too, page->last_id, PAGE_JOBS, add_record, page);
    page->is_last = page->count < PAGE_JOBS;
}

static void hand_over(struct store_task *task, const struct error *error)
{
    struct page *page = CONTAINER_OF(task, struct page, task);
    page->arrived(page, error);
}

void page_read(struct page *page, struct store *store)
{
    page->task = (struct store_task){read_records, hand_over};
    store_read(store, &page->task);
}

void page_clear(struct page *page)
{
    while (page->count > 0)
        job_record_clear(&page->records[--page->count]);
}
