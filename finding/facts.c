#include "finding/facts.h"

#include "base/memory.h"
#include "oracle/model/contents.h"
#include "program/breach.h"
#include "program/churn.h"
#include "program/object_flags.h"
#include "program/print.h"
#include "program/queues.h"
#include "program/surface.h"

#include <stdlib.h>
#include <string.h>

const char *const fact_keys[] = {
    "verb",     "via",         "objects", "target",        "format",  "channel",      "share",
    "bridge",   "earlier",     "serial",  "hazard",        "access",  "type",         "platform",
    "profile",  "call",        "threads", "moves",         "queue",   "barriers",     "writer",
    "attached", "suspect",     "shape",   "storage",       "import",  "shared-level", "from",
    "to",       "breach",      "view",    "excess",        "formats", "churn",        "churned",
    "padding",  "view-writer", "flag",    "churned-later", "levels",  "kept",         "readers",
    "wrong"};
const size_t fact_key_count = COUNT_OF(fact_keys);

/* Enough to follow a byte through a few rounds of a block. */
enum { MAX_READS = 512 };

static void add(Text *facts, const char *key, const char *value, const char *second) {
    char *fact = string_format(" %s=%s%s%s", key, value, second ? ">" : "", second ? second : "");
    size_t length = strlen(fact);
    const char *found = text_string(facts);
    while ((found = strstr(found, fact)) && found[length] && found[length] != ' ')
        found += length;
    if (!found)
        text_add(facts, fact);
    free(fact);
}

static bool uses_as(const Step *step, uint32_t object, Use use) {
    const ActionInfo *info = &actions[step->action];
    return (step_has_source(step) && step->source.object == object && info->source_use == use) ||
           (step_has_target(step) && step->target.object == object && info->target_use == use);
}

/* Whether it is in an image unit both before and after it is first attached to a framebuffer. */
static bool is_attached_late(const Plan *plan, uint32_t object) {
    bool bound = false;
    bool attached = false;
    for (uint32_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        if (uses_as(step, object, USE_IMAGE)) {
            if (attached)
                return bound;
            bound = true;
        }
        attached |= uses_as(step, object, USE_FRAMEBUFFER);
    }
    return false;
}

void facts_of_layout(const Object *object, Text *facts) {
    const Layout *layout = &object->layout;
    if (object->kind == KIND_IMAGE) {
        add(facts, "shape", shapes[layout->shape].name, NULL);
        add(facts, "storage", layout->is_mutable ? "mutable" : "immutable", NULL);
    }
    if (object->flag)
        add(facts, "flag", object_flag_names[object->flag], NULL);
    if (layout->last_level)
        add(facts, "levels", "several", NULL);
    if (layout->shared_level)
        add(facts, "shared-level", "upper", NULL);
    if (layout->offset)
        add(facts, "import", "offset", NULL);
    if (layout->exact_fit)
        add(facts, "import", "exact", NULL);
}

void facts_of_views(const Program *program, Text *facts) {
    for (size_t i = 0; i < program->view_count; i++)
        add(facts, "view", view_kind_names[program->views[i].kind], NULL);
    for (size_t i = 0; i < program->step_count; i++)
        if (step_churn(program, &program->steps[i]) == CHURN_VIEW)
            add(facts, "churned-later", churn_names[CHURN_VIEW], NULL);
}

static void add_format(Text *facts, Format format) {
    add(facts, "format", formats[format].name, NULL);
    add(facts, "channel", channel_type_names[formats[format].type], NULL);
}

static void add_operand(const Program *program, const Step *step, bool target, Text *facts) {
    const char *key = target ? "to" : "from";
    Region region = target ? step->target : step->source;
    const Object *object = &program->objects[region.object];
    const View *view = region_view(program, region);
    if (view) {
        add(facts, key, view_kind_names[view->kind], NULL);
        add(facts, "view", view_kind_names[view->kind], NULL);
    }
    if (view && view_reinterprets(program, view))
        add(facts, key, "reinterpreted", NULL);
    if (view && view->kind != VIEW_SUB_BUFFER)
        add_format(facts, view->format);
    if (object->kind == KIND_IMAGE)
        add(facts, key, shapes[object->layout.shape].name, NULL);
    if (timeline_has_sibling(program, step->timeline, object))
        add(facts, key, "sibling", NULL);
    if ((view ? view->of : region).level)
        add(facts, key, "upper-level", NULL);
    if (region_has_upper_layer(program, region))
        add(facts, key, "upper-layer", NULL);
    if (region.more_layers)
        add(facts, key, "several-layers", NULL);
    if (region.pitch)
        add(facts, key, "pitched", NULL);
    if (region.pitch == region.height)
        add(facts, key, "square", NULL);
    uint64_t padded = region.layer_pitch ? (uint64_t)region_depth(region) * region.layer_pitch
                                         : (uint64_t)region.height * region.pitch;
    if (region.pitch && region.x + padded > region_all(program, region).width)
        add(facts, "padding", "outside", NULL);
}

static void add_view_writers(const Plan *plan, uint32_t object, Text *facts) {
    bool writes[ACTION_COUNT] = {0};
    for (uint32_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        writes[step->action] |=
            action_writes(step->action) && step->target.object == object && step->target.view;
    }
    for (size_t action = 0; action < ACTION_COUNT; action++)
        if (writes[action])
            add(facts, "view-writer", actions[action].call, NULL);
}

void facts_of_object(const Plan *plan, uint32_t index, uint32_t time, Text *facts) {
    const Object *object = &plan->program->objects[index];
    if (object->kind == KIND_IMAGE)
        add_format(facts, object->format);
    facts_of_layout(object, facts);
    if (is_attached_late(plan, index))
        add(facts, "attached", "late", NULL);
    if (object->egl_image)
        add(facts, "share", "egl-image", NULL);
    if (object->mapped)
        add(facts, "share", "mapped", NULL);
    if (object->home[API_CL] != NO_TIMELINE)
        add(facts, "access", access_names[object->access], NULL);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(object->bridges, bridge))
            add(facts, "bridge", bridges[bridge].name, NULL);
    add_view_writers(plan, index, facts);
    bool earlier[ACTION_COUNT] = {0};
    bool wrote[ACTION_COUNT] = {0};
    for (uint32_t i = 0; i < time; i++) {
        const Step *step = &plan->operations[i].step;
        earlier[step->action] |= step_touches(step, index);
        wrote[step->action] |= action_writes(step->action) && step->target.object == index;
    }
    for (size_t action = 0; action < ACTION_COUNT; action++) {
        if (earlier[action])
            add(facts, "earlier", actions[action].call, NULL);
        if (wrote[action])
            add(facts, "writer", actions[action].call, NULL);
    }
}

static void add_churn(Text *facts, const char *key, unsigned kinds) {
    for (unsigned kind = CHURN_NONE + 1; kind < CHURN_COUNT; kind++)
        if (kinds >> kind & 1U)
            add(facts, key, churn_names[kind], NULL);
}

static void add_other_churn(const Plan *plan, uint32_t operation, Text *facts) {
    const Step *step = &plan->operations[operation].step;
    unsigned earlier = 0;
    unsigned later = 0;
    for (uint32_t i = 0; i < plan->count; i++) {
        const Step *other = &plan->operations[i].step;
        if (i < operation && other->timeline == step->timeline && other->action == step->action)
            earlier |= 1U << other->churn;
        if (i > operation && ((step_has_source(step) && step_touches(other, step->source.object)) ||
                              (step_has_target(step) && step_touches(other, step->target.object))))
            later |= 1U << other->churn;
    }
    add_churn(facts, "churned", earlier);
    add_churn(facts, "churned-later", later);
}

void facts_of_operation(const Plan *plan, uint32_t operation, Text *facts) {
    const Step *step = &plan->operations[operation].step;
    const ActionInfo *info = &actions[step->action];
    add(facts, "verb", verb_names[info->verb], NULL);
    add(facts, "call", plan_call(plan, operation), NULL);
    if (info->via)
        add(facts, "via", info->via, NULL);
    if (step->breach)
        add(facts, "breach", breach_names[step->breach], NULL);
    if (step->churn)
        add(facts, "churn", churn_names[step->churn], NULL);
    add_other_churn(plan, operation, facts);
    if (step->excess)
        add(facts, "excess", excess_names[step->excess], NULL);
    QueueKind kind = plan->program->timelines[step->timeline].kind;
    if (kind != QUEUE_PLAIN)
        add(facts, "queue", kind == QUEUE_OUT_OF_ORDER ? "out-of-order" : stream_kind_names[kind],
            NULL);
    if (step_has_element(step)) {
        Text type = {0};
        print_type(step, &type);
        add(facts, "type", text_string(&type), NULL);
        text_free(&type);
    }
    if (step_has_source(step) && step_has_target(step))
        add(facts, "objects", step->source.object == step->target.object ? "one" : "two", NULL);
    if (info->source == KIND_IMAGE && info->target == KIND_IMAGE &&
        region_surface(plan->program, step->source).format !=
            region_surface(plan->program, step->target).format)
        add(facts, "formats", "two", NULL);
    if (step_has_source(step))
        add_operand(plan->program, step, false, facts);
    if (action_writes(step->action))
        add_operand(plan->program, step, true, facts);
    if (action_writes(step->action))
        add(facts, "target",
            region_equal(step->target, region_all(plan->program, step->target)) ? "whole" : "part",
            NULL);
    for (uint32_t object = 0; object < plan->program->object_count; object++)
        if (step_touches(step, object))
            facts_of_object(plan, object, operation, facts);
}

void facts_of_barriers(const Plan *plan, Text *facts) {
    uint32_t pending = 0; /* timelines with a barrier that no finish has followed */
    uint32_t listing = 0; /* timelines whose next command has a wait list */
    for (uint32_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        uint32_t bit = 1U << step->timeline;
        if (!queue_is_out_of_order(plan->program, step->timeline))
            continue;
        bool listed = step->action == CL_WAIT_BARRIER ||
                      (step->action == CL_BARRIER && listing & bit) ||
                      (actions[step->action].verb == VERB_STALL &&
                       !plan_stalls_one_command(plan, &plan->operations[i]));
        if (listed && pending & bit)
            add(facts, "barriers", "stacked", NULL);
        if (listed || step->action == CL_BARRIER)
            pending |= bit;
        else if (step->action == CL_FINISH)
            pending &= ~bit;
        if (step->action == CL_WAIT_LIST)
            listing |= bit;
        else if (!action_has(step->action, TRAIT_NO_COMMAND))
            listing &= ~bit;
    }
}

/* One byte, as an operation read it; or as the host did, before operation `time`. */
typedef struct {
    uint32_t time, object;
    size_t offset;
} Read;

typedef struct {
    const Plan *plan;
    Text *facts;
    Read reads[MAX_READS];
    size_t count;
} Trail;

static void add_read(Trail *trail, Read read) {
    for (size_t i = 0; i < trail->count; i++)
        if (memcmp(&trail->reads[i], &read, sizeof read) == 0)
            return;
    if (trail->count < MAX_READS)
        trail->reads[trail->count++] = read;
}

static void follow_to_source(Trail *trail, uint32_t writer, size_t offset) {
    const Program *program = trail->plan->program;
    const Step *step = &trail->plan->operations[writer].step;
    if (!step_has_source(step))
        return;
    size_t index = region_index_of(program, step->target, offset);
    /* A kernel's addition carries from the lower bytes of its operand. */
    size_t lower =
        actions[step->action].verb == VERB_LAUNCH ? index % step_operand_size(program, step) : 0;
    for (size_t i = index - lower; i <= index; i++)
        add_read(trail,
                 (Read){writer, step->source.object, region_offset_of(program, step->source, i)});
}

/* Whether two GL contexts on two threads read the object with no write between, the first of them
 * no later than this read. */
static bool is_read_by_two_threads(const Plan *plan, Read read) {
    const Step *last = NULL;
    for (uint32_t i = 0; i < plan->count && (last || i <= read.time); i++) {
        const Step *step = &plan->operations[i].step;
        if (action_writes(step->action) && step->target.object == read.object) {
            last = NULL;
        } else if (actions[step->action].api == API_GL && step_has_source(step) &&
                   step->source.object == read.object) {
            if (last && last->thread != step->thread && last->timeline != step->timeline)
                return true;
            last = i <= read.time ? step : last;
        }
    }
    return false;
}

static void examine(Trail *trail, Read read, bool by_operation) {
    const Plan *plan = trail->plan;
    if (plan_is_threaded(plan) && is_read_by_two_threads(plan, read))
        add(trail->facts, "readers", "threads", NULL);
    uint32_t last = NO_STEP;
    for (uint32_t i = read.time, seen = 0; i-- > 0 && seen < WRITES_BEFORE;) {
        if (!plan_writes_byte(plan, i, read.object, read.offset))
            continue;
        if (seen++)
            add(trail->facts, "hazard", plan_call(plan, i), plan_call(plan, last));
        else
            last = i;
    }
    if (last != NO_STEP)
        follow_to_source(trail, last, read.offset);
    if (!by_operation)
        return;
    if (last != NO_STEP)
        add(trail->facts, "hazard", plan_call(plan, last), plan_call(plan, read.time));
    for (uint32_t i = read.time + 1, seen = 0; i < plan->count && seen < WRITES_AFTER; i++) {
        if (plan_writes_byte(plan, i, read.object, read.offset)) {
            add(trail->facts, "hazard", plan_call(plan, read.time), plan_call(plan, i));
            seen++;
        }
    }
}

void facts_of_hazards(const Plan *plan, const Explanation *explanation, Text *facts) {
    Trail trail = {plan, facts};
    add_read(&trail,
             (Read){explanation->time, explanation->region.object, explanation->first_offset});
    for (size_t i = 0; i < trail.count; i++)
        examine(&trail, trail.reads[i], i > 0 || explanation->logged);
}
