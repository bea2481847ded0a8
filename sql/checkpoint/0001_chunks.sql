-- One saved state of one job. The file is written once and never changed.

-- One row of JSON: the job's kind and parameters, the step, and the kind's own description.
CREATE TABLE checkpoint (
    description TEXT NOT NULL
) STRICT;

-- The state is a few parts, each a run of bytes, stored in order.
CREATE TABLE chunks (
    part     INTEGER NOT NULL,
    start    INTEGER NOT NULL,
    checksum INTEGER NOT NULL, -- XXH3, seeded with XXH3(description) + start + (part << 56)
    bytes    BLOB NOT NULL
) STRICT;
