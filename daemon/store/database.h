/* A SQLite connection with kept statements.
 *
 * Errors are sticky, as on a device: after the first, statements do nothing and give no rows, until
 * database_take_error collects it. A database belongs to one thread at a time. */
#ifndef GPUD_STORE_DATABASE_H
#define GPUD_STORE_DATABASE_H

#include <sqlite3.h>
#include <stdint.h>

#include "common/error.h"
#include "daemon/base/embedded.h"

struct database {
    sqlite3 *handle;
    int status;
};

/* Always needs a database_close. */
void database_open(struct database *database, const char *path, int flags);
void database_close(struct database *database);

/* False, with a message that starts "cannot `action`", if there was an error. Clears it. */
bool database_take_error(struct database *database, const char *action, struct error *error);

/* Runs statements that have no parameters. */
void database_script(struct database *database, const char *sql);

/* Binds a parameter for each letter of `types`: i for int64_t, d for double, t for text or nullptr.
 * Texts must last until the statement is over. */
sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...);

/* Moves to the next row. */
bool database_next(struct database *database, sqlite3_stmt *statement);

/* Runs a statement to its end. */
void database_run(struct database *database, sqlite3_stmt *statement);

/* The one value that a statement without parameters gives, or 0. */
int64_t database_integer(struct database *database, const char *sql);

const char *column_text(sqlite3_stmt *statement, int column);

/* A schema's version is the number of its migrations. */
int64_t schema_version(const struct embedded_file *migrations);

/* Applies, in one transaction, the migrations that the database lacks. */
void database_migrate(struct database *database, const struct embedded_file *migrations);

#endif
