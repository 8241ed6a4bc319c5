#include "cli/common/output_guard.h"

#include "base/file.h"
#include "base/memory.h"
#include "program/parse.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that Fencepost reads back. Even a new one would be taken for a record. */
static const struct {
    const char *pattern; /* of the resolved path */
    const char *sign;    /* a path, relative to its folder, that exists if the folder is ours */
} records[] = {
    {"*/@(program.fp|original.fp|minimized.fp|edited.fp)", "finding.json"},
    {"*/@(finding.json|report.md|evidence.json|output.txt|stack.txt|kernel.txt)", "finding.json"},
    {"*/@(bug.known|variant-+([0-9]).fp)", "finding.json"},
    {"*/builds/*/accepted.known", "../../findings"},
    {"*/@(batch|before)/*.fp", "../finding.json"},
    {"*/@(summary|heartbeat?(-+([!/]))).json", "findings"},
    {"*/@(campaigns|history|series)/*.json", "../findings"},
};

static char *resolve(const char *path) {
    char *real = realpath(path, NULL);
    if (real)
        return real;
    const char *slash = strrchr(path, '/');
    char *folder = file_folder_of(path);
    char *real_folder = realpath(folder, NULL);
    real = string_format("%s/%s", real_folder ? real_folder : folder, slash ? slash + 1 : path);
    free(real_folder);
    free(folder);
    return real;
}

static bool is_record(const char *path) {
    char *real = resolve(path);
    char *folder = file_folder_of(real);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(records) && !found; i++) {
        char *sign = string_format("%s/%s", folder, records[i].sign);
        found = fnmatch(records[i].pattern, real, FNM_EXTMATCH) == 0 && access(sign, F_OK) == 0;
        free(sign);
    }
    free(folder);
    free(real);
    return found;
}

static bool holds_program(const char *path) {
    struct stat status;
    Text text = {0};
    bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                 file_read(path, MAX_TEXT_SIZE, &text, NULL) &&
                 parse_has_header(text_string(&text), text.size);
    text_free(&text);
    return found;
}

/* False for a record; and for any program, unless the output is one too. */
static bool spares_records(const char *path, bool is_program, Error *error) {
    if (is_record(path))
        return error_set(error, 0,
                         "a campaign or a finding keeps a file of its own under this name");
    return is_program || !holds_program(path) ||
           error_set(error, 0, "this is a program, which would be lost");
}

/* The error is only the system's reason. */
static bool is_writable(const char *path, Error *error) {
    char *folder = file_folder_of(path);
    /* A rename would replace a file that its owner has made read-only. */
    bool writable =
        (access(folder, W_OK | X_OK) == 0 && (access(path, W_OK) == 0 || errno == ENOENT)) ||
        error_set(error, 0, "%s", strerror(errno));
    free(folder);
    return writable;
}

bool output_is_standard(const char *path) {
    return path && strcmp(path, "-") == 0;
}

bool output_can_write(const char *path, OutputKind kind, const char *command, const char *input,
                      Error *error) {
    struct stat status;
    Error cause;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, 0, "this is not a plain file%s",
                         kind == OUTPUT_EXPORT ? "; without -o, export prints the code" : "");
    if (kind != OUTPUT_RECORD && output_is_same(path, input))
        return error_set(error, 0, "this is the input, which %s never overwrites", command);
    return (kind == OUTPUT_RECORD || spares_records(path, kind == OUTPUT_PROGRAM, error)) &&
           (is_writable(path, &cause) ||
            error_set(error, 0, "cannot write there: %s", cause.message));
}

bool output_is_same(const char *a, const char *b) {
    char *first = resolve(a);
    char *second = resolve(b);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

/* A link, a pipe or a device is written through, as replacing it is not what was meant. */
static bool write_through(const char *path, const char *contents, Error *error) {
    FILE *file = fopen(path, "we");
    bool written = file && fputs(contents, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           error_set(error, 0, "cannot write %s: %s", path, strerror(errno));
}

static bool is_special(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

Status output_check_report(const char *path, const char *flag) {
    Error error;
    if (file_is_folder(path) ? !error_set(&error, 0, "%s", strerror(EISDIR))
                             : !spares_records(path, false, &error) ||
                                   (!is_special(path) && !is_writable(path, &error)))
        return complain(STATUS_BAD_INPUT, "cannot write %s: %s; %s names another file", path,
                        error.message, flag);
    return STATUS_CLEAN;
}

Status output_write_report(const char *path, const char *contents) {
    Error error;
    return (is_special(path) ? write_through : file_write)(path, contents, &error)
               ? STATUS_CLEAN
               : complain(STATUS_OWN_FAILURE, "%s", error.message);
}
