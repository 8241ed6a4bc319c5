/* fencepost report */
#include "triage/report/report.h"
#include "cli/options.h"
#include "cli/output.h"
#include "triage/report/markup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Status save(const Folder *folder, const char *path, const char *flag,
                   void (*write_report)(const Folder *, Text *)) {
    Status status = output_check_report(path, flag);
    if (status)
        return status;
    Text text = {0};
    write_report(folder, &text);
    status = output_write_report(path, text.bytes);
    text_free(&text);
    return status;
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
