/* Takes a state folder into use: its lock, its database and its spool. */
#ifndef GPUD_STORE_STATE_FOLDER_H
#define GPUD_STORE_STATE_FOLDER_H

#include "daemon/store/database.h"

/* The lock is held until the process ends. A folder from a newer gpud is refused untouched.
 * Whatever happens, end with database_close. */
bool state_folder_open(const char *path, struct database *database, struct error *error);

#endif
