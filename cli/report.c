/* fencepost report */
#include "cli/common/folders.h"
#include "cli/common/options.h"
#include "cli/common/output_guard.h"
#include "triage/report/markup.h"
#include "triage/report/not_tested.h"
#include "triage/report/page/page.h"
#include "triage/report/standing.h"
#include "triage/report/verdict/junit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIGNOFF_FLAGS (FLAG(EXPECT_DEVICES) | FLAG(EXPECT_BRIDGES) | FLAG(MIN_TIME))

static Status save(const Report *report, const char *path, const char *flag,
                   void (*write_report)(const Report *, Text *)) {
    Status status = output_check_report(path, flag);
    if (status)
        return status;
    Text text = {0};
    write_report(report, &text);
    status = output_write_report(path, text.bytes);
    text_free(&text);
    return status;
}

static void print_device(FILE *stream, const TestedDevice *device) {
    Text line = {0};
    text_format(&line, "%s: %s", device->title,
                device->counts ? figure_duration(device->seconds).text
                               : "not counted, as its task was requeued elsewhere");
    if (device->inherited_seconds > 0)
        text_format(&line, ", of which %s on other devices before a requeue",
                    figure_duration(device->inherited_seconds).text);
    folder_print_line(stream, "  ", line.bytes);
    text_free(&line);
}

static Status print_verdict(FILE *stream, const Fleet *fleet, const Signoff *signoff) {
    bool passes = signoff_passes(signoff);
    Text terms = {0};
    for (size_t i = 0; i < fleet->devices.count; i++)
        print_device(stream, &fleet->devices.items[i]);
    signoff_print_terms(signoff, &terms);
    fprintf(stream, "Sign-off: %s. Asked for: %s.\n", passes ? "PASS" : "FAIL", terms.bytes);
    text_free(&terms);
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        for (size_t i = 0; i < signoff->objections[criterion].count; i++)
            folder_print_line(stream, "  ", signoff->objections[criterion].items[i]);
    return passes ? STATUS_CLEAN : STATUS_FINDING;
}

static void print_not_tested(FILE *stream, const json_t *list, const char *page) {
    Text line = {0};
    not_tested_print_brief(list, page, &line);
    fputs(text_string(&line), stream);
    text_free(&line);
}

static void print_standings(FILE *stream, const CampaignDir *folder) {
    size_t earlier = 0;
    size_t accepted = 0;
    Text text = {0};
    for (size_t i = 0; i < folder->findings.count; i++) {
        earlier += i < folder->new_count && folder->findings.items[i].is_earlier;
        accepted += folder->findings.items[i].accepted_as != NULL;
    }
    if (earlier + folder->settled_count)
        text_format(&text,
                    "Findings of earlier campaigns: %zu among the new ones, %zu accepted since, "
                    "%zu fixed.\n",
                    earlier, accepted, folder->settled_count - accepted);
    standing_count_known(folder, &text);
    fputs(text_string(&text), stream);
    text_free(&text);
}

static Status write_both(const Report *report, const char *page, const char *junit) {
    const CampaignDir *folder = report->folder;
    if (output_is_same(page, junit))
        return complain(STATUS_BAD_INPUT, "the page and the JUnit XML cannot both be %s", page);
    folder_warn_of_gaps(folder->path, &folder->gaps);
    for (size_t i = 0; i < folder->findings.count; i++)
        folder_warn_of_gaps(folder->findings.items[i].id, &folder->findings.items[i].gaps);
    Status first = save(report, page, "-o", report_write_page);
    Status second = save(report, junit, "--junit", report_write_junit);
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
    print_standings(stream, folder);
    Status status =
        report->signoff ? print_verdict(stream, report->fleet, report->signoff) : STATUS_CLEAN;
    print_not_tested(stream, report->not_tested, page);
    return status;
}

static Status judge_and_write(const Options *options, CampaignDir *folder, const char *page,
                              const char *junit) {
    bool wants_verdict = options->given & SIGNOFF_FLAGS;
    standing_judge(folder);
    Fleet fleet = fleet_of(folder);
    Signoff signoff = signoff_judge(
        folder, &fleet,
        (SignoffTerms){options->expected_devices, options->min_seconds, options->expected_bridges});
    json_t *not_tested = not_tested_of(folder, &fleet);
    Status status = write_both(
        &(Report){folder, &fleet, not_tested, wants_verdict ? &signoff : NULL}, page, junit);
    json_decref(not_tested);
    signoff_free(&signoff);
    fleet_free(&fleet);
    return status;
}

static Status write_up(const Options *options) {
    char *path = folder_without_slashes(options->inputs[0]);
    const char *named = output_is_standard(options->output) ? "/dev/stdout" : options->output;
    char *page = string_format("%s/report.html", path);
    char *junit = string_format("%s/junit.xml", path);
    CampaignDir folder;
    Status status = folder_open(path, &folder);
    if (!status)
        status = judge_and_write(options, &folder, named ? named : page,
                                 options->junit ? options->junit : junit);
    campaign_dir_free(&folder);
    free(junit);
    free(page);
    free(path);
    return status;
}

const Command report_command = {
    .name = "report",
    .summary = "Write a campaign's folder up as one HTML page, and as JUnit XML. Needs no driver.\n"
               "They go to report.html and junit.xml in that folder, unless flags say otherwise.\n"
               "With --expect-devices, --expect-bridges or --min-time it also gives a verdict,\n"
               "and status 1 unless that passes.",
    .examples = "  fencepost report night\n"
                "  fencepost report night --expect-devices 8 --min-time 8h\n",
    .flags = FLAG(OUTPUT) | FLAG(JUNIT) | SIGNOFF_FLAGS,
    .min_inputs = 1,
    .max_inputs = 1,
    .takes_folder = true,
    .run = write_up,
};
