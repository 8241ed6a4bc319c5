/* Whole-file reading and writing. Failures name their cause in the Problem. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

/* Appends the file to `contents`. A file of more than `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, Text *contents, Problem *problem);
/* Replaces the file in one step, so that a reader or a power cut never sees half of it. */
bool file_write(const char *path, const char *contents, Problem *problem);
/* Makes a folder and its missing parents. */
bool file_make_folder(const char *path, Problem *problem);
bool file_is_folder(const char *path);
/* A path relative to the folder of the running executable. The caller frees it. */
char *file_beside_executable(const char *relative);
/* The descriptors that this process has open. */
size_t file_count_open(void);
