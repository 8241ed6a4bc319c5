/* Conflicts by range. Where an API lets two timelines use disjoint parts of an object, the checker
 * keeps each use since the last write of all of it. */
#include "oracle/legality/checker_internal.h"

#include "program/frames.h"
#include "program/surface.h"

#include <string.h>

/* Past this, two uses of one timeline are taken as one, which refuses some legal programs. */
enum { MOST_RANGE_USES = 4 * MAX_TIMELINES };

static const Range all_bytes = {0, UINT32_MAX};

static Range range_of_region(const Program *program, Region region) {
    Rows rows = region_rows(program, region);
    return (Range){(uint32_t)rows.start, (uint32_t)(rows_start(rows, rows.count - 1) + rows.size)};
}

static bool is_shared_within(const Object *object, BridgeSet set) {
    return !(object->bridges & ~set) && !object->egl_image;
}

/* A driver may store whole tiles, and a tile may span the slices of a 3D image or the rows that are
 * a 1D array's layers. */
static Region subresources_of(const Program *program, Region region) {
    const Object *image = &program->objects[region.object];
    region = region_in_object(program, region);
    if (image->layout.shape == SHAPE_3D || image->layout.shape == SHAPE_1D_ARRAY) {
        region.layer = 0;
        region.more_layers = (uint16_t)(object_layers(image, region.level) - 1);
    }
    return region_all(program, region);
}

/* The part of its object that an API's use of this operand claims. False for all of it. */
static bool find_claim(const Program *program, Api api, Region *operand) {
    const Object *object = &program->objects[operand->object];
    const View *view = region_view(program, *operand);
    if (api == API_CUDA)
        return !object_is_frame(object);
    if (api == API_CL) {
        *operand = view ? view->of : *operand;
        return view && view->kind == VIEW_SUB_BUFFER;
    }
    if (object->kind == KIND_IMAGE)
        *operand = subresources_of(program, *operand);
    return is_shared_within(object, ONLY(GL_GL) | ONLY(CL_HOST));
}

Range range_of_operand(const Program *program, const Step *step, bool target) {
    Region claim = target ? step->target : step->source;
    if (!find_claim(program, actions[step->action].api, &claim))
        return all_bytes;
    Range range = range_of_region(program, claim);
    return !range.start && range.end == object_size(&program->objects[claim.object]) ? all_bytes
                                                                                     : range;
}

static Rule rule_for_disjoint_uses(const Checker *checker, Api earlier) {
    Action action = checker->step->action;
    if (action_skips_gl_order(action))
        return RULE_GL_16;
    if (earlier == API_HOST || actions[action].api == API_HOST)
        return RULE_GL_14;
    return earlier == API_GL ? RULE_GL_15 : earlier == API_CL ? RULE_CL_12 : RULE_CU_7;
}

bool require_ranges_ordered(Checker *checker, uint8_t timeline, Range range, bool target) {
    const ObjectState *state = &checker->objects[checker->object];
    for (size_t i = 0; i < state->uses.count; i++) {
        const RangeUse *use = &state->uses.items[i];
        if (!target && !use->writes)
            continue;
        if (range_overlaps(use->range, range)) {
            if (!require_order(checker, timeline, use->stamp, &checker->edges[target]))
                return false;
        } else if (!queue_keeps_order(checker->program, use->stamp.timeline, timeline) &&
                   !is_ordered(checker, timeline, use->stamp)) {
            rely(checker, rule_for_disjoint_uses(checker, use->stamp.api));
            checker->is_concurrent[target] = true;
        }
    }
    return true;
}

/* Whatever must follow the old use must then follow the new one too, which follows the old. */
static bool supersedes(const RangeUse *new, const RangeUse *old) {
    return new->range.start <= old->range.start &&new->range.end >= old->range.end &&
           (new->writes || (!old->writes && old->stamp.timeline == new->stamp.timeline));
}

/* There are more uses than timelines, so some have one in common. */
static void merge_oldest_pair(ObjectState *state) {
    RangeUse *first_of[MAX_TIMELINES] = {0};
    RangeUse *later = state->uses.items;
    for (; !first_of[later->stamp.timeline]; later++)
        first_of[later->stamp.timeline] = later;
    RangeUse *earlier = first_of[later->stamp.timeline];
    later->range = (Range){MIN(earlier->range.start, later->range.start),
                           MAX(earlier->range.end, later->range.end)};
    later->writes |= earlier->writes;
    later->bound &= earlier->bound;
    later->stamp.awaits_barrier |= earlier->stamp.awaits_barrier;
    later->stamp.tick = MAX(later->stamp.tick, earlier->stamp.tick);
    memmove(earlier, earlier + 1,
            (size_t)(state->uses.items + --state->uses.count - earlier) * sizeof *earlier);
}

void note_range_use(Checker *checker, RangeUse use) {
    ObjectState *state = &checker->objects[checker->object];
    size_t kept = 0;
    for (size_t i = 0; i < state->uses.count; i++)
        if (!supersedes(&use, &state->uses.items[i]))
            state->uses.items[kept++] = state->uses.items[i];
    state->uses.count = kept;
    if (kept == MOST_RANGE_USES)
        merge_oldest_pair(state);
    LIST_ADD(state->uses, use);
}
