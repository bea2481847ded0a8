/* Files and folders. A function that returns false or -1 leaves the cause in errno. */
#ifndef GPUD_COMMON_FILES_H
#define GPUD_COMMON_FILES_H

#include <stddef.h>

/* Fills any of descriptors 0 to 2 that is closed, so that no socket or file takes its place.
 * Writing to it still fails. */
void reserve_standard_descriptors(void);

bool write_all(int file, const void *bytes, size_t size);

/* Lets the file system set the space aside in one piece, which makes writing quicker. */
void hint_file_size(int file, size_t size);

/* Makes a folder and its missing parents, for their owner alone, so that they outlast a crash. */
bool make_folders(const char *path);

/* Makes a file's bytes, or a folder's entries, durable. */
bool sync_path(const char *path);

/* The folder that holds `path`; the caller frees it. */
char *parent_folder(const char *path);

/* gpud's folders for the current user, by the XDG rules; the caller frees them. */
char *user_state_folder(void);
char *user_cache_folder(void);

#endif
