/* fencepost report */
#include "triage/report/report.h"
#include "base/file.h"
#include "cli/options.h"
#include "cli/output.h"
#include "triage/report/markup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A link, a pipe or a device is written through, as replacing it is not what was meant. */
static bool write_through(const char *path, const char *contents, Problem *problem) {
    FILE *file = fopen(path, "we");
    bool written = file && fputs(contents, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           refuse(problem, 0, "cannot write %s: %s", path, strerror(errno));
}

static Status save(const Folder *folder, const char *path, const char *flag,
                   void (*write_report)(const Folder *, Text *)) {
    struct stat status;
    bool special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    Problem problem;
    if (file_is_folder(path) ? !refuse(&problem, 0, "%s", strerror(EISDIR))
                             : !output_spares_records(path, false, &problem) ||
                                   (!special && !output_is_writable(path, &problem)))
        return complain(STATUS_BAD_INPUT, "cannot write %s: %s; %s names another file", path,
                        problem.message, flag);
    Text text = {0};
    write_report(folder, &text);
    bool written = special ? write_through(path, text.bytes, &problem)
                           : file_write(path, text.bytes, &problem);
    text_free(&text);
    return written ? STATUS_CLEAN : complain(STATUS_OWN_FAILURE, "%s", problem.message);
}

static void warn_of_gaps(const char *place, const Gaps *gaps) {
    for (size_t i = 0; i < gaps->count; i++) {
        Text line = {0};
        text_add_plain(&line, place);
        text_add(&line, ": ");
        text_add_plain(&line, gaps->items[i]);
        complain(STATUS_CLEAN, "%s", line.bytes);
        text_free(&line);
    }
}

static Status write_both(const Folder *folder, const char *page, const char *junit) {
    if (output_is_same(page, junit))
        return complain(STATUS_BAD_INPUT, "the page and the JUnit XML cannot both be %s", page);
    warn_of_gaps(folder->path, &folder->gaps);
    for (size_t i = 0; i < folder->findings.count; i++)
        warn_of_gaps(folder->findings.items[i].id, &folder->findings.items[i].gaps);
    Status first = save(folder, page, "-o", report_write_page);
    Status second = save(folder, junit, "--junit", report_write_junit);
    if (first || second)
        return MAX(first, second);
    /* Either file may be standard output. */
    bool piped = strcmp(page, "/dev/stdout") == 0 || strcmp(junit, "/dev/stdout") == 0;
    FILE *stream = piped ? stderr : stdout;
    fprintf(stream, "%zu new finding%s, %zu known", folder->new_count, plural(folder->new_count),
            folder->known_count);
    if (folder->damaged_count)
        fprintf(stream, ", %zu damaged", folder->damaged_count);
    fprintf(stream, ". Wrote %s and %s.\n", page, junit);
    return STATUS_CLEAN;
}

static Status report(const Options *options) {
    char *path = memory_copy_string(options->inputs[0]);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
        path[--end] = '\0';
    char *page = string_format("%s/report.html", path);
    char *junit = string_format("%s/junit.xml", path);
    Folder folder;
    Problem problem;
    Status status = folder_load(path, &folder, &problem)
                        ? write_both(&folder, options->output ? options->output : page,
                                     options->junit ? options->junit : junit)
                        : complain(STATUS_BAD_INPUT, "%s %s", path, problem.message);
    folder_free(&folder);
    free(junit);
    free(page);
    free(path);
    return status;
}

const Command report_command = {
    "report",
    "Write a campaign's folder up as one HTML page, and as JUnit XML. Needs no driver.\n"
    "They go to report.html and junit.xml in that folder, unless flags say otherwise.",
    FLAG(OUTPUT) | FLAG(JUNIT),
    1,
    1,
    report,
    .takes_folder = true};
