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
    return STATUS_CLEAN;
}

static void print_hunt(const Hunt *hunt) {
    bool one_bridge = __builtin_popcount(hunt->bridges) == 1;
    if (hunt->status == HUNT_UNOBSERVABLE)
        return;
    if (hunt->fault)
        print_names(hunt->fault);
    else
        printf(NAME_COLUMNS, "(no fault)",
               one_bridge ? bridges[__builtin_ctz(hunt->bridges)].name : "all", "control");
    printf("%-7s %7.2f %7llu %7llu%s%s\n", hunt_status_name(hunt), hunt->seconds,
           (unsigned long long)hunt->runs, (unsigned long long)hunt->fired,
           *hunt->signature ? "  " : "", hunt->signature);
    fflush(stdout);
}

static void print_nothing(const Hunt *hunt __attribute__((unused))) {
}

static void print_unobservable(const Selftest *selftest) {
    const char *heading =
        "\nUnobservable on this driver, even in a directed program with a stall:\n";
    for (size_t i = 0; i < selftest->hunt_count; i++) {
        const Hunt *hunt = &selftest->hunts[i];
        if (hunt->status != HUNT_UNOBSERVABLE)
            continue;
        printf("%s  %s (%s): %s\n", heading, hunt->fault->name, bridges[hunt->fault->bridge].name,
               hunt->fault->title);
        heading = "";
    }
}

/* Those in a row that have one reason share it. */
static void print_skips(const Selftest *selftest) {
    for (size_t i = 0, count = 0; i < selftest->skip_count; i += count) {
        const Skip *skip = &selftest->skips[i];
        for (count = 1; i + count < selftest->skip_count &&
                        skip[count].fault->bridge == skip->fault->bridge &&
                        strcmp(skip[count].reason.message, skip->reason.message) == 0;)
            count++;
        fputs(i ? "  " : "\nSkipped:\n  ", stdout);
        if (count == 1)
            fputs(skip->fault->name, stdout);
        else
            printf("%zu faults of %s", count, bridges[skip->fault->bridge].name);
        printf(": %s\n", skip->reason.message);
    }
}

static void print_bycatch(const Selftest *selftest) {
    const char *heading = "\nFindings that did not count:\n";
    for (const Hunt *hunt = selftest->hunts; hunt < selftest->hunts + selftest->hunt_count;
         hunt++) {
        for (size_t i = 0; i < hunt->bycatch_count; i++) {
            const Bycatch *other = &hunt->bycatch[i];
            printf("%s  with %s: %s, %s%s (%llu)\n", heading,
                   hunt->fault ? hunt->fault->name : "no fault", other->signature,
                   *other->known                 ? "the known bug "
                   : other->fit == FIT_UNRELATED ? "in which no fault fired"
                                                 : "which does not point to the fault",
                   other->known, (unsigned long long)other->hits);
            if (*other->file)
                printf("    saved as %s/%s\n", selftest->options->hunting.out, other->file);
            heading = "";
        }
    }
}

static void print_summary(const Selftest *selftest, const Score *score) {
    unsigned long long seed = selftest->options->hunting.seed;
    print_unobservable(selftest);
    print_skips(selftest);
    print_bycatch(selftest);
    if (score->observable && !selftest->unfinished)
        printf("\nCaught %zu of %zu observable faults (%zu%%), with a median of %.2f s and %.0f "
               "runs. Seed %llu.\n",
               score->caught, score->observable, score->caught * 100 / score->observable,
               score->median_seconds, score->median_runs, seed);
    if (score->false_alarm)
        printf("\nWith no fault planted there was a new finding. To save it, run `fencepost fuzz "
               "--seed %llu` on the same bridges.\n",
               seed);
}

/* A bridge that has faults is named among the skips, and with --control none has. */
static void warn_of_missing_controls(const SelftestOptions *options) {
    const Survey *survey = options->hunting.survey;
    BridgeSet missing = options->bridges & ~survey->description.capabilities.bridges;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(missing, bridge))
            complain(STATUS_CLEAN, "no control for %s: %s", bridges[bridge].name,
                     survey->reasons[bridge].message);
}

static Status run_and_report(Selftest *selftest, bool json) {
    if (selftest->options->controls_only)
        warn_of_missing_controls(selftest->options);
    if (!json && selftest->hunt_count)
        printf(NAME_COLUMNS "%-7s %7s %7s %7s  %s\n", "fault", "bridge", "kind", "status",
               "seconds", "runs", "fired", "finding");
    selftest_run(selftest, json ? print_nothing : print_hunt);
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
                        selftest->unfinished, selftest->hunt_count + selftest->unfinished);
    if (!selftest->hunt_count)
        return complain(STATUS_CANNOT_RUN, "nothing that was asked for can run here: see "
                                           "`fencepost doctor`");
    if (score.false_alarm || score.caught * 100 < score.observable * PASSING_PERCENT)
        return STATUS_FINDING;
    return score.observable || selftest->options->controls_only
               ? STATUS_CLEAN
               : complain(STATUS_CANNOT_RUN, "none of these faults is observable on this driver");
}

/* `surveyed` gets the bridges that the hunts will use. */
static bool read_options(const Options *options, SelftestOptions *how, BridgeSet *surveyed,
                         Problem *problem) {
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
    Technique *technique = &how->hunting.technique;
    BridgeSet named = 0;
    Problem cause;
    if (options->technique &&
        !options_read_word(options->technique, technique_names, TECHNIQUE_COUNT, technique, &cause))
        return refuse(problem, 0, "--technique: %s", cause.message);
    if (!selftest_read_names(how->names, &named, &cause))
        return refuse(problem, 0, "--fault: %s", cause.message);
    if (how->names && how->controls_only)
        return refuse(problem, 0, "--control plants no fault, so it does not go with --fault");
    if (named & ~how->bridges)
        return refuse(problem, 0, "--fault names a fault of %s, which --bridge leaves out",
                      bridges[__builtin_ctz(named & ~how->bridges)].name);
    *surveyed = named && !technique_mixes_bridges(*technique) ? named : how->bridges;
    return true;
}

static Status selftest(const Options *options) {
    SelftestOptions how;
    BridgeSet surveyed = 0;
    KnownList known = {0};
    Problem problem;
    Status status = STATUS_BAD_INPUT;
    if (!read_options(options, &how, &surveyed, &problem))
        return complain(status, "%s", problem.message);
    if (options->given & FLAG(LIST))
        return list_faults(surveyed);
    if (how.hunting.out && !file_make_folder(how.hunting.out, &problem))
        return complain(status, "--out: %s", problem.message);
    if (known_load(options->known, &known)) {
        interrupt_watch();
        Survey *survey = survey_take(&options->wishes, surveyed, 0, &problem);
        survey_tell_failures(survey);
        how.hunting.survey = survey;
        how.hunting.known = &known;
        if (survey) {
            Selftest test = selftest_plan(&how);
            status = run_and_report(&test, options->given & FLAG(JSON));
            selftest_free(&test);
        } else {
            complain(status, "%s", problem.message);
        }
        free(survey);
    }
    known_free(&known);
    return status;
}

const Command selftest_command = {
    .name = "selftest",
    .summary =
        "Plant faults under the drivers, and measure how soon fuzzing catches each.\n"
        "--time (default: 30s, unless --runs is given) and --runs bound the search for one fault.\n"
        "--jobs is how many faults are searched for at once. Nothing is saved unless --out is "
        "given;\n"
        "then it is the programs of the new findings that do not count.",
    .examples = "  fencepost selftest --bridge cl-host --time 10s\n",
    .flags = FLAG(TIME) | FLAG(RUNS) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(JOBS) | FLAG(LANES) |
             FLAG(KNOWN) | FLAG(FAULT) | FLAG(TECHNIQUE) | FLAG(CONTROL) | FLAG(LIST) |
             FLAG(TIMEOUT) | FLAG(OUT) | FLAG(JSON) | DEVICE_FLAGS,
    .run = selftest,
};
