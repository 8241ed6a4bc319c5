#include "triage/export_cuts.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "program/overrun.h"
#include "program/validate.h"

#include <string.h>

/* No cut is begun after the first. A file that has not failed after the second has passed. */
#define SECONDS_TO_CUT 40.0
#define SECONDS_TO_FAIL 30.0
/* While cutting a hang, a run that takes this long has hung. The result gets the whole time-out. */
#define SECONDS_TO_HANG 2.0
/* A file's loop misses its bug once in 1,000 times, so a third of it does once in 10. A cut that
 * makes a race much rarer seldom fails three such loops. */
enum { TRIES = 3 };
enum { LONGER_LOOP = 1000 };

/* Whether the first step that writes or reads is the one with the invalid call. */
static bool is_refused_at_once(const Program *program) {
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->breach || step->churn || action_is_access(step->action))
            return step->breach || step->churn;
    return false;
}

/* Whether its arguments are valid does not depend on what its objects hold. But a command on a view
 * may take another path in the driver once the parent has data, and so may one with any churn. One
 * that writes outside its object keeps the path on which it is known. */
static bool is_one_plain_cl_call(const Program *program, const char *ways) {
    bool makes_view = strstr(ways, "-for-view-");
    return program->step_count == 1 && !program_bridges(program) &&
           actions[program->steps->action].api == API_CL &&
           !overrun_escapes(program, program->steps) &&
           (program->steps->churn ? makes_view : !program->view_count);
}

bool export_is_of_invalid_call(const char *ways) {
    return strstr(ways, "-for-") && !strstr(ways, "mismatch:");
}

static bool is_only_wrong_data(const char *ways) {
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if ((kind == FINDING_MISMATCH) != (strstr(ways, finding_kind_names[kind]) != NULL))
            return false;
    return true;
}

unsigned export_cuts_without_trial(const Program *program, const char *ways, bool needs_salt) {
    /* The file ends at the invalid call, so nothing after that has a part in the bug. */
    if (export_is_of_invalid_call(ways))
        return SAFE_CUTS | CUT_QUERIES | CUT_CHECKS | CUT_RANDOM_DATA | CUT_VALID_AFTER |
               CUT_RELEASES | CUT_LAST_WAIT |
               (is_one_plain_cl_call(program, ways)
                    ? CUT_UNREAD_DATA | CUT_FIRST_WAIT | CUT_UNUSED_OBJECTS
                    : 0) |
               (program->check == CHECK_STEP && is_refused_at_once(program) ? CUT_WITNESSES : 0);
    /* A query that answers wrongly is an error, and a pattern does not say in which call. */
    bool may_be_query =
        !*ways || strstr(ways, "Info") || strstr(ways, "Parameter") || strstr(ways, "error:");
    return SAFE_CUTS | (may_be_query ? 0 : CUT_QUERIES) |
           (is_only_wrong_data(ways) ? CUT_CLEAN_UP : 0) | (needs_salt ? 0 : CUT_SALT);
}

typedef struct {
    const CutRequest *request;
    Trial trial;
    double deadline;
    Error *error;
    bool cannot_build;
    unsigned untried_cuts; /* that the file would have with no experiment */
    ExportOptions best;    /* the shortest that has failed */
    Symptom symptom;       /* how */
    bool has_place;        /* each of its tries had its first wrong byte at one place */
    bool has_words;        /* and each said the same */
} Cutting;

static bool is_certain(const Cutting *cutting) {
    return cutting->request->rate.failures == cutting->request->rate.runs &&
           !cutting->request->bug->race;
}

static bool is_same_place(const Symptom *a, const Symptom *b) {
    return a->focus.check == b->focus.check && a->focus.offset == b->focus.offset;
}

typedef struct {
    Symptom symptom; /* of the first */
    bool has_place, has_words;
} Tries;

/* Whether each try fails, and with the same kind of failure as the program. */
static bool fails(Cutting *cutting, const ExportOptions *options, int count, bool is_last,
                  Tries *tries) {
    const Finding *bug = cutting->request->bug;
    bool hangs = (*bug->signature ? bug->kind : cutting->symptom.kind) == FINDING_HANG;
    bool is_whole = is_certain(cutting) || cutting->request->program->measures_leaks;
    Exported exported;
    bool is_built = export_program(cutting->request->program, options, &exported, cutting->error) &&
                    export_trial_build(&cutting->trial, &exported, cutting->error);
    double timeout = hangs && !is_last ? MIN(exported.timeout, SECONDS_TO_HANG) : exported.timeout;
    exported_free(&exported);
    cutting->cannot_build = !is_built;
    *tries = (Tries){.has_place = true, .has_words = true};
    for (int i = 0; i < count && is_built && tries->symptom.kind != FINDING_HANG; i++) {
        Symptom seen;
        if (!export_trial_fails(&cutting->trial,
                                is_whole ? options->runs : MAX(options->runs / TRIES, 2), timeout,
                                clock_now() + SECONDS_TO_FAIL + timeout, &seen) ||
            (*bug->signature && seen.kind != bug->kind))
            return false;
        tries->symptom = i ? tries->symptom : seen;
        tries->has_place &= is_same_place(&seen, &tries->symptom);
        tries->has_words &= strcmp(seen.words, tries->symptom.words) == 0;
    }
    return is_built;
}

static void adopt(Cutting *cutting, const ExportOptions *options, const Tries *tries) {
    cutting->best = *options;
    cutting->symptom = tries->symptom;
    cutting->has_place = tries->has_place;
    cutting->has_words = tries->has_words;
}

typedef enum { SAME_OBJECT, SAME_CHECK, SAME_KIND, SAME_WORDS } Likeness;

/* What varied from one try to the next is no part of the reason. */
static bool is_same_reason(const Cutting *cutting, const Symptom *seen, Likeness likeness) {
    const Symptom *known = &cutting->symptom;
    if (seen->kind != known->kind)
        return false;
    if (likeness == SAME_WORDS)
        return !cutting->has_words || strcmp(seen->words, known->words) == 0;
    if (likeness == SAME_KIND || !cutting->has_place)
        return true;
    return likeness == SAME_CHECK ? seen->focus.check == known->focus.check
                                  : strcmp(seen->object, known->object) == 0;
}

static bool try_options(Cutting *cutting, const ExportOptions *options, Likeness likeness) {
    Tries tries;
    bool is_settled = likeness == SAME_WORDS && is_certain(cutting);
    if (clock_now() > cutting->deadline || interrupt_came() ||
        !fails(cutting, options, is_settled ? 1 : TRIES, false, &tries) ||
        !is_same_reason(cutting, &tries.symptom, likeness))
        return false;
    tries.has_words &= !is_settled || cutting->has_words;
    adopt(cutting, options, &tries);
    return true;
}

static bool try_cuts(Cutting *cutting, unsigned cuts, Likeness likeness) {
    ExportOptions options = cutting->best;
    options.cuts |= cuts;
    return options.cuts == cutting->best.cuts || try_options(cutting, &options, likeness);
}

/* Most bugs allow all of them, and the rest are tried one by one. */
static void try_each(Cutting *cutting, unsigned cuts) {
    if (try_cuts(cutting, cuts, SAME_WORDS))
        return;
    try_cuts(cutting, cuts & cutting->untried_cuts, SAME_WORDS);
    /* A leak takes thousands of runs to show. */
    if (cutting->symptom.kind == FINDING_LEAK)
        return;
    for (unsigned cut = 1; cut <= LAST_CUT; cut <<= 1)
        try_cuts(cutting, cuts & cut, SAME_WORDS);
}

static void cut_mismatch(Cutting *cutting) {
    if (cutting->request->program->check != CHECK_END)
        try_cuts(cutting, CUT_WITNESSES, SAME_OBJECT);
    try_cuts(cutting, CUT_RANDOM_DATA, SAME_CHECK);
    ExportOptions options = cutting->best;
    Symptom probed = cutting->symptom;
    options.form = cutting->best.form = FORM_SHORT;
    ExportOptions unfocused = options;
    /* Each round of a block is another chance for a race, on a machine whose timing differs. */
    const Program *program = cutting->request->program;
    bool needs_all = !is_certain(cutting) && validate_cost(program).steps > program->step_count;
    options.cuts |= probed.focus.check && !needs_all ? CUT_CHECKS : 0;
    options.focus = probed.focus;
    if (!cutting->has_place || !try_options(cutting, &options, SAME_KIND)) {
        /* Where the wrong bytes move, one whole comparison may still do. */
        options.focus.offset = SIZE_MAX;
        if (!try_options(cutting, &options, SAME_KIND))
            try_options(cutting, &unfocused, SAME_KIND);
    }
    if (!(cutting->best.cuts & CUT_CHECKS))
        try_cuts(cutting, CUT_FINAL_CHECKS, SAME_KIND);
    /* With no literal to read, bytes that count up only take more lines than random ones. */
    if (!(cutting->best.cuts & CUT_CHECKS) || cutting->best.focus.offset == SIZE_MAX) {
        options = cutting->best;
        options.cuts = (options.cuts & ~CUT_RANDOM_DATA) | CUT_SALT;
        try_options(cutting, &options, SAME_KIND);
    }
    try_each(cutting, CUT_QUERIES | CUT_UNREAD_DATA | CUT_FIRST_WAIT | CUT_LAST_WAIT |
                          CUT_GL_SETTINGS | CUT_UNUSED_OBJECTS | CUT_RELEASES | CUT_CLEAN_UP |
                          CUT_OTHER_LAYERS);
    if (!strstr(cutting->symptom.words, ", got "))
        cutting->symptom = probed;
}

static bool start_with(Cutting *cutting, ExportOptions options, Form form, unsigned cuts) {
    Tries tries;
    options.form = form;
    options.cuts = cuts;
    if (cutting->cannot_build || interrupt_came() ||
        !fails(cutting, &options, cutting->request->program->measures_leaks ? 1 : TRIES, false,
               &tries))
        return false;
    adopt(cutting, &options, &tries);
    return true;
}

static void cut(Cutting *cutting) {
    Cutting start = *cutting;
    Tries tries;
    if (cutting->symptom.kind == FINDING_MISMATCH) {
        cut_mismatch(cutting);
    } else {
        cutting->best.form = FORM_SHORT;
        /* A leak's rate is in its words, and a cut may change that. */
        cutting->has_words &= cutting->symptom.kind != FINDING_LEAK;
        try_each(cutting, ((LAST_CUT << 1) - 1) & ~SAFE_CUTS);
    }
    int count = cutting->request->program->measures_leaks ? 1 : TRIES;
    if (fails(cutting, &cutting->best, count, true, &tries))
        return;
    /* A race has passed a cut by luck. It may still allow those that need no experiment. */
    *cutting = start;
    cutting->best.form = FORM_SHORT;
    ExportOptions options = cutting->best;
    options.cuts |= cutting->untried_cuts;
    if (!interrupt_came() && fails(cutting, &options, count, true, &tries))
        adopt(cutting, &options, &tries);
}

bool export_cuts_by_trial(const CutRequest *request, ExportOptions *options, Symptom *symptom,
                          Error *error) {
    Cutting cutting = {request, .deadline = clock_now() + SECONDS_TO_CUT, .error = error,
                       .untried_cuts = options->cuts};
    memcpy(cutting.trial.devices, request->devices, sizeof request->devices);
    if (!export_trial_open(&cutting.trial, error))
        return false;
    /* A race can be rarer in the file than in the executor, whose rate has sized the loop. */
    ExportOptions longer = *options;
    longer.runs = MAX(options->runs, LONGER_LOOP);
    bool is_short =
        start_with(&cutting, *options, FORM_PROBE, SAFE_CUTS) ||
        (longer.runs > options->runs && start_with(&cutting, longer, FORM_PROBE, SAFE_CUTS)) ||
        start_with(&cutting, longer, FORM_PROBE, 0);
    bool has_failed = is_short || start_with(&cutting, longer, FORM_FULL, 0);
    if (is_short)
        cut(&cutting);
    export_trial_close(&cutting.trial);
    if (!has_failed)
        return !cutting.cannot_build &&
               error_set(error, 0, "built and run here, it did not fail as the program does");
    *options = cutting.best;
    *symptom = cutting.symptom;
    return true;
}
