/* fencepost selftest */
#include "stress/selftest/selftest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/common/options.h"
#include "finding/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 30.0
#define NAME_COLUMNS "%-30s %-10s %-8s "

static void print_names(const Fault *fault) {
    printf(NAME_COLUMNS, fault->name, bridges[fault->bridge].name, harm_names[fault->harm]);
}

static void print_case_names(const Case *which) {
    printf(NAME_COLUMNS, which->name, bridges[case_bridge(which)].name,
           case_kind_names[which->kind]);
}

static void list_case(const Case *which) {
    print_case_names(which);
    if (which->kind == CASE_HIDDEN)
        printf("%s is new, though %s is known\n", which->faults[1], which->faults[0]);
    else if (which->kind == CASE_PAIR)
        printf("%s and %s are two findings\n", which->faults[0], which->faults[1]);
    else
        printf("%s is one finding in all of its calls\n", which->faults[0]);
}

static Status list_faults(BridgeSet shared) {
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        if (!bridge_set_has(shared, fault->bridge))
            continue;
        print_names(fault);
        fputs(fault->title, stdout);
        if (fault->one_in)
            printf(", one time in %u", fault->one_in);
        putchar('\n');
    }
    for (const Case *which = cases; which < cases + case_count; which++)
        if (bridge_set_has(shared, case_bridge(which)))
            list_case(which);
    return STATUS_CLEAN;
}

static void print_fault_run(const FaultRun *fault_run) {
    bool one_bridge = __builtin_popcount(fault_run->bridges) == 1;
    if (fault_run->status == FAULT_RUN_UNOBSERVABLE)
        return;
    if (fault_run->fault)
        print_names(fault_run->fault);
    else
        printf(NAME_COLUMNS, "(no fault)",
               one_bridge ? bridges[__builtin_ctz(fault_run->bridges)].name : "all", "control");
    printf("%-7s %7.2f %7llu %7llu%s%s\n", fault_run_status_name(fault_run), fault_run->seconds,
           (unsigned long long)fault_run->runs, (unsigned long long)fault_run->fired,
           *fault_run->signature ? "  " : "", fault_run->signature);
    fflush(stdout);
}

/* A case that fails also says where each fault was filed. */
static void print_case_run(const CaseRun *case_run) {
    const char *separator = "  ";
    print_case_names(case_run->which);
    printf("%-7s %7.2f %7llu", case_run_status_name(case_run), case_run->seconds,
           (unsigned long long)case_run->runs);
    for (Mistake mistake = 0; mistake < MISTAKE_COUNT; mistake++) {
        if (case_run->mistakes >> mistake & 1U) {
            printf("%s%s", separator, mistake_names[mistake]);
            separator = ", ";
        }
    }
    putchar('\n');
    for (const CaseFinding *finding = case_run->findings;
         case_run->mistakes && finding < case_run->findings + case_run->finding_count; finding++)
        for (size_t i = 0; case_fault(case_run->which, i); i++)
            if (finding->faults >> i & 1U)
                printf("  %s is filed as %s %s: %s\n", case_run->which->faults[i],
                       finding->is_known ? "the known bug" : "the new finding", finding->name,
                       *finding->triggers ? finding->triggers : "no trigger");
    if (*case_run->folder)
        printf("  its campaign is in %s\n", case_run->folder);
    fflush(stdout);
}

static void print_unobservable(const Selftest *selftest) {
    const char *heading =
        "\nUnobservable on this driver, even in a directed program with a stall:\n";
    for (size_t i = 0; i < selftest->fault_run_count; i++) {
        const FaultRun *fault_run = &selftest->fault_runs[i];
        if (fault_run->status != FAULT_RUN_UNOBSERVABLE)
            continue;
        printf("%s  %s (%s): %s\n", heading, fault_run->fault->name,
               bridges[fault_run->fault->bridge].name, fault_run->fault->title);
        heading = "";
    }
}

/* Consecutive faults that are skipped for one reason share a line. */
static void print_skips(const Selftest *selftest) {
    for (size_t i = 0, count = 0; i < selftest->skip_count; i += count) {
        const Skip *skip = &selftest->skips[i];
        for (count = 1; i + count < selftest->skip_count &&
                        skip[count].fault->bridge == skip->fault->bridge &&
                        !skip[count].which == !skip->which &&
                        strcmp(skip[count].reason.message, skip->reason.message) == 0;)
            count++;
        fputs(i ? "  " : "\nSkipped:\n  ", stdout);
        if (count == 1)
            fputs(skip->which ? skip->which->name : skip->fault->name, stdout);
        else
            printf("%zu %s of %s", count, skip->which ? "cases" : "faults",
                   bridges[skip->fault->bridge].name);
        printf(": %s\n", skip->reason.message);
    }
}

static void print_other_findings(const Selftest *selftest) {
    const char *heading = "\nFindings that did not count:\n";
    for (const FaultRun *fault_run = selftest->fault_runs;
         fault_run < selftest->fault_runs + selftest->fault_run_count; fault_run++) {
        for (size_t i = 0; i < fault_run->other_findings_count; i++) {
            const OtherFinding *other = &fault_run->other_findings[i];
            printf("%s  with %s: %s, %s%s (%llu)\n", heading,
                   fault_run->fault ? fault_run->fault->name : "no fault", other->signature,
                   *other->known                     ? "the known bug "
                   : other->match == MATCH_UNRELATED ? "in which no fault fired"
                                                     : "which does not point to the fault",
                   other->known, (unsigned long long)other->hits);
            if (*other->file)
                printf("    saved as %s/%s\n", selftest->options->search.out, other->file);
            heading = "";
        }
    }
}

static void print_summary(const Selftest *selftest, const Score *score) {
    unsigned long long seed = selftest->options->search.seed;
    print_unobservable(selftest);
    print_skips(selftest);
    print_other_findings(selftest);
    if (score->observable && !selftest->unfinished)
        printf("\nCaught %zu of %zu observable faults (%zu%%), with a median of %.2f s and %.0f "
               "runs. Seed %llu.\n",
               score->caught, score->observable, score->caught * 100 / score->observable,
               score->median_seconds, score->median_runs, seed);
    if (score->cases_passed + score->cases_failed && !selftest->unfinished)
        printf("\nPassed %zu of %zu cases of telling bugs apart. Seed %llu.\n", score->cases_passed,
               score->cases_passed + score->cases_failed, seed);
    if (score->false_alarm)
        printf("\nWith no fault planted there was a new finding. To save it, run `fencepost fuzz "
               "--seed %llu` on the same bridges.\n",
               seed);
}

/* A bridge that has faults is named among the skips, and with --control none has. */
static void warn_of_missing_controls(const SelftestOptions *options) {
    const Discovery *discovery = options->search.discovery;
    BridgeSet missing = options->bridges & ~discovery->description.capabilities.bridges;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(missing, bridge))
            complain(STATUS_CLEAN, "no control for %s: %s", bridges[bridge].name,
                     discovery->reasons[bridge].message);
}

static void run_all(Selftest *selftest, bool json) {
    if (!json && selftest->fault_run_count)
        printf(NAME_COLUMNS "%-7s %7s %7s %7s  %s\n", "fault", "bridge", "kind", "status",
               "seconds", "runs", "fired", "finding");
    selftest_run_faults(selftest, json ? NULL : print_fault_run);
    if (!json && selftest->case_run_count && !interrupt_came())
        printf("%s" NAME_COLUMNS "%-7s %7s %7s  %s\n", selftest->fault_run_count ? "\n" : "",
               "case", "bridge", "kind", "status", "seconds", "runs", "mistakes");
    selftest_run_cases(selftest, json ? NULL : print_case_run);
}

static Status run_and_report(Selftest *selftest, bool json) {
    size_t planned = selftest->fault_run_count + selftest->case_run_count;
    if (selftest->options->controls_only)
        warn_of_missing_controls(selftest->options);
    run_all(selftest, json);
    Score score = selftest_score(selftest);
    if (score.broken)
        return complain(STATUS_OWN_FAILURE, "stopped: %s", score.broken->message);
    if (json)
        json_print(selftest_json(selftest));
    else
        print_summary(selftest, &score);
    if (selftest->unfinished)
        return complain(score.false_alarm ? STATUS_FINDING : STATUS_CUT_SHORT,
                        "interrupted with %zu of %zu searches unfinished, so there is no score",
                        selftest->unfinished, planned);
    if (!planned)
        return complain(STATUS_CANNOT_RUN, "nothing that was asked for can run here: see "
                                           "`fencepost doctor`");
    if (score.false_alarm || score.cases_failed ||
        score.caught * 100 < score.observable * PASSING_PERCENT)
        return STATUS_FINDING;
    return score.observable || score.cases_passed || selftest->options->controls_only
               ? STATUS_CLEAN
               : complain(STATUS_CANNOT_RUN, "none of these faults is observable on this driver");
}

/* `discovered` gets the bridges that the fault runs will use. */
static bool read_options(const Options *options, SelftestOptions *how, BridgeSet *discovered,
                         Error *error) {
    *how = (SelftestOptions){
        {.seconds = options->given & (FLAG(TIME) | FLAG(RUNS)) ? options->seconds : DEFAULT_SECONDS,
         .runs = options->runs,
         .seed = options_seed(options),
         .timeout = options->timeout,
         .lanes = (uint32_t)options->lanes,
         .out = options->given & FLAG(OUT) ? options->out : NULL},
        options_bridges(options),
        options->faults,
        options->given & FLAG(CONTROL),
        (uint32_t)options->jobs};
    Technique *technique = &how->search.technique;
    BridgeSet named = 0;
    Error cause;
    if (options->technique &&
        !options_read_word(options->technique, technique_names, TECHNIQUE_COUNT, technique, &cause))
        return error_set(error, 0, "--technique: %s", cause.message);
    if (!selftest_read_names(how->names, &named, &cause))
        return error_set(error, 0, "--fault: %s", cause.message);
    if (how->names && how->controls_only)
        return error_set(error, 0, "--control plants no fault, so it does not go with --fault");
    if (named & ~how->bridges)
        return error_set(error, 0, "--fault names a fault of %s, which --bridge leaves out",
                         bridges[__builtin_ctz(named & ~how->bridges)].name);
    *discovered = named && !technique_mixes_bridges(*technique) ? named : how->bridges;
    return true;
}

static Status selftest(const Options *options) {
    SelftestOptions how;
    BridgeSet discovered = 0;
    KnownList known = {0};
    Error error;
    Status status = STATUS_BAD_INPUT;
    if (!read_options(options, &how, &discovered, &error))
        return complain(status, "%s", error.message);
    if (options->given & FLAG(LIST))
        return list_faults(discovered);
    if (how.search.out && !file_make_folder(how.search.out, &error))
        return complain(status, "--out: %s", error.message);
    if (known_load(options->known.items, options->known.count, &known)) {
        interrupt_watch();
        Discovery *discovery = discovery_take(&options->device_options, discovered, 0, &error);
        discovery_tell_failures(discovery);
        how.search.discovery = discovery;
        how.search.known = &known;
        if (discovery) {
            Selftest test = selftest_plan(&how);
            status = run_and_report(&test, options->given & FLAG(JSON));
            selftest_free(&test);
        } else {
            complain(status, "%s", error.message);
        }
        free(discovery);
    }
    known_free(&known);
    return status;
}

static const char *const flag_help[FLAG_COUNT] = {
    [FLAG_TIME] =
        "the most time to fuzz for one fault or case (default: 30s, unless --runs is given)",
    [FLAG_RUNS] = "the most runs for one fault or case",
    [FLAG_JOBS] = "how many faults or cases run at once (default: 1)",
    [FLAG_OUT] =
        "keep new findings that do not count, and failed cases, here (default: keep nothing)",
};

const Command selftest_command = {
    .name = "selftest",
    .summary =
        "Plant faults under the drivers, and measure how soon fuzzing catches each.\n"
        "Then run the cases, in which a campaign must give each fault one finding of its own.",
    .flag_help = flag_help,
    .examples = "  fencepost selftest --bridge cl-host --time 10s\n",
    .flags = FLAG(TIME) | FLAG(RUNS) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(JOBS) | FLAG(LANES) |
             FLAG(KNOWN) | FLAG(FAULT) | FLAG(TECHNIQUE) | FLAG(CONTROL) | FLAG(LIST) |
             FLAG(TIMEOUT) | FLAG(OUT) | FLAG(JSON) | DEVICE_FLAGS,
    .run = selftest,
};
