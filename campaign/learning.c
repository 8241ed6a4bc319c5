/* Learns a campaign's findings, one at a time and while its workers go on: each is minimized, gets
 * its trigger, and becomes a new bug or a variant of one that there is. */
#include "campaign/learning.h"

#include "base/clock.h"
#include "base/file.h"
#include "finding/input.h"
#include "generator/filter/cure.h"
#include "program/breach.h"
#include "triage/store/finding_store.h"
#include "triage/trigger/widen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* After this long, and as long again for each earlier turn, a finding gives way to more urgent
 * ones. */
#define FAIR_SECONDS 12.0
#define GLANCE_SECONDS 2.0
/* With less, a bug that does not show at once is too rare to be minimized in time. */
#define PATIENT_SECONDS 30.0

enum { LEAD_RUNS = 4 };

/* One finding in hand. The database's entries move when it grows, so this has a copy. */
typedef struct {
    Experiments *experiments;
    char id[sizeof((Entry *)0)->id];
    Finding finding;
    Input input;
    Program original;
    double start;
    bool is_hurried;
} Subject;

static Entry *entry_of(const Subject *subject) {
    return findings_db_find(&subject->experiments->campaign->findings_db, subject->id);
}

size_t learning_count_waiting(const Campaign *campaign) {
    size_t count = campaign->learning.leftovers.count;
    for (size_t i = 0; i < campaign->findings_db.count; i++)
        count += campaign->findings_db.entries[i].is_pending;
    return count;
}

static bool is_interrupted(void *context) {
    return experiments_must_end(((Subject *)context)->experiments);
}

/* What learning one hit would save, for the time that that takes. A sure failure takes seconds.
 * Each death costs a worker and all that it has compiled. A race whose suspect is kept out gets no
 * more hits, and leaves that wait untested. */
static double weight_of(const Entry *entry) {
    enum { SURE = 100, KEPT_OUT = 16, CRASH = 8, HANG = 4 };
    const Finding *finding = &entry->finding;
    if (finding->kind == FINDING_LEAK)
        return 1;
    if (finding->kind == FINDING_HANG)
        return HANG;
    if (finding->serial)
        return SURE;
    if (finding->kind == FINDING_CRASH)
        return CRASH;
    return campaign_avoids_suspect(entry) ? KEPT_OUT : 1;
}

/* Each turn is longer, and a failure that has once not recurred mostly will not again. */
static double urgency_of(const FindingsDb *findings_db, const Entry *entry, unsigned turns) {
    enum { EACH_TURN = 4 };
    return weight_of(entry) * (double)MAX(entry->hits, 1) /
           pow(EACH_TURN, turns + findings_db_is_retry(findings_db, entry));
}

/* The waiting entry that is more urgent than `least`, and the most so; or NULL. */
static Entry *most_urgent(const FindingsDb *findings_db, const Entry *but, double least) {
    Entry *first = NULL;
    for (Entry *entry = findings_db->entries; entry < findings_db->entries + findings_db->count;
         entry++) {
        double urgency =
            entry->is_pending && entry != but ? urgency_of(findings_db, entry, entry->turns) : 0;
        first = urgency > least ? entry : first;
        least = MAX(least, urgency);
    }
    return first;
}

static bool is_hurried(void *context) {
    Subject *subject = context;
    const Campaign *campaign = subject->experiments->campaign;
    const Entry *entry = entry_of(subject);
    if (clock_now() - subject->start > FAIR_SECONDS * (entry->turns + 1) &&
        !campaign->options->minimize_is_chosen && !subject->is_hurried)
        subject->is_hurried =
            most_urgent(&campaign->findings_db, entry,
                        urgency_of(&campaign->findings_db, entry, entry->turns + 1));
    return subject->is_hurried;
}

/* Where a failure keeps coming, or many others wait, another program is a better bet than a long
 * search in this one. */
static bool gives_up_search(void *context) {
    const Subject *subject = context;
    const Campaign *campaign = subject->experiments->campaign;
    const Entry *entry = entry_of(subject);
    size_t waiting = learning_count_waiting(campaign);
    bool has_better =
        entry->hits > 1 || findings_db_is_retry(&campaign->findings_db, entry) || waiting > BACKLOG;
    return clock_now() - subject->start > (has_better ? GLANCE_SECONDS : FAIR_SECONDS) &&
           !campaign->options->minimize_is_chosen && !entry->turns && waiting > 1;
}

static void break_off_unless(bool is_sound, Campaign *campaign, const Error *error) {
    if (!is_sound)
        campaign_break_off(campaign, error);
}

/* The finding turns out to be this bug, so its hits and its program go there. */
static void merge_into(Subject *subject, KnownBug *bug) {
    Campaign *campaign = subject->experiments->campaign;
    Error error;
    Entry *entry = findings_db_merge(&campaign->findings_db, entry_of(subject), bug, &error);
    break_off_unless(entry && findings_db_save_bug(&campaign->findings_db, bug, NULL, &error),
                     campaign, &error);
    if (entry)
        campaign_announce(campaign, entry, subject->experiments->listener);
}

/* Runs programs that the experiments have shown to be worth it, as a worker would have. */
static void follow_leads(Subject *subject, Programs *leads) {
    Experiments *experiments = subject->experiments;
    Campaign *campaign = experiments->campaign;
    JobRunner runner = experiments_runner(experiments);
    Program rest;
    /* The first program may have had two bugs. */
    program_copy(&rest, &subject->original);
    LIST_ADD(*leads, rest);
    for (Program *lead = leads->items; lead < leads->items + leads->count; lead++) {
        ReplayResult result = {0};
        const Triggers *triggers = campaign->learning.triggers;
        if (cure_each(lead, triggers->items, triggers->count,
                      &campaign->discovery->description.capabilities) &&
            runner.run(runner.context, &(Job){lead, .runs = LEAD_RUNS, 1}, &result) &&
            result.failures)
            campaign_take_experiment_failure(experiments, &result.kinds[0].finding);
        replay_result_free(&result);
    }
}

static bool is_only_an_object(const Trigger *trigger) {
    return trigger->count == 1 && action_set_has(&trigger->steps->actions, DECLARATION);
}

static bool is_a_plain_step(const Trigger *trigger) {
    return trigger->count == 1 && !is_only_an_object(trigger) &&
           attribute_set_is_empty(attributes_unusual(trigger->steps->attributes));
}

/* Some objects are filled and read with a call that steps make too. Where that call goes wrong on
 * plain operands, those objects show the same bug with no step. */
static KnownBug *find_by_own_call(const Subject *subject, const Trigger *learnt) {
    const FindingsDb *findings_db = &subject->experiments->campaign->findings_db;
    for (size_t i = 0; i < findings_db->count && subject->finding.serial; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (!entry->bug || !entry->bug->folder || !entry->bug->variants.items->triggers.count ||
            !finding_has_key_of(&entry->finding, &subject->finding))
            continue;
        const Trigger *old = entry->bug->variants.items->triggers.items;
        if ((is_only_an_object(learnt) && is_a_plain_step(old)) ||
            (is_only_an_object(old) && is_a_plain_step(learnt)))
            return entry->bug;
    }
    return NULL;
}

/* A crash that is too rare to be minimized says more by its stack than by its trigger. So does a
 * crash or hang that a wait after every step cures. Neither is the doing of an invalid call, which
 * crashes at once. */
static KnownBug *find_by_stack(const Subject *subject, const Minimized *result) {
    const FindingsDb *findings_db = &subject->experiments->campaign->findings_db;
    const Finding *finding = &subject->finding;
    for (size_t i = 0; i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (entry->bug && entry->bug->folder && finding_shares_frame(&entry->finding, finding) &&
            !known_is_missing_check(entry->bug) &&
            ((!result->finished && finding->kind == FINDING_CRASH) ||
             (!finding->serial && !entry->finding.serial)))
            return entry->bug;
    }
    return NULL;
}

static void take_lesson(Subject *subject, Minimized *result) {
    Campaign *campaign = subject->experiments->campaign;
    const CampaignListener *listener = subject->experiments->listener;
    const Description *description = &campaign->discovery->description;
    Lesson *lesson = &result->lesson;
    Program *program = &subject->input.program;
    Error error;
    KnownBug *bug =
        recognize_variant(campaign->known, description, &lesson->variant, &subject->finding);
    if (!bug)
        bug = find_by_own_call(subject, lesson->variant.triggers.items);
    if (!bug)
        bug = find_by_stack(subject, result);
    bool is_variant = bug && entry_of(subject)->is_first;
    Entry *entry = entry_of(subject);
    bool saved = findings_db_improve(&campaign->findings_db, entry, &subject->finding, program,
                                     result, &error) &&
                 (is_variant || findings_db_name_anew(&campaign->findings_db, entry, &error));
    if (!is_variant) {
        bug = known_new(entry->id, &subject->finding, description);
        bug->folder = memory_copy_string(entry->id);
        LIST_ADD(*campaign->known, bug);
        entry->bug = bug;
        entry->is_pending = false;
    }
    widen_trigger(bug, &lesson->variant, subject->finding.serial);
    LIST_ADD(bug->variants, lesson->variant);
    lesson->variant = (Variant){0};
    if (is_variant) {
        merge_into(subject, bug);
    } else {
        known_retitle(bug, &subject->finding);
        campaign_announce(campaign, entry, listener);
        listener->minimized(listener->context, entry, subject->original.step_count,
                            program->step_count, result->after);
    }
    saved =
        saved &&
        (is_variant || findings_db_save_bug(&campaign->findings_db, bug, lesson->extent, &error)) &&
        learnt_save(campaign, &error);
    break_off_unless(saved, campaign, &error);
    campaign_post_triggers(campaign);
    follow_leads(subject, &lesson->leads);
}

/* A failure that will not recur stays as it is. One that an earlier campaign had is not this one's.
 */
static void leave_unconfirmed(Subject *subject, const Minimized *result) {
    Campaign *campaign = subject->experiments->campaign;
    const CampaignListener *listener = subject->experiments->listener;
    Entry *entry = entry_of(subject);
    Error error;
    bool is_measured = result->after.runs > 0;
    break_off_unless(!is_measured ||
                         findings_db_improve(&campaign->findings_db, entry, &subject->finding,
                                             &subject->input.program, result, &error),
                     campaign, &error);
    entry = findings_db_give_up(&campaign->findings_db, entry);
    if (entry && !entry->is_announced) {
        campaign_announce(campaign, entry, listener);
        if (is_measured)
            listener->minimized(listener->context, entry, subject->original.step_count,
                                subject->input.program.step_count, result->after);
    }
}

/* It keeps what has been gained, and has its next turn after the others. */
static void give_way(Subject *subject, const Minimized *result) {
    Campaign *campaign = subject->experiments->campaign;
    Entry *entry = entry_of(subject);
    Error error;
    entry->turns++;
    break_off_unless(findings_db_improve(&campaign->findings_db, entry, &subject->finding,
                                         &subject->input.program, result, &error),
                     campaign, &error);
}

static void study(Subject *subject, double seconds) {
    Experiments *experiments = subject->experiments;
    Campaign *campaign = experiments->campaign;
    const CampaignOptions *options = campaign->options;
    Triggers *avoided = known_triggers(campaign->known, &campaign->discovery->description);
    MinimizeOptions how = {&campaign->discovery->selection,
                           &campaign->discovery->description,
                           avoided,
                           options->timeout,
                           seconds,
                           is_interrupted,
                           subject,
                           is_hurried,
                           gives_up_search,
                           .brief = !options->minimize_is_chosen || seconds < PATIENT_SECONDS,
                           .session = &experiments->session};
    Minimized result = {0};
    Error error;
    input_load_related(&subject->input);
    Program *related = input_list_related(&subject->input, &how.related_count);
    how.related = related;
    if (!minimize(&subject->input.program, &subject->finding, &how, &result, &error)) {
        char *message = string_format("%s could not be minimized: %s", subject->id, error.message);
        campaign_warn(campaign, experiments->listener, message);
        free(message);
        result.after.runs = 0;
    }
    if (result.lesson.variant.triggers.count)
        take_lesson(subject, &result);
    else if (result.after.failures && is_hurried(subject))
        give_way(subject, &result);
    else if (!experiments_must_end(experiments))
        leave_unconfirmed(subject, &result);
    lesson_free(&result.lesson);
    free(related);
    free(avoided);
}

/* Makes a leftover that looks like this finding the next, if there is one. */
static bool bring_forward_alike(Campaign *campaign, const Finding *finding) {
    Names *leftovers = &campaign->learning.leftovers;
    for (size_t i = 0; i < leftovers->count; i++) {
        char *id = leftovers->items[i];
        char *folder = findings_db_folder(&campaign->findings_db, id);
        Finding stored = {0};
        bool is_alike =
            finding_store_identify(folder, &stored) && finding_has_key_of(&stored, finding);
        free(folder);
        if (is_alike) {
            leftovers->items[i] = leftovers->items[leftovers->count - 1];
            leftovers->items[leftovers->count - 1] = id;
            return true;
        }
    }
    return false;
}

/* Those that earlier campaigns left come last, unless today's finding may be the same bug: it can
 * join an earlier folder, but an earlier folder is never given up. */
static Entry *choose_entry(Campaign *campaign) {
    FindingsDb *findings_db = &campaign->findings_db;
    Names *leftovers = &campaign->learning.leftovers;
    Entry *first = most_urgent(findings_db, NULL, 0);
    if (first && !bring_forward_alike(campaign, &first->finding))
        return first;
    char *id = leftovers->items[--leftovers->count];
    char *folder = findings_db_folder(findings_db, id);
    Entry *entry = !findings_db_find(findings_db, id) && finding_store_awaits_trigger(folder)
                       ? findings_db_recall(findings_db, id)
                       : NULL;
    if (entry)
        entry->is_pending = true;
    free(folder);
    free(id);
    return entry;
}

static bool load(Subject *subject) {
    const Campaign *campaign = subject->experiments->campaign;
    Input *input = &subject->input;
    char *folder = findings_db_folder(&campaign->findings_db, subject->id);
    bool loaded = file_is_folder(folder) && input_load(folder, input) && !input->raw &&
                  capabilities_suffice(&campaign->discovery->description.capabilities,
                                       &input->program, NULL, NULL);
    free(folder);
    if (!loaded)
        return false;
    Plan plan;
    plan_build(&plan, &input->program, input->program.check);
    loaded = !terms_match_any(&campaign->gpu_faults.kept_out, &plan);
    plan_free(&plan);
    input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    program_copy(&subject->original, &input->program);
    return loaded;
}

/* A bug that has been learnt since the finding came may be its cause. While others wait,
 * a likeness to it will do. */
static void learn(Subject *subject, double seconds) {
    Experiments *experiments = subject->experiments;
    Campaign *campaign = experiments->campaign;
    Recognizer recognizer = {campaign->known, &campaign->discovery->description,
                             experiments_runner(experiments)};
    if (!load(subject)) {
        leave_unconfirmed(subject, &(Minimized){0});
        return;
    }
    Entry *heir = learning_count_waiting(campaign) > 1
                      ? resemblance_by_trigger(campaign, entry_of(subject), &subject->input.program)
                      : NULL;
    if (heir)
        findings_db_keep_beside(&campaign->findings_db, entry_of(subject), heir);
    if (!entry_of(subject))
        return;
    session_narrow(&experiments->session, &subject->input.program);
    KnownBug *bug = entry_of(subject)->is_first
                        ? recognize(&recognizer, &subject->input.program, &subject->finding, NULL)
                        : NULL;
    subject->start = clock_now();
    if (bug)
        merge_into(subject, bug);
    else
        study(subject, seconds);
}

bool learning_take_one(Experiments *experiments, double seconds) {
    Campaign *campaign = experiments->campaign;
    Error error;
    char *build = learnt_build_folder(campaign);
    /* Campaigns that share the folder and the drivers take turns, so each bug is learnt once. */
    int lock = -1;
    bool is_its_turn = !file_make_folder(build, &error) || dir_try_lock(build, &lock);
    free(build);
    if (!is_its_turn)
        return false;
    learnt_recall(campaign);
    const Entry *entry = choose_entry(campaign);
    if (entry) {
        Subject subject = {experiments, .finding = entry->finding, .start = clock_now()};
        memcpy(subject.id, entry->id, sizeof subject.id);
        learn(&subject, seconds);
        program_free(&subject.original);
        input_free(&subject.input);
    }
    campaign_post_triggers(campaign);
    dir_unlock(lock);
    return true;
}

/* On hardware, nobody has asked for a known crash, hang or invalid call to be varied. */
static bool may_study(const Campaign *campaign, const KnownBug *bug, const Variant *variant) {
    return campaign->discovery->description.drivers[bug->api].device.software ||
           variant_only_fails(variant, "mismatch:") ||
           (variant_only_fails(variant, "error:") && !program_has_breach(&variant->program) &&
            !apis[bug->api].errors_are_sticky);
}

bool learning_find_guess(const Campaign *campaign, CheckPlace *place) {
    for (place->bug = 0; place->bug < campaign->known->count; place->bug++) {
        const KnownBug *bug = campaign->known->items[place->bug];
        for (place->variant = 0; place->variant < bug->variants.count; place->variant++) {
            const Variant *variant = &bug->variants.items[place->variant];
            if (variant->is_guess && !variant->was_studied && !variant->check.excluded &&
                variant->check.status == CHECK_OCCURS && variant_has_own_program(variant) &&
                may_study(campaign, bug, variant))
                return true;
        }
    }
    return false;
}

/* One cause may give wrong data in one run and a crash in the next. */
static void keep_other_kinds(const Names *ways, FindingKind kind, Names *kept) {
    for (size_t i = 0; i < ways->count; i++)
        if (!string_starts_with(ways->items[i], finding_kind_names[kind]))
            names_add_once(kept, ways->items[i]);
}

/* The entry keeps its program, which has been checked by people or by an earlier release. */
void learning_replace_guess(Experiments *experiments, CheckPlace place, double seconds) {
    Campaign *campaign = experiments->campaign;
    KnownBug *bug = campaign->known->items[place.bug];
    Variant *variant = &bug->variants.items[place.variant];
    Subject subject = {experiments, .start = clock_now()};
    Minimized result = {0};
    Error error;
    variant->was_studied = variant->is_fixed = true;
    Triggers *avoided = known_triggers(campaign->known, &campaign->discovery->description);
    variant->is_fixed = false;
    MinimizeOptions how = {&campaign->discovery->selection,
                           &campaign->discovery->description,
                           avoided,
                           campaign->options->timeout,
                           seconds,
                           is_interrupted,
                           &subject,
                           .brief = true,
                           .session = &experiments->session};
    program_copy(&subject.original, &variant->program);
    session_narrow(&experiments->session, &subject.original);
    minimize(&subject.original, &subject.finding, &how, &result, &error);
    Variant *learnt = &result.lesson.variant;
    if (learnt->triggers.count && variant_has_way(variant, &subject.finding) &&
        trigger_is_in(learnt->triggers.items, &variant->program)) {
        Variant guessed = *variant;
        *variant = *learnt;
        *learnt = guessed;
        learnt->program = variant->program;
        variant->program = guessed.program;
        keep_other_kinds(&learnt->ways, subject.finding.kind, &variant->ways);
        if (!bug->severity)
            bug->severity = memory_copy_string(severity_names[finding_severity(&subject.finding)]);
        break_off_unless(learnt_save(campaign, &error), campaign, &error);
        campaign_post_triggers(campaign);
    }
    lesson_free(&result.lesson);
    program_free(&subject.original);
    free(avoided);
}
