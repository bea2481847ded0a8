/* Goes through the jobs in the database a few at a time, the oldest first. */
#ifndef GPUD_SERVER_PAGE_H
#define GPUD_SERVER_PAGE_H

#include "daemon/store/records.h"
#include "daemon/store/store.h"

constexpr int PAGE_JOBS = 64;

/* Fill in the first two, and zero the rest. */
struct page {
    void (*arrived)(struct page *page, const struct error *error); /* must call page_clear */
    bool ended_too;

    struct job_record records[PAGE_JOBS];
    size_t count;
    bool is_last;
    int64_t last_id;
    struct store_task task;
};

/* Reads the next page. */
void page_read(struct page *page, struct store *store);
void page_clear(struct page *page);

#endif
