-- Times are seconds since 1970.

CREATE TABLE jobs (
    id              INTEGER PRIMARY KEY AUTOINCREMENT, -- so that no id is used twice
    uid             INTEGER NOT NULL,
    user            TEXT NOT NULL,
    kind            TEXT NOT NULL,
    params          TEXT NOT NULL, -- JSON, as the kind checked it
    name            TEXT,
    key             TEXT,
    priority        INTEGER NOT NULL,
    wanted_device   TEXT,
    durable         INTEGER NOT NULL, -- whether the result is synced before the job is done
    time_limit      REAL NOT NULL, -- 0 for none
    submitted_at    REAL NOT NULL,

    state           TEXT NOT NULL
        CHECK (state IN ('queued', 'running', 'paused', 'done', 'failed', 'cancelled')),
    reason          TEXT,
    device          TEXT,
    started_at      REAL NOT NULL, -- 0 until then
    finished_at     REAL NOT NULL,
    progress        REAL NOT NULL,
    compute_seconds REAL NOT NULL,
    limit_starts_at REAL NOT NULL, -- the compute_seconds from which time_limit counts
    crashes         INTEGER NOT NULL, -- of its worker, since the job last made progress
    failed_checks   INTEGER NOT NULL,
    checkpoint_step INTEGER NOT NULL, -- 0 for none
    resumed_from    INTEGER NOT NULL,
    verified        INTEGER NOT NULL,
    result_size     INTEGER NOT NULL,
    result_checksum INTEGER NOT NULL -- XXH3, 64 bits
) STRICT;

CREATE UNIQUE INDEX jobs_by_key ON jobs (uid, key) WHERE key IS NOT NULL;
CREATE INDEX unfinished_jobs ON jobs (id) WHERE state IN ('queued', 'running', 'paused');

CREATE TABLE events (
    job     INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    time    REAL NOT NULL,
    message TEXT NOT NULL
) STRICT;

CREATE INDEX events_by_job ON events (job);

-- Every device that has been in use, so that one that goes missing is noticed.
CREATE TABLE devices (
    id             TEXT PRIMARY KEY,
    name           TEXT NOT NULL,
    is_cpu         INTEGER NOT NULL,
    compute_units  INTEGER NOT NULL,
    memory         INTEGER NOT NULL,
    largest_buffer INTEGER NOT NULL,
    suspect        INTEGER NOT NULL,
    disabled       INTEGER NOT NULL
) STRICT;
