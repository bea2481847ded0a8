-- Array jobs, and jobs that wait for others.

ALTER TABLE jobs ADD COLUMN upload INTEGER NOT NULL DEFAULT 0; -- names its files in inputs/
ALTER TABLE jobs ADD COLUMN checksums TEXT; -- JSON: the XXH3 of each input; 0 for a job's result
ALTER TABLE jobs ADD COLUMN prerequisites TEXT; -- JSON: the ids of the jobs that it waits for
ALTER TABLE jobs ADD COLUMN blamed INTEGER NOT NULL DEFAULT 0; -- the one that made it fail
ALTER TABLE jobs ADD COLUMN damaged INTEGER NOT NULL DEFAULT 0; -- a file of its own made it fail

CREATE INDEX jobs_by_upload ON jobs (upload) WHERE upload != 0;
CREATE INDEX jobs_by_blame ON jobs (blamed) WHERE blamed != 0;

ALTER TABLE devices ADD COLUMN has_doubles INTEGER NOT NULL DEFAULT 0;
