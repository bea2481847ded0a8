#include "daemon/queue/account.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"

struct account *account_of(struct accounts *accounts, int64_t uid)
{
    for (size_t i = 0; i < accounts->count; i++)
        if (accounts->each[i]->uid == uid)
            return accounts->each[i];
    struct account *account = NEW(struct account);
    *account = (struct account){uid, .is_administrator = uid == 0 || uid == geteuid(),
                                .shares = {{.lead = NEWCOMER_LEAD}, {.lead = NEWCOMER_LEAD}}};
    accounts->each = reallocate(accounts->each, accounts->count + 1, sizeof(void *));
    return accounts->each[accounts->count++] = account;
}

void accounts_destroy(struct accounts *accounts)
{
    for (size_t i = 0; i < accounts->count; i++) {
        free(accounts->each[i]->name);
        free(accounts->each[i]);
    }
    free(accounts->each);
}

int64_t account_unfinished(const struct account *account)
{
    return account->jobs[JOB_QUEUED] + account->jobs[JOB_RUNNING] + account->jobs[JOB_PAUSED] +
           account->prerequisites;
}

void account_count(struct account *account, const struct job_record *record, int sign)
{
    account->jobs[record->state] += sign;
    account->disk_bytes += sign * (record->disk_bytes + record->checkpoint_bytes);
}
