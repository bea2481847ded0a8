/* Small JSON files in a folder that several hosts share. Each is replaced whole, and synced. */
#ifndef GPUD_CLIENT_SOLO_NOTES_H
#define GPUD_CLIENT_SOLO_NOTES_H

#include "common/error.h"
#include "common/json.h"

/* An object, which is empty if there is no such file; or nullptr. */
json_t *notes_load(const char *folder, const char *name, struct error *error);
bool notes_save(const char *folder, const char *name, json_t *notes, struct error *error);

/* Makes an NFS client look again, since for up to a minute it takes a file that it missed once for
 * still missing. */
void refresh_folder(const char *folder);

#endif
