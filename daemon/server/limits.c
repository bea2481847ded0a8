#include "daemon/server/limits.h"

#include <sys/param.h>
#include <sys/statvfs.h>

#include "common/units.h"

void limits_measure_disk(struct limits *limits, const char *state_folder,
                         const struct accounts *accounts)
{
    struct statvfs disk;
    limits->default_disk_bytes = INT64_MAX;
    if (statvfs(state_folder, &disk) != 0 || disk.f_blocks == 0)
        return;
    uint64_t bytes = disk.f_bavail * disk.f_frsize;
    for (size_t i = 0; i < accounts->count; i++)
        bytes += (uint64_t)accounts->each[i]->disk_bytes;
    limits->default_disk_bytes = MIN(bytes, disk.f_blocks * disk.f_frsize) / 2;
}

static int64_t disk_limit(const struct limits *limits, const struct account *account)
{
    if (limits->disk_bytes)
        return (int64_t)limits->disk_bytes;
    return account->is_administrator ? INT64_MAX : (int64_t)limits->default_disk_bytes;
}

int64_t jobs_left(const struct limits *limits, const struct account *account)
{
    return MAX(limits->queued_jobs - account_unfinished(account), 0);
}

int64_t disk_left(const struct limits *limits, const struct account *account)
{
    return MAX(disk_limit(limits, account) - account->disk_bytes, 0);
}

bool check_limits(const struct limits *limits, const struct account *account, int64_t disk_bytes,
                  struct error *error)
{
    if (jobs_left(limits, account) == 0)
        return FAIL(error, ERROR_REFUSED,
                    "a user may have %s unfinished jobs (max-queued-jobs); wait for some to end",
                    format_count((uint64_t)limits->queued_jobs).text);
    return disk_bytes <= disk_left(limits, account) ||
           FAIL(error, ERROR_REFUSED,
                "the job needs %s of disk, and a user may have %s (max-disk), of which jobs hold "
                "%s; 'gpuctl rm' gives space back",
                format_size((uint64_t)disk_bytes).text,
                format_size((uint64_t)disk_limit(limits, account)).text,
                format_size((uint64_t)account->disk_bytes).text);
}
