/* Chooses the rule to cite for an edge. The rows give it, but for the special cases of each API
 * that are kept here. */
#include "oracle/legality/checker_internal.h"

#include "program/frames.h"

static Rule crossing_rule(const Object *object, Api importer, bool inwards) {
    const BridgeInfo *bridge = &bridges[object_bridge_to(object, importer)];
    if (bridge->importer != importer)
        return apis[importer].rules.import;
    return inwards ? bridge->rules.in : bridge->rules.out;
}

static Rule rule_between_streams(const Object *object, Verb earlier, Verb later, bool produces) {
    if (object_is_frame(object) && (earlier == VERB_ACQUIRE || later == VERB_RELEASE))
        return produces ? RULE_STR_9 : RULE_STR_8;
    if (later == VERB_RELEASE || earlier == VERB_RELEASE)
        return RULE_CUGL_5;
    return earlier == VERB_ACQUIRE ? RULE_CUGL_3 : RULE_CU_3;
}

static bool has_implicit_order(const Program *program, uint8_t timeline) {
    return queue_is_default(program, timeline) ||
           program->timelines[timeline].kind == QUEUE_BLOCKING;
}

static Rule rule_within_api(const Checker *checker, Stamp earlier) {
    const Program *program = checker->program;
    const Object *object = &program->objects[checker->object];
    uint8_t timeline = checker->step->timeline;
    Verb later = actions[checker->step->action].verb;
    if (earlier.api == API_CL && earlier.timeline == timeline)
        return RULE_CL_1;
    if (earlier.api == API_CL && later == VERB_RELEASE && object_has(object, BRIDGE_CL_GL))
        return RULE_CLGL_6;
    if (earlier.api != API_CUDA)
        return object->egl_image && !apis[earlier.api].compute ? RULE_IMG_4
                                                               : apis[earlier.api].rules.order;
    if (earlier.verb <= VERB_CHECK && later <= VERB_CHECK &&
        (has_implicit_order(program, earlier.timeline) || has_implicit_order(program, timeline)))
        return RULE_CU_1;
    return rule_between_streams(object, earlier.verb, later,
                                object_is_frame(object) &&
                                    frame_side(program, timeline, object) == SIDE_PRODUCER);
}

Rule ordering_rule(const Checker *checker, Stamp earlier) {
    const Object *object = &checker->program->objects[checker->object];
    const ActionInfo *later = &actions[checker->step->action];
    if (earlier.api == later->api && apis[later->api].compute)
        return rule_within_api(checker, earlier);
    if (action_skips_gl_order(checker->step->action))
        return RULE_GL_16;
    if (earlier.implicit)
        return RULE_CLGL_8;
    if (apis[earlier.api].compute)
        return crossing_rule(object, earlier.api, false);
    if (earlier.api != API_HOST && apis[later->api].compute)
        return action_orders_uses(checker->step->action) ? RULE_CLGL_4
                                                         : crossing_rule(object, later->api, true);
    if (object_is_imported(object) && !object_passes_by_semaphore(object))
        return bridge_set_first(object->bridges)->rules.in;
    if (earlier.api == API_HOST || (later->api == API_HOST && later->verb == VERB_FILL))
        return RULE_GL_12;
    return later->api == API_HOST ? RULE_GL_13 : rule_within_api(checker, earlier);
}
