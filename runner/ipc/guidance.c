#include "runner/ipc/guidance.h"

#include "base/json_field.h"
#include "base/memory.h"
#include "finding/dedup.h"
#include "finding/suspects.h"
#include "finding/untested.h"

#include <stdlib.h>
#include <string.h>

static void suspect(Suspects *suspects, StepAttributes row) {
    if (suspects->count < MAX_SUSPECTS)
        suspects->rows[suspects->count++] = row;
}

/* A finding gives a witness the number of its step. The second round stands for all later ones. */
static void suspect_step(Suspects *suspects, const Plan *plan, const StepAttributes *rows,
                         uint32_t number, const char *call) {
    for (uint32_t i = 0; i < plan->count; i++) {
        const Operation *operation = &plan->operations[i];
        if (operation->index + 1 != number || operation->round >= 2)
            continue;
        bool names_witness = i + 1 < plan->count && operation[1].witness &&
                             strcmp(plan_call(plan, i + 1), call) == 0;
        if (strcmp(plan_call(plan, i), call) == 0 || (!operation->witness && !names_witness))
            suspect(suspects, rows[i]);
    }
}

static bool is_suspected(const Finding *finding, Action action) {
    if (finding->kind != FINDING_MISMATCH)
        return !finding_is_certain(finding);
    /* The finding's own step is only one of them, and another may be the one that was lost. */
    return action_waits(action) &&
           (suspects_have_wait(finding->facts, actions[action].call) ||
            (finding->race && strcmp(actions[action].call, finding->call) == 0));
}

/* One step for each action, with the attributes of all its operations. */
static void suspect_actions(Suspects *suspects, const Plan *plan, const StepAttributes *rows,
                            const Finding *finding) {
    AttributeSet seen[ACTION_COUNT] = {0};
    for (size_t i = 0; i < plan->count; i++)
        seen[rows[i].action] = attribute_set_union(seen[rows[i].action], rows[i].attributes);
    for (uint32_t action = 0; action < ACTION_COUNT; action++)
        if (!attribute_set_is_empty(seen[action]) && is_suspected(finding, (Action)action))
            suspect(suspects, (StepAttributes){seen[action], action});
}

Hit guidance_describe_hit(const char *bug, const Finding *finding, const Program *program,
                          bool restarts) {
    Hit hit = {.hit_cost = finding->kind == FINDING_HANG ? HIT_COST_TIMEOUT
                           : restarts                    ? HIT_COST_RESTART
                                                         : HIT_COST_RERUN};
    string_copy_plain(hit.bug, sizeof hit.bug, bug);
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    const uint32_t numbers[] = {finding->wait_step, finding->step, finding->other_step};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        suspect_step(&hit.suspects, &plan, rows, numbers[i], finding->call);
    suspect_actions(&hit.suspects, &plan, rows, finding);
    if (!hit.suspects.count)
        for (size_t i = plan.count; i < step_attributes_count(&plan); i++)
            suspect(&hit.suspects, rows[i]);
    free(rows);
    plan_free(&plan);
    return hit;
}

void guidance_post(Guidance *guidance, const Hit *hit) {
    guidance->hits[guidance->posted % POSTED_HITS] = *hit;
    guidance->posted++;
}

bool guidance_catch_up(Guidance *guidance) {
    uint64_t posted = guidance->posted;
    bool any = guidance->taken != posted;
    /* The oldest places may be being written again. */
    if (posted - guidance->taken > POSTED_HITS / 2)
        guidance->taken = posted - POSTED_HITS / 2;
    while (guidance->taken != posted)
        steering_note_hit(&guidance->steering, &guidance->hits[guidance->taken++ % POSTED_HITS]);
    return any;
}

/* A dying driver may have written anything in the shared state, so counts are not trusted. */
static const SteeredBug *end_of_bugs(const Steering *steering) {
    return steering->bugs + MIN(steering->bug_count, MAX_STEERED_BUGS);
}

void guidance_avoided(Guidance *guidance, const Plan *origin, Random *random, Terms *avoided) {
    Steering *steering = &guidance->steering;
    for (avoided->count = 0; avoided->count < MIN(guidance->kept_out.count, MAX_TERMS);
         avoided->count++)
        avoided->items[avoided->count] = guidance->kept_out.items[avoided->count];
    if (!origin || !terms_match_any(&guidance->known, origin))
        for (size_t i = 0; i < guidance->known.count && avoided->count < MAX_TERMS; i++)
            avoided->items[avoided->count++] = guidance->known.items[i];
    for (SteeredBug *bug = steering->bugs; bug < end_of_bugs(steering); bug++)
        if (origin && steering_rests(steering, bug))
            bug->sought = steering_is_set_off(bug, origin);
    /* The dearest come first, since the last terms are the first to give way to a focus. */
    for (int hit_cost = HIT_COST_COUNT - 1; hit_cost >= 0; hit_cost--)
        for (const SteeredBug *bug = steering->bugs; bug < end_of_bugs(steering); bug++)
            if (bug->hit_cost == (HitCost)hit_cost && steering_rests(steering, bug))
                steering_add_terms(bug, random, avoided);
}

json_t *guidance_json(const Guidance *guidance) {
    const Steering *steering = &guidance->steering;
    json_t *list = json_array();
    Text text = {0};
    for (const SteeredBug *bug = steering->bugs; bug < end_of_bugs(steering); bug++) {
        if (!bug->rested || !bug->trigger_count)
            continue;
        char id[BUG_NAME_SIZE];
        string_copy_plain(id, sizeof id, bug->name);
        json_t *terms = json_array();
        for (size_t i = 0; i < MIN(bug->trigger_count, MAX_TRIGGERS); i++) {
            text_clear(&text);
            term_print(bug->triggers[i].action, bug->triggers[i].attributes, &text);
            json_array_append_new(terms, json_string(text_string(&text)));
        }
        json_array_append_new(list,
                              json_pack("{ss so sf}", "id", id, "terms", terms, "share",
                                        (double)bug->rested / (double)MAX(steering->programs, 1)));
    }
    text_free(&text);
    return list;
}

void guidance_list_untested(const Guidance *guidance, json_t *untested) {
    json_t *list = guidance_json(guidance);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *bug = json_array_get(list, i);
        const json_t *terms = json_object_get(bug, "terms");
        Text why = {0};
        text_format(&why, "the campaign steered away from it: %.0f%% of the programs had no ",
                    100 * field_number(bug, "share"));
        for (size_t j = 0; j < json_array_size(terms); j++)
            text_format(&why, "%s%s", j ? "," : "", json_string_value(json_array_get(terms, j)));
        untested_format(untested, why.bytes, "most steps like those of %s", field_text(bug, "id"));
        text_free(&why);
    }
    json_decref(list);
}
