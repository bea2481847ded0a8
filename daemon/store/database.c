#include "daemon/store/database.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static void database_check(struct database *database, int status)
{
    bool failed = status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE;
    if (failed && database->status == SQLITE_OK)
        database->status = status;
}

bool database_take_error(struct database *database, const char *action, struct error *error)
{
    int status = database->status;
    database->status = SQLITE_OK;
    return status == SQLITE_OK ||
           FAIL(error, ERROR_FAILED, "cannot %s: %s", action,
                status == SQLITE_FULL ? "the disk is full" : sqlite3_errstr(status));
}

void database_open(struct database *database, const char *path, int flags)
{
    /* Some builds take any name that starts with file: for a URI. */
    char *name = text_format("%s%s", path[0] == '/' ? "" : "./", path);
    *database = (struct database){};
    database_check(database,
                   sqlite3_open_v2(name, &database->handle, flags | SQLITE_OPEN_NOMUTEX, nullptr));
    free(name);
}

void database_close(struct database *database)
{
    sqlite3_stmt *statement;
    while (database->handle && (statement = sqlite3_next_stmt(database->handle, nullptr)))
        sqlite3_finalize(statement);
    database_check(database, sqlite3_close(database->handle));
    database->handle = nullptr;
}

void database_script(struct database *database, const char *sql)
{
    if (database->status == SQLITE_OK)
        database_check(database, sqlite3_exec(database->handle, sql, nullptr, nullptr, nullptr));
}

/* The connection's own list of statements is the cache. */
static sqlite3_stmt *prepared(struct database *database, const char *sql)
{
    sqlite3_stmt *statement = nullptr;
    while ((statement = sqlite3_next_stmt(database->handle, statement)))
        if (strcmp(sqlite3_sql(statement), sql) == 0)
            break;
    if (statement)
        sqlite3_reset(statement);
    else
        database_check(database,
                       sqlite3_prepare_v2(database->handle, sql, -1, &statement, nullptr));
    return statement;
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = database->status == SQLITE_OK ? prepared(database, sql) : nullptr;
    va_list values;
    va_start(values, types);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 'i')
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        else if (types[i] == 'd')
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        else
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
    }
    va_end(values);
    return statement;
}

bool database_next(struct database *database, sqlite3_stmt *statement)
{
    int status = database->status == SQLITE_OK ? sqlite3_step(statement) : SQLITE_DONE;
    database_check(database, status);
    if (status != SQLITE_ROW)
        sqlite3_reset(statement);
    return status == SQLITE_ROW;
}

void database_run(struct database *database, sqlite3_stmt *statement)
{
    while (database_next(database, statement))
        ;
}

int64_t database_integer(struct database *database, const char *sql)
{
    sqlite3_stmt *statement = database_query(database, sql, "");
    int64_t value = 0;
    while (database_next(database, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

const char *column_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

int64_t schema_version(const struct embedded_file *migrations)
{
    int64_t count = 0;
    while (migrations[count].name)
        count++;
    return count;
}

void database_migrate(struct database *database, const struct embedded_file *migrations)
{
    int64_t version = database_integer(database, "PRAGMA user_version");
    if (version < 0 || version >= schema_version(migrations))
        return;
    database_script(database, "BEGIN");
    for (; migrations[version].name; version++)
        database_script(database, (const char *)migrations[version].text);
    char *commit = text_format("PRAGMA user_version = %d; COMMIT", (int)version);
    database_script(database, commit);
    free(commit);
}
