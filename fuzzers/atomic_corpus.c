#include "fuzzers/atomic_corpus.h"

#include "base/file.h"
#include "base/memory.h"
#include "campaign/workspace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker names these.
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);
int __real_unlink(const char *path);
int __wrap_unlink(const char *path);

typedef struct {
    char *path;
    Text contents;
} Pending;

static SharedState *diverted;

void corpus_files_divert(SharedState *ipc) {
    diverted = ipc;
}

static ssize_t collect(void *cookie, const char *bytes, size_t size) {
    text_append(&((Pending *)cookie)->contents, bytes, size);
    return (ssize_t)size;
}

static int save(void *cookie) {
    Pending *pending = cookie;
    Error error;
    if (!file_write_unsynced(pending->path, text_string(&pending->contents), &error))
        shared_note_unwritten(diverted, &error);
    text_free(&pending->contents);
    free(pending->path);
    free(pending);
    return 0;
}

/* Where a file of the corpus waits to be moved there, or NULL for any other file. */
static char *incoming_path(const char *path) {
    size_t length = diverted ? strlen(diverted->fuzz.corpus) : 0;
    if (!length || strncmp(path, diverted->fuzz.corpus, length) != 0 || path[length] != '/')
        return NULL;
    return string_format("%s/" WORKSPACE_INCOMING "%s", diverted->campaign.workspace,
                         path + length);
}

FILE *__wrap_fopen(const char *path, const char *mode) {
    char *incoming = *mode == 'w' ? incoming_path(path) : NULL;
    if (!incoming)
        return __real_fopen(path, mode);
    return fopencookie(memory_copy(&(Pending){incoming}, sizeof(Pending)), "w",
                       (cookie_io_functions_t){.write = collect, .close = save});
}

/* libFuzzer removes a program when it has a smaller one with the same features. */
int __wrap_unlink(const char *path) {
    char *incoming = incoming_path(path);
    int status = incoming && __real_unlink(incoming) == 0 ? 0 : __real_unlink(path);
    free(incoming);
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
