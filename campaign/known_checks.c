/* Finds out which known bugs and earlier findings this machine's drivers still have, by replaying
 * their programs. A bug is tried on every version of its driver, since an upgrade is what fixes
 * one.
 */
#include "campaign/learning.h"

#include "base/clock.h"
#include "finding/failure_rate.h"
#include "finding/json.h"
#include "finding/untested.h"
#include "generator/filter/unsafe_breaches.h"

#include <string.h>

static bool has_any(const Terms *terms, const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    bool has = terms_match_any(terms, &plan);
    plan_free(&plan);
    return has;
}

static const char *why_excluded(const Campaign *campaign, const KnownBug *bug,
                                const Program *program) {
    const FilterOptions *options = campaign->options->filter_options;
    if (bug->is_harmful)
        return "its entry says that its program is harmful";
    if (unsafe_breaches_in(program, &campaign->discovery->description.capabilities,
                           options ? &options->filter : NULL))
        return "its invalid call could write outside its program's memory";
    if (has_any(&campaign->gpu_faults.kept_out, program))
        return "a program like its own has ended in a GPU fault";
    if (options && has_any(&options->filter.excluded, program))
        return "its program has something that is excluded";
    return NULL;
}

void checks_review(Campaign *campaign) {
    const Description *description = &campaign->discovery->description;
    for (size_t i = 0; i < campaign->known->count; i++) {
        KnownBug *bug = campaign->known->items[i];
        for (Variant *variant = bug->variants.items;
             variant < bug->variants.items + bug->variants.count && known_is_for(bug, description);
             variant++) {
            variant->check.excluded = why_excluded(campaign, bug, &variant->program);
            if (!capabilities_suffice(&description->capabilities, &variant->program, NULL, NULL))
                variant->check.status = CHECK_CANNOT_RUN;
        }
    }
}

/* A list that has this version for any bug of the driver has been tried on it. */
static bool is_new_version(const Campaign *campaign, const KnownBug *bug) {
    const Description *description = &campaign->discovery->description;
    for (size_t i = 0; i < campaign->known->count; i++) {
        const KnownBug *other = campaign->known->items[i];
        if (!other->folder && other->api == bug->api && strcmp(other->driver, bug->driver) == 0 &&
            known_lists_version(other, description))
            return false;
    }
    return true;
}

/* Until it is made, the verdict may be wrong, or a fixed bug's steps may go untested. */
static bool is_urgent(const Campaign *campaign, const KnownBug *bug, const Variant *variant) {
    return bug->folder || variant->is_fixed || is_new_version(campaign, bug);
}

bool checks_find_open(const Campaign *campaign, bool urgent_only, CheckPlace *place) {
    for (; place->bug < campaign->known->count; place->bug++, place->variant = 0) {
        const KnownBug *bug = campaign->known->items[place->bug];
        for (; place->variant < bug->variants.count &&
               known_is_for(bug, &campaign->discovery->description);
             place->variant++) {
            const Variant *variant = &bug->variants.items[place->variant];
            if (recognize_check_is_open(variant) &&
                (!urgent_only || is_urgent(campaign, bug, variant)))
                return true;
        }
    }
    return false;
}

static size_t count_open(const Campaign *campaign, bool urgent_only) {
    size_t count = 0;
    for (CheckPlace place = {0}; checks_find_open(campaign, urgent_only, &place); place.variant++)
        count++;
    return count;
}

static void take_other_failure(void *context, const Finding *finding) {
    const Experiments *experiments = context;
    campaign_take_experiment_failure(experiments, finding);
}

/* Starting a worker takes longer than most of them need, so first they share one. */
void checks_run(Experiments *experiments, bool urgent_only, double seconds) {
    Campaign *campaign = experiments->campaign;
    Recognizer recognizer = {campaign->known, &campaign->discovery->description,
                             experiments_runner(experiments)};
    double deadline = clock_now() + seconds;
    for (CheckPlace place = {0}; checks_find_open(campaign, urgent_only, &place); place.variant++)
        session_expect(&experiments->session,
                       &campaign->known->items[place.bug]->variants.items[place.variant].program);
    for (int is_quick = count_open(campaign, urgent_only) > 1; is_quick >= 0; is_quick--) {
        size_t waiting = count_open(campaign, urgent_only);
        for (CheckPlace place = {0};
             checks_find_open(campaign, urgent_only, &place) && clock_now() < deadline &&
             !session_is_over(&experiments->session);
             place.variant++) {
            double share = (deadline - clock_now()) / (double)MAX(waiting, 1);
            waiting -= waiting > 0;
            recognize_check(&recognizer,
                            &campaign->known->items[place.bug]->variants.items[place.variant],
                            is_quick, is_quick ? deadline : clock_now() + share, take_other_failure,
                            experiments);
        }
    }
    campaign_post_triggers(campaign);
}

/* The check that stands for the bug. */
static const Check *check_of(const KnownBug *bug) {
    const Check *chosen = &bug->variants.items->check;
    for (size_t i = 0; i < bug->variants.count; i++)
        if (bug->variants.items[i].check.status == known_status(bug))
            chosen = &bug->variants.items[i].check;
    return chosen;
}

static size_t count_gone(const KnownBug *bug) {
    size_t count = 0;
    for (size_t i = 0; i < bug->variants.count; i++)
        count += bug->variants.items[i].check.status == CHECK_GONE;
    return count;
}

static bool was_fixed(const KnownBug *bug) {
    bool all = true;
    for (size_t i = 0; i < bug->variants.count; i++)
        all &= bug->variants.items[i].is_fixed;
    return all;
}

static void print_one(const KnownBug *bug, const Description *description, Text *text) {
    CheckStatus status = known_status(bug);
    const Check *check = check_of(bug);
    const char *name = bug->folder ? bug->folder : bug->name;
    if (was_fixed(bug)) {
        if (status == CHECK_OCCURS)
            text_format(text, "  %s was fixed, and has come back\n", name);
    } else if (status == CHECK_GONE) {
        text_format(
            text,
            "  %s no longer occurs: its program passed %llu runs, which rules out a rate above ",
            name, (unsigned long long)check->runs);
        rate_print_value(rate_ruled_out(check->runs), text);
        text_add(text, "\n");
    } else if (status == CHECK_FAILS_OTHERWISE) {
        text_format(text, "  %s has a program that now fails in another way: %s\n", name,
                    check->other_signature);
    } else if (status == CHECK_OCCURS && count_gone(bug)) {
        text_format(text, "  %s is fixed in %zu of its %zu variants\n", name, count_gone(bug),
                    bug->variants.count);
    } else if (status == CHECK_OCCURS && !bug->folder && !known_lists_version(bug, description)) {
        text_format(text, "  %s also occurs in this version of the driver, which its entry lacks\n",
                    name);
    }
}

void checks_print(const Campaign *campaign, Text *text) {
    static const char *const phrases[CHECK_STATUS_COUNT] = {
        "not replayed yet", "out of this campaign's reach", "undecided", "fixed", "changed",
        "still there"};
    const Description *description = &campaign->discovery->description;
    const KnownList *known = campaign->known;
    size_t start = text->size;
    for (CheckStatus status = CHECK_STATUS_COUNT; status-- > 0;) {
        size_t count = 0;
        for (size_t i = 0; i < known->count; i++)
            count += !known->items[i]->folder && known_is_for(known->items[i], description) &&
                     known_status(known->items[i]) == status;
        if (count)
            text_format(text, "%s%zu %s",
                        text->size > start ? ", " : "Known bugs of these drivers: ", count,
                        phrases[status]);
    }
    text_add(text, text->size > start ? ".\n" : "");
    for (size_t i = 0; i < known->count; i++)
        if (known_is_for(known->items[i], description))
            print_one(known->items[i], description, text);
}

json_t *checks_triggers_in_force(const KnownBug *bug, const Description *description) {
    json_t *list = json_array();
    Text text = {0};
    for (const Variant *variant = bug->variants.items;
         variant < bug->variants.items + bug->variants.count; variant++) {
        for (size_t i = 0;
             i < variant->triggers.count && variant_is_in_force(bug, variant, description); i++) {
            text_clear(&text);
            trigger_print(&variant->triggers.items[i], &text);
            json_array_append_new(list, json_string(text_string(&text)));
        }
    }
    text_free(&text);
    return list;
}

void checks_list_untested(const Campaign *campaign, json_t *list) {
    const Description *description = &campaign->discovery->description;
    for (size_t i = 0; i < campaign->known->count; i++) {
        const KnownBug *bug = campaign->known->items[i];
        const char *name = bug->folder ? bug->folder : bug->name;
        json_t *triggers = checks_triggers_in_force(bug, description);
        Text why = {0};
        for (size_t j = 0; j < json_array_size(triggers); j++)
            text_format(&why, "%s%s", j ? ", " : "programs were cured of its trigger: ",
                        json_string_value(json_array_get(triggers, j)));
        if (why.size)
            untested_format(list, why.bytes, "the steps that set off %s", name);
        text_free(&why);
        json_decref(triggers);
        CheckStatus status = known_status(bug);
        if (known_is_for(bug, description) && status <= CHECK_UNDECIDED &&
            !campaign->options->soak.workloads)
            untested_format(
                list,
                status == CHECK_CANNOT_RUN ? "its program needs what this campaign lacks"
                : check_of(bug)->excluded  ? check_of(bug)->excluded
                                           : "the campaign had too little time to replay it",
                "whether %s is still there", name);
    }
}

json_t *checks_to_json(const Campaign *campaign) {
    const Description *description = &campaign->discovery->description;
    json_t *list = json_array();
    for (size_t i = 0; i < campaign->known->count; i++) {
        const KnownBug *bug = campaign->known->items[i];
        const Check *check = check_of(bug);
        CheckStatus status = known_status(bug);
        bool passed = check->runs && (status == CHECK_GONE || status == CHECK_UNDECIDED);
        if (!known_is_for(bug, description) ||
            (bug->folder && status == CHECK_OCCURS && !count_gone(bug)))
            continue;
        // clang-format off
        json_array_append_new(list, json_pack("{so so? ss sb sb sI so? ss? so sI sI ss? sb}",
            "name", json_from_foreign(bug->name),
            "title", bug->title ? json_from_foreign(bug->title) : NULL,
            "status", check_status_names[status],
            "listed", known_lists_version(bug, description),
            "accepted", !bug->folder,
            "runs", (json_int_t)check->runs,
            "ruled_out", passed ? json_real(rate_ruled_out(check->runs)) : NULL,
            "other_signature", *check->other_signature ? check->other_signature : NULL,
            "avoid", checks_triggers_in_force(bug, description),
            "variants", (json_int_t)bug->variants.count,
            "variants_fixed", (json_int_t)count_gone(bug),
            "finding", bug->folder,
            "was_fixed", was_fixed(bug)));
        // clang-format on
    }
    return list;
}
