#include "finding/suspects.h"

#include "base/memory.h"
#include "finding/dedup.h"
#include "oracle/model/contents.h"
#include "program/surface.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For the facts that are added later. */
enum { RESERVED_SIZE = 128 };

bool suspects_have(const char *facts, const char *key) {
    for (const char *fact = facts; (fact = strstr(fact, SUSPECT_FACT));) {
        fact += strlen(SUSPECT_FACT);
        if (strcspn(fact, " ") == strlen(key) && strncmp(fact, key, strlen(key)) == 0)
            return true;
    }
    return false;
}

static BugKey key_for(FindingKind kind, const char *call, const char *class) {
    char *signature = string_format("%s:%s:%s", finding_kind_names[kind], call, class);
    BugKey key = finding_bug_key(signature);
    free(signature);
    return key;
}

static void add(Finding *finding, const char *call, const char *class) {
    BugKey key = key_for(finding->kind, call, class);
    size_t used = strlen(finding->facts);
    if (!suspects_have(finding->facts, key.text) &&
        used + sizeof key.text + RESERVED_SIZE < sizeof finding->facts)
        snprintf(finding->facts + used, sizeof finding->facts - used, SUSPECT_FACT "%s", key.text);
}

void suspects_add_wait(Finding *finding, const char *call) {
    add(finding, call, "race");
}

bool suspects_have_wait(const char *facts, const char *call) {
    return suspects_have(facts, key_for(FINDING_MISMATCH, call, "race").text);
}

void suspects_clear(Finding *finding) {
    for (char *fact; (fact = strstr(finding->facts, SUSPECT_FACT));) {
        const char *rest = fact + 1 + strcspn(fact + 1, " ");
        memmove(fact, rest, strlen(rest) + 1);
    }
}

static void add_writers(Finding *finding, const Plan *plan, const Explanation *explanation) {
    const Program *program = plan->program;
    uint32_t object = explanation->region.object;
    size_t offset = explanation->first_offset;
    for (uint32_t i = explanation->time; i-- > 0;) {
        const Step *step = &plan->operations[i].step;
        if (!plan_writes_byte(plan, i, object, offset))
            continue;
        add(finding, plan_call(plan, i), "data");
        if (!step_has_source(step))
            return;
        offset =
            region_offset_of(program, step->source, region_index_of(program, step->target, offset));
        object = step->source.object;
    }
}

void suspects_of_mismatch(Finding *finding, const Plan *plan, const Explanation *explanation) {
    bool explained = explanation->other != NO_STEP;
    uint32_t write = explained ? explanation->other : explanation->blamed;
    add(finding, write == NO_STEP ? finding->call : plan_call(plan, write), "data");
    /* A read that goes wrong now and then passes its second run. */
    if (explanation->logged && !plan->operations[explanation->time].witness)
        add(finding, plan_call(plan, explanation->time), "data");
    add_writers(finding, plan, explanation);
    /* Bytes that nothing explains can come from a later write, which overtook the read. */
    size_t end =
        explained ? MIN(MAX(explanation->time, explanation->other), plan->count) : plan->count;
    for (uint32_t i = 0; i < end; i++)
        if (action_waits(plan->operations[i].step.action))
            suspects_add_wait(finding, plan_call(plan, i));
}

void suspects_of_background(Finding *finding, const Plan *plan, Place place) {
    size_t end = place.phase == PHASE_SETUP   ? 0
                 : place.phase == PHASE_STEPS ? MIN(place.operation + (size_t)1, plan->count)
                                              : plan->count;
    for (uint32_t i = 0; i < end; i++)
        add(finding, plan_call(plan, i), finding->cause);
}
