-- Disk limits, small arrays in the database, and kept times.

-- What a job counts against its owner's limit: set when it is queued, and while it has checkpoints.
ALTER TABLE jobs ADD COLUMN disk_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN checkpoint_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET disk_bytes = result_size; -- older jobs count only the results that they have

-- A job with no upload has its own inputs here, one after the other.
CREATE TABLE small_inputs (
    job   INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    bytes BLOB NOT NULL
) STRICT;

ALTER TABLE jobs ADD COLUMN has_small_result INTEGER NOT NULL DEFAULT 0;
CREATE TABLE small_results (
    job   INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    bytes BLOB NOT NULL
) STRICT;

-- These outlast their jobs.
CREATE TABLE times (
    uid           INTEGER NOT NULL,
    device        TEXT NOT NULL,
    device_name   TEXT NOT NULL,
    kind          TEXT NOT NULL,
    params        TEXT NOT NULL,
    runs          INTEGER NOT NULL,
    best_seconds  REAL NOT NULL,
    total_seconds REAL NOT NULL,
    finished_at   REAL NOT NULL, -- of the latest run
    PRIMARY KEY (uid, device, device_name, kind, params)
) STRICT, WITHOUT ROWID;

ALTER TABLE jobs ADD COLUMN keep_time INTEGER NOT NULL DEFAULT 0;

-- A job that resumed may have done part of its work on another device.
CREATE TRIGGER keep_time AFTER UPDATE OF state ON jobs
WHEN new.keep_time AND new.state = 'done' AND old.state != 'done' AND new.resumed_from = 0
BEGIN
    INSERT INTO times
    SELECT new.uid, id, name, new.kind, new.params, 1, new.compute_seconds, new.compute_seconds,
           new.finished_at
    FROM devices WHERE id = new.device
    ON CONFLICT DO UPDATE SET
        runs = runs + 1,
        best_seconds = min(best_seconds, excluded.best_seconds),
        total_seconds = total_seconds + excluded.total_seconds,
        finished_at = excluded.finished_at;
END;
