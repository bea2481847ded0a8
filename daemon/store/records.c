#include "daemon/store/records.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"

const char *const job_state_names[JOB_STATES] = {"queued", "running", "paused",
                                                 "done",   "failed",  "cancelled"};

/* The columns are the state, the changing ones, the id and the fixed ones, in that order, so that
 * an update binds the first so many. Each has the name of its field. */
/* clang-format off */
#define CHANGING_COLUMNS(X) \
    X(TEXT, reason) X(TEXT, device) X(INTEGER, durable) X(REAL, started_at) X(REAL, finished_at) \
    X(REAL, progress) X(REAL, compute_seconds) X(REAL, limit_starts_at) X(INTEGER, crashes) \
    X(INTEGER, failed_checks) X(INTEGER, checkpoint_step) X(INTEGER, checkpoint_bytes) \
    X(INTEGER, resumed_from) X(INTEGER, verified) X(INTEGER, result_size) \
    X(INTEGER, result_checksum) X(INTEGER, has_small_result) X(INTEGER, blamed) \
    X(INTEGER, damaged) X(INTEGER, keep_time) X(INTEGER, disk_bytes)
#define FIXED_COLUMNS(X) \
    X(INTEGER, uid) X(TEXT, user) X(TEXT, kind) X(TEXT, params) X(TEXT, name) X(TEXT, key) \
    X(TEXT, wanted_device) X(INTEGER, priority) X(REAL, time_limit) \
    X(REAL, submitted_at) X(INTEGER, upload) X(TEXT, checksums) \
    X(TEXT, prerequisites)
#define LATER_COLUMNS(X) CHANGING_COLUMNS(X) X(INTEGER, id) FIXED_COLUMNS(X)
/* clang-format on */

#define AS_NAME(type, field) ", " #field
#define AS_PARAMETER(type, field) ", ?"
#define AS_ASSIGNMENT(type, field) ", " #field " = ?"
#define AS_COLUMN(type, field) {type, offsetof(struct job_record, field)},
#define SELECT_JOBS "SELECT state" LATER_COLUMNS(AS_NAME) " FROM jobs "

static const struct column {
    enum { INTEGER, REAL, TEXT, STATE } type;
    size_t offset;
} columns[] = {AS_COLUMN(STATE, state) LATER_COLUMNS(AS_COLUMN)};

static void *field_of(struct job_record *record, size_t column)
{
    return (char *)record + columns[column].offset;
}

struct job_record job_record_copy(const struct job_record *record)
{
    struct job_record copy = *record;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        char **text = field_of(&copy, i);
        if (columns[i].type == TEXT)
            *text = text_copy(*text);
    }
    return copy;
}

void job_record_clear(struct job_record *record)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (columns[i].type == TEXT)
            free(*(char **)field_of(record, i));
    *record = (struct job_record){};
}

static enum job_state state_named(const char *name)
{
    for (enum job_state state = 0; state < JOB_STATES; state++)
        if (name && strcmp(name, job_state_names[state]) == 0)
            return state;
    return JOB_FAILED;
}

static struct job_record read_job(sqlite3_stmt *row)
{
    struct job_record record = {};
    for (int i = 0; i < (int)COUNT_OF(columns); i++) {
        void *field = field_of(&record, (size_t)i);
        if (columns[i].type == INTEGER)
            *(int64_t *)field = sqlite3_column_int64(row, i);
        else if (columns[i].type == REAL)
            *(double *)field = sqlite3_column_double(row, i);
        else if (columns[i].type == TEXT)
            *(char **)field = text_copy(column_text(row, i));
        else
            record.state = state_named(column_text(row, i));
    }
    return record;
}

/* The statement's parameters are the first so many columns. */
static void run_with_job(struct database *database, const char *sql, struct job_record *record)
{
    sqlite3_stmt *statement = database_query(database, sql, "");
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++) {
        void *field = field_of(record, (size_t)i);
        if (columns[i].type == INTEGER)
            sqlite3_bind_int64(statement, i + 1, *(int64_t *)field);
        else if (columns[i].type == REAL)
            sqlite3_bind_double(statement, i + 1, *(double *)field);
        else
            sqlite3_bind_text(statement, i + 1,
                              columns[i].type == TEXT ? *(char **)field
                                                      : job_state_names[record->state],
                              -1, SQLITE_STATIC);
    }
    database_run(database, statement);
}

void records_add_job(struct database *database, struct job_record *record)
{
    /* clang-format off */
    const char *sql = "INSERT INTO jobs (state" LATER_COLUMNS(AS_NAME) ") VALUES (?"
        CHANGING_COLUMNS(AS_PARAMETER) ", nullif(?, 0)" FIXED_COLUMNS(AS_PARAMETER) ")";
    /* clang-format on */
    record->id = 0;
    run_with_job(database, sql, record);
    record->id = sqlite3_last_insert_rowid(database->handle);
}

void records_update_job(struct database *database, struct job_record *record)
{
    const char *sql = "UPDATE jobs SET state = ?" CHANGING_COLUMNS(AS_ASSIGNMENT) " WHERE id = ?";
    run_with_job(database, sql, record);
}

void records_delete_job(struct database *database, int64_t id)
{
    database_run(database, database_query(database, "DELETE FROM jobs WHERE id = ?", "i", id));
}

static struct job_record only_job(struct database *database, sqlite3_stmt *rows)
{
    struct job_record record = {};
    if (database_next(database, rows))
        record = read_job(rows);
    sqlite3_reset(rows);
    return record;
}

struct job_record records_find_job(struct database *database, int64_t id)
{
    return only_job(database, database_query(database, SELECT_JOBS "WHERE id = ?", "i", id));
}

struct job_record records_find_key(struct database *database, int64_t uid, const char *key)
{
    return only_job(database, database_query(database, SELECT_JOBS "WHERE uid = ? AND key = ?",
                                             "it", uid, key));
}

bool records_have_upload(struct database *database, int64_t upload)
{
    sqlite3_stmt *rows = database_query(
        database, "SELECT 1 FROM jobs WHERE upload = ? AND upload != 0", "i", upload);
    bool found = database_next(database, rows);
    sqlite3_reset(rows);
    return found;
}

static void each_job(struct database *database, sqlite3_stmt *rows, job_record_visitor *visit,
                     void *context)
{
    while (database_next(database, rows)) {
        struct job_record record = read_job(rows);
        visit(context, &record);
    }
}

void records_each_job(struct database *database, bool ended_too, int64_t after, int64_t most,
                      job_record_visitor *visit, void *context)
{
    const char *all = SELECT_JOBS "WHERE id > ? ORDER BY id LIMIT ?";
    const char *unfinished =
        SELECT_JOBS "WHERE state IN ('queued', 'running', 'paused') AND id > ? ORDER BY id LIMIT ?";
    each_job(database, database_query(database, ended_too ? all : unfinished, "ii", after, most),
             visit, context);
}

void records_each_total(struct database *database,
                        void (*visit)(void *context, const struct job_totals *totals),
                        void *context)
{
    const char *sql = "SELECT uid, count(*), sum(disk_bytes + checkpoint_bytes), user, state "
                      "FROM jobs GROUP BY uid, state";
    for (sqlite3_stmt *row = database_query(database, sql, ""); database_next(database, row);)
        visit(context,
              &(struct job_totals){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                   sqlite3_column_int64(row, 2), column_text(row, 3),
                                   state_named(column_text(row, 4))});
}

void records_save_small(struct database *database, enum small_table table, int64_t job,
                        const struct blob *blob)
{
    const char *sql = table == SMALL_INPUTS ? "REPLACE INTO small_inputs VALUES (?, ?)"
                                            : "REPLACE INTO small_results VALUES (?, ?)";
    sqlite3_stmt *statement = blob ? database_query(database, sql, "i", job) : nullptr;
    if (!statement)
        return;
    sqlite3_bind_blob64(statement, 2, blob->bytes, blob->size, SQLITE_STATIC);
    database_run(database, statement);
}

void records_read_small(struct database *database, enum small_table table, int64_t job,
                        struct blob **blob)
{
    const char *sql = table == SMALL_INPUTS ? "SELECT bytes FROM small_inputs WHERE job = ?"
                                            : "SELECT bytes FROM small_results WHERE job = ?";
    for (sqlite3_stmt *row = database_query(database, sql, "i", job); database_next(database, row);)
        blob_append(blob, sqlite3_column_blob(row, 0), (size_t)sqlite3_column_bytes(row, 0));
}

json_t *records_times(struct database *database, int64_t uid)
{
    const char *sql = "SELECT device, device_name, kind, params, sum(runs), min(best_seconds), "
                      "sum(total_seconds) / sum(runs), max(finished_at) "
                      "FROM times WHERE ?1 < 0 OR uid = ?1 GROUP BY 1, 2, 3, 4 "
                      "ORDER BY 1, 2, 3, json_extract(params, '$.digits'), 6";
    json_t *times = json_array();
    for (sqlite3_stmt *row = database_query(database, sql, "i", uid); database_next(database, row);)
        json_array_append_new(
            times,
            json_pack("{ss ss ss so sI sf sf sf}", "device", column_text(row, 0), "device_name",
                      column_text(row, 1), "kind", column_text(row, 2), "params",
                      json_loads(column_text(row, 3), 0, nullptr), "runs",
                      sqlite3_column_int64(row, 4), "best_seconds", sqlite3_column_double(row, 5),
                      "mean_seconds", sqlite3_column_double(row, 6), "finished_at",
                      sqlite3_column_double(row, 7)));
    return times;
}

void records_each_blaming(struct database *database, int64_t job, int64_t most,
                          job_record_visitor *visit, void *context)
{
    const char *sql = "WITH RECURSIVE chain (job) AS (VALUES (?1) UNION "
                      "SELECT id FROM jobs JOIN chain ON blamed = job AND blamed != 0) " SELECT_JOBS
                      "WHERE id IN chain AND id != ?1 ORDER BY id LIMIT ?2";
    each_job(database, database_query(database, sql, "ii", job, most), visit, context);
}

void records_add_event(struct database *database, int64_t job, double time, const char *message)
{
    database_run(database, database_query(database, "INSERT INTO events VALUES (?, ?, ?)", "idt",
                                          job, time, message));
}

void records_trim_events(struct database *database, int64_t job)
{
    const char *sql = "DELETE FROM events WHERE job = ?1 AND rowid <= (SELECT rowid FROM events "
                      "WHERE job = ?1 ORDER BY rowid DESC LIMIT 1 OFFSET ?2)";
    database_run(database, database_query(database, sql, "ii", job, (int64_t)KEPT_EVENTS));
}

json_t *event_object(double time, const char *message)
{
    return json_pack("{sf ss}", "time", time, "message", message);
}

json_t *records_events(struct database *database, int64_t job)
{
    json_t *events = json_array();
    sqlite3_stmt *rows = database_query(
        database, "SELECT time, message FROM events WHERE job = ? ORDER BY rowid", "i", job);
    while (database_next(database, rows))
        json_array_append_new(events,
                              event_object(sqlite3_column_double(rows, 0), column_text(rows, 1)));
    return events;
}

void records_save_device(struct database *database, const struct device_record *record)
{
    database_run(database,
                 database_query(database, "REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                "ttiiiiiii", record->id, record->name, (int64_t)record->is_cpu,
                                record->compute_units, record->memory, record->largest_buffer,
                                (int64_t)record->suspect, (int64_t)record->disabled,
                                (int64_t)record->has_doubles));
}

size_t records_devices(struct database *database, struct device_record *records, size_t room)
{
    sqlite3_stmt *rows =
        database_query(database, "SELECT * FROM devices ORDER BY id LIMIT ?", "i", (int64_t)room);
    size_t count = 0;
    for (; database_next(database, rows); count++) {
        struct device_record *record = &records[count];
        snprintf(record->id, sizeof record->id, "%s", column_text(rows, 0));
        snprintf(record->name, sizeof record->name, "%s", column_text(rows, 1));
        record->is_cpu = sqlite3_column_int(rows, 2);
        record->compute_units = sqlite3_column_int64(rows, 3);
        record->memory = sqlite3_column_int64(rows, 4);
        record->largest_buffer = sqlite3_column_int64(rows, 5);
        record->suspect = sqlite3_column_int(rows, 6);
        record->disabled = sqlite3_column_int(rows, 7);
        record->has_doubles = sqlite3_column_int(rows, 8);
    }
    return count;
}
