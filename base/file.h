/* Whole-file reading and writing. Failures name their cause in the Error. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Appends the file to `contents`. A file of more than `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, Text *contents, Error *error);
/* Replaces the file in one step, so that a reader or a power cut never sees half of it. */
bool file_write(const char *path, const char *contents, Error *error);
/* Like file_write, but safe only against a reader or a kill. A power cut can leave it empty until
 * it has been synced. */
bool file_write_unsynced(const char *path, const char *contents, Error *error);

typedef struct {
    char *path, *contents;
} FileText;

/* Replaces files of one folder, in order, once all are on the disk: a full disk changes none. */
bool file_write_together(const FileText *files, size_t count, Error *error);
/* Matches the names of what a writer that is killed may leave beside a file. */
#define FILE_LEFTOVERS "*.[0-9]*.tmp"
/* The folder that holds the path. The caller frees the result. */
char *file_folder_of(const char *path);
/* Makes a folder and its missing parents. */
bool file_make_folder(const char *path, Error *error);
bool file_is_folder(const char *path);
/* A path relative to the folder of the running executable. The caller frees it. */
char *file_beside_executable(const char *relative);
/* A folder that comes with Fencepost, such as "corpus/known": that of the installation or the
 * checkout in which the executable lies. NULL if there is none; otherwise the caller frees it. */
char *file_find_shipped(const char *folder);
/* The descriptors that this process has open. */
size_t file_count_open(void);
