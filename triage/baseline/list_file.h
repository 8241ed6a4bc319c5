/* A known list that is read to be written again, and so keeps its comments. */
#pragma once

#include "finding/known.h"

/* Empty when zeroed. Bugs may be added to the list, but none is moved or removed. */
typedef struct {
    KnownList list;
    LIST(Text) comments; /* whole lines: those of the header, and then those of each bug */
    Text last_comments;
} ListFile;

/* The caller calls list_file_free either way. */
bool list_file_parse(const Text *text, ListFile *file, Error *error);
/* A comment from inside an entry goes above it. */
void list_file_print(const ListFile *file, Text *text);
void list_file_free(ListFile *file);
