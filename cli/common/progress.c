#include "cli/common/progress.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/status.h"
#include "campaign/learning.h"
#include "cli/common/folders.h"
#include "finding/untested.h"
#include "runner/supervisor/kernel_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A log gets a line every 10 s at first and every 5 minutes later on, so a night's stays short. */
#define LIVE_SECONDS 0.25
#define FIRST_LOG_SECONDS 10.0
#define LAST_LOG_SECONDS 300.0

static void erase(const Progress *progress) {
    if (progress->live)
        fputs("\r\033[K", stdout);
}

Progress progress_start(const Campaign *campaign) {
    const Discovery *discovery = campaign->discovery;
    const Capabilities *capabilities = &discovery->description.capabilities;
    const char *terminal = getenv("TERM");
    Text text = {0};
    unsigned workloads = campaign->options->soak.workloads;
    text_add(&text, !workloads              ? "Fuzzing "
                    : capabilities->bridges ? "Soaking "
                                            : "Soaking without a bridge");
    bridge_set_print(capabilities->bridges, &text);
    text_add(&text, workloads ? " (" : "");
    workloads_print(workloads, &text);
    text_add(&text, workloads ? ")" : "");
    text_format(&text, " with seed %llu, into %s\n", (unsigned long long)campaign->options->seed,
                campaign->options->out);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        if (capabilities->apis[api].usable) {
            text_add(&text, "  ");
            finding_print_driver(apis[api].name, &discovery->description.drivers[api].device,
                                 &text);
            text_add(&text, "\n");
        }
    }
    if (capabilities->bridges & ONLY(OPAQUE_FD)) {
        text_add(&text, "  ");
        finding_print_driver(EXPORTER_NAME, &discovery->description.exporter.device, &text);
        text_add(&text, "\n");
    }
    if (capabilities->bridges) {
        text_add(&text, "  GL platforms: ");
        discovery_print_gl_configs(discovery, ALL_BRIDGES, &text);
        text_add(&text, "\n");
    }
    BridgeSet unusable = campaign->options->bridges & ~capabilities->bridges;
    if (unusable && capabilities->bridges) {
        text_add(&text, "  skipping ");
        bridge_set_print(unusable, &text);
        text_add(&text, ": `fencepost doctor` says why\n");
    }
    if (kernel_log_trouble())
        text_format(&text,
                    "  GPU faults will go unseen, since the kernel log cannot be read (%s)\n",
                    kernel_log_trouble());
    if (campaign->workspace.recovered)
        text_format(&text,
                    "A campaign here was cut short. The programs that it had in flight are in "
                    "%s/in-flight%s.\n",
                    campaign->options->out, workloads ? "" : ", and new ones among them run first");
    fputs(text.bytes, stdout);
    fflush(stdout);
    text_free(&text);
    bool live = isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (Progress){campaign, live, live ? 0 : FIRST_LOG_SECONDS};
}

static void print_found(void *context, const Entry *entry) {
    const Progress *progress = context;
    Text text = {0};
    erase(progress);
    const KnownBug *known = entry_known(entry);
    if (known) {
        printf("Known bug %s%s%s\n", known->name, known->title ? ": " : "",
               known->title ? known->title : "");
    } else {
        finding_print(&entry->finding, &text);
        text_add(&text, "    Title: ");
        if (entry->bug && entry->bug->title)
            text_add_plain(&text, entry->bug->title);
        else
            finding_print_title(&entry->finding, NULL, &text);
        text_add(&text, "\n");
        if (entry->bug && entry->bug->variants.items->triggers.count) {
            text_add(&text, "    Trigger: ");
            variant_print_triggers(entry->bug->variants.items, &text);
            text_add(&text, "\n");
        }
        printf("New finding %s    %s %s/findings/%s\n", text.bytes,
               entry->is_first ? "Saved in" : "An earlier campaign's program for it is in",
               progress->campaign->options->out, entry->id);
    }
    fflush(stdout);
    text_free(&text);
}

static void print_warning(void *context, const char *message) {
    erase(context);
    complain(STATUS_OWN_FAILURE, "%s", message);
}

static void print_minimized(void *context, const Entry *entry, size_t steps_before, size_t steps,
                            Rate rate) {
    Text text = {0};
    erase(context);
    rate_print(rate, &text);
    if (rate.failures)
        printf("Minimized %s from %zu steps to %zu. It fails in %s\n", entry->id, steps_before,
               steps, text.bytes);
    else
        printf("%s was not minimized: its program passed %llu runs. `fencepost replay` "
               "tries harder.\n",
               entry->id, (unsigned long long)rate.runs);
    fflush(stdout);
    text_free(&text);
}

static void tick(void *context) {
    progress_update(context);
}

CampaignListener progress_listener(Progress *progress) {
    return (CampaignListener){print_found, print_warning, progress, .minimized = print_minimized,
                              .tick = tick};
}

void progress_update(Progress *progress) {
    if (clock_now() - progress->campaign->start < progress->next)
        return;
    const FindingsDb *findings_db = &progress->campaign->findings_db;
    Totals totals = campaign_totals(progress->campaign);
    unsigned seconds = (unsigned)totals.seconds;
    size_t new_count = findings_db_count_new(findings_db);
    const char *background_job = progress->campaign->learning.doing;
    char line[200];
    snprintf(line, sizeof line,
             "%u:%02u:%02u  %s%s%zu new, %zu known  %llu program%s (%.0f/s)  %llu features  %llu "
             "hand-offs",
             seconds / 3600, seconds / 60 % 60, seconds % 60, background_job ? background_job : "",
             background_job ? "  " : "", new_count, findings_db_count_known(findings_db),
             (unsigned long long)totals.programs, plural(totals.programs),
             (double)totals.programs / MAX(totals.seconds, LIVE_SECONDS),
             (unsigned long long)totals.features, (unsigned long long)totals.handoffs);
    if (progress->live) {
        /* A line that wrapped could not be erased. */
        struct winsize window = {0};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        erase(progress);
        printf("%.*s", window.ws_col ? window.ws_col - 1 : 79, line);
    } else {
        puts(line);
    }
    fflush(stdout);
    progress->next =
        totals.seconds + (progress->live
                              ? LIVE_SECONDS
                              : MIN(MAX(totals.seconds / 4, FIRST_LOG_SECONDS), LAST_LOG_SECONDS));
}

static void print_troubles(const Campaign *campaign) {
    Text lines = {0};
    checks_print(campaign, &lines);
    corpus_audit_print(&campaign->corpus_audit, &lines);
    fputs(text_string(&lines), stdout);
    text_clear(&lines);
    if (campaign->shortages)
        printf("Memory ran out %zu time%s with no one program to blame.\n", campaign->shortages,
               plural(campaign->shortages));
    kernel_log_print(campaign->start, &lines);
    if (lines.size)
        printf("The kernel logged trouble with a GPU:\n%s", lines.bytes);
    if (campaign->ending == ENDING_GPU_FAULT)
        printf("It stopped after %u GPU fault%s.\n", campaign->gpu_faults.count,
               plural(campaign->gpu_faults.count));
    text_free(&lines);
    if (workspace_has_leftovers(&campaign->workspace))
        printf("The programs that were in flight are in %s. The next %s here runs them first.\n",
               campaign->workspace.path,
               campaign->options->soak.workloads ? "`fencepost fuzz`" : "campaign");
}

static void print_untested(const Campaign *campaign) {
    Text text = {0};
    json_t *list = campaign_list_untested(campaign);
    char *summary = string_format("%s/summary.json", campaign->options->out);
    untested_print_brief(list, summary, &text);
    fputs(text_string(&text), stdout);
    text_free(&text);
    free(summary);
    json_decref(list);
}

static void print_entry(const FindingsDb *findings_db, const SavedFinding *saved) {
    const Entry *entry = findings_db_find(findings_db, saved->id);
    char *folder = findings_db_folder(findings_db, entry->id);
    char *line = string_format(
        "%-14s %s", saved->json ? severity_words[finding_severity(saved->finding)] : "damaged",
        saved->title);
    folder_print_line(stdout, "  ", line);
    printf("    %-7s %6llu hit%s  %s\n",
           saved->known        ? "known"
           : saved->is_earlier ? "EARLIER"
                               : "NEW",
           (unsigned long long)entry->hits, entry->hits == 1 ? " " : "s", folder);
    free(line);
    free(folder);
}

static void print_findings(const FindingsDb *findings_db) {
    LIST(SavedFinding) list = {0};
    for (size_t i = 0; i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (!entry_counts(entry))
            continue;
        char *folder = findings_db_folder(findings_db, entry->id);
        SavedFinding saved = saved_load(folder);
        saved.known = entry_known(entry);
        saved.is_earlier = !entry->is_first;
        LIST_ADD(list, saved);
        free(folder);
    }
    saved_sort(list.items, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const SavedFinding *saved = &list.items[i];
        if (!i || saved[-1].known != saved->known || strcmp(saved[-1].driver, saved->driver) != 0)
            folder_print_line(stdout, saved->known ? "Known in " : "In ", saved->driver);
        print_entry(findings_db, saved);
    }
    for (size_t i = 0; i < list.count; i++)
        saved_free(&list.items[i]);
    free(list.items);
}

void progress_finish(Progress *progress, const char *more) {
    const Campaign *campaign = progress->campaign;
    const FindingsDb *findings_db = &campaign->findings_db;
    Totals totals = campaign_totals(campaign);
    size_t new_count = findings_db_count_new(findings_db);
    erase(progress);
    printf("\nRan %llu program%s in %.0f s: %llu step%s, %llu of them checked at once, and %llu "
           "hand-off%s.\n",
           (unsigned long long)totals.programs, plural(totals.programs), totals.seconds,
           (unsigned long long)totals.steps, plural(totals.steps),
           (unsigned long long)totals.steps_checked, (unsigned long long)totals.handoffs,
           plural(totals.handoffs));
    printf("%zu new finding%s, %zu known.\n", new_count, plural(new_count),
           findings_db_count_known(findings_db));
    print_findings(findings_db);
    print_troubles(campaign);
    if (more)
        fputs(more, stdout);
    print_untested(campaign);
    if (new_count)
        puts("`fencepost replay FOLDER` runs one again. Its report.md is the text to send.");
}
