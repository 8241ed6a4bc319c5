/* Folders as wholes: listing, locking, making durable and removing. A file that someone else
 * has removed since it was listed is no error. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef LIST(char *) Names;

/* The names in it that match a shell pattern, sorted, without hidden ones. A folder that cannot be
 * read has none. names_free frees them. */
Names dir_list(const char *path, const char *pattern);
/* Adds a copy, unless it is there. */
void names_add_once(Names *names, const char *name);
void names_free(Names *names);

/* Waits until no other process holds the folder, and returns what dir_unlock takes. On a
 * network file system it keeps a hidden file there. If the lock fails, as where a file system has
 * none, it warns once and goes on without. */
int dir_lock(const char *path);
/* The same, but false at once if another process holds it. */
bool dir_try_lock(const char *path, int *lock);
void dir_unlock(int lock);

/* Puts the folder's list of names on the disk, so that a rename outlasts a power cut. */
void dir_sync_names(const char *path);
/* Puts these files of a folder on the disk. It is much faster than syncing each in turn. */
bool dir_sync_files(const char *path, const Names *names, Error *error);
/* The same for everything under it, and for its names. */
bool dir_sync(const char *path, Error *error);

/* Moves a file or folder of `from` to the same name in `to`. */
bool dir_move(const char *from, const char *name, const char *to, Error *error);
/* Removes one of its files, or one of its folders with all that is in it, as far as it can. */
void dir_remove(const char *path, const char *name);
