#include "program/program.h"

#include "base/memory.h"
#include "program/frames.h"
#include "program/surface.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const kernel_names[KERNEL_COUNT] = {"add", "xor"};
const char *const access_names[ACCESS_COUNT] = {"read-write", "read-only", "write-only"};
const char *const profile_names[PROFILE_COUNT] = {"core", "es"};
const char *const check_mode_names[CHECK_MODE_COUNT] = {"step", "sync", "end"};
const char *const witness_names[WITNESS_COUNT] = {"normal", "dense", "sparse"};

void program_init(Program *program) {
    *program = (Program){.timelines = {{.api = API_HOST}}, .timeline_count = 1};
}

void program_copy(Program *copy, const Program *program) {
    *copy = *program;
    for (size_t i = 0; i < program->note_count; i++)
        copy->notes[i] = memory_copy_string(program->notes[i]);
    copy->objects = memory_copy(program->objects, program->object_count * sizeof(Object));
    copy->syncs = memory_copy(program->syncs, program->sync_count * sizeof(Sync));
    copy->steps = memory_copy(program->steps, program->step_count * sizeof(Step));
    copy->object_capacity = program->object_count;
    copy->sync_capacity = program->sync_count;
    copy->step_capacity = program->step_count;
}

void program_free(Program *program) {
    program_clear_notes(program);
    free(program->objects);
    free(program->syncs);
    free(program->steps);
    program_init(program);
}

uint8_t program_add_timeline(Program *program, Timeline timeline) {
    program->timelines[program->timeline_count] = timeline;
    return (uint8_t)program->timeline_count++;
}

uint32_t program_add_object(Program *program, const Object *object) {
    RESERVE(program->objects, program->object_capacity, program->object_count + 1);
    program->objects[program->object_count] = *object;
    return (uint32_t)program->object_count++;
}

uint16_t program_add_sync(Program *program, const char *name, SyncKind kind) {
    RESERVE(program->syncs, program->sync_capacity, program->sync_count + 1);
    Sync *sync = &program->syncs[program->sync_count];
    *sync = (Sync){.kind = kind};
    memcpy(sync->name, name, strnlen(name, MAX_NAME_SIZE - 1));
    return (uint16_t)program->sync_count++;
}

void program_insert_step(Program *program, size_t index, Step step) {
    RESERVE(program->steps, program->step_capacity, program->step_count + 1);
    memmove(&program->steps[index + 1], &program->steps[index],
            (program->step_count++ - index) * sizeof(Step));
    program->steps[index] = step;
}

void program_remove_step(Program *program, size_t index) {
    memmove(&program->steps[index], &program->steps[index + 1],
            (--program->step_count - index) * sizeof(Step));
}

bool program_remove_steps_if(Program *program, bool (*unwanted)(Action)) {
    size_t before = program->step_count;
    for (size_t i = program->step_count; i-- > 0;)
        if (unwanted(program->steps[i].action))
            program_remove_step(program, i);
    return program->step_count < before;
}

void program_add_note(Program *program, const char *key, const char *text) {
    if (program->note_count == MAX_NOTES)
        return;
    Text note = {0};
    text_format(&note, "%s ", key);
    text_add_plain(&note, text + strspn(text, " "));
    /* A '#' would start a comment when the note is read again. */
    for (char *mark = note.bytes; (mark = strchr(mark, '#'));)
        *mark = '?';
    while (note.bytes[note.size - 1] == ' ')
        note.bytes[--note.size] = '\0';
    program->notes[program->note_count++] = text_take(&note);
}

void program_clear_notes(Program *program) {
    while (program->note_count)
        free(program->notes[--program->note_count]);
}

bool program_can_join_next(const Program *program, size_t index) {
    const Step *step = &program->steps[index];
    const Step *next = step + 1;
    return index + 1 < program->step_count && action_can_join(step->action) &&
           next->action == step->action && next->timeline == step->timeline &&
           object_home(&program->objects[next->target.object]) ==
               object_home(&program->objects[step->target.object]) &&
           !step->breach && !next->breach && !step->churn && !next->churn;
}

BridgeSet program_bridges(const Program *program) {
    BridgeSet set = 0;
    for (size_t i = 0; i < program->object_count; i++)
        set |= program->objects[i].bridges;
    return set;
}

uint32_t program_used_timelines(const Program *program) {
    uint32_t used = 0;
    for (size_t i = 0; i < program->step_count; i++)
        used |= 1U << program->steps[i].timeline;
    for (size_t i = 0; i < program->object_count; i++)
        for (Api api = 0; api < API_COUNT; api++)
            if (program->objects[i].home[api] != NO_TIMELINE)
                used |= 1U << program->objects[i].home[api];
    for (size_t i = 0; i < program->stream_count; i++)
        used |= 1U << program->streams[i].producer | 1U << program->streams[i].consumer;
    return used;
}

unsigned program_used_apis(const Program *program) {
    uint32_t used = program_used_timelines(program);
    unsigned needed = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        needed |= (used >> i & 1U) << program->timelines[i].api;
    return needed;
}

uint32_t program_context_timelines(const Program *program, size_t timeline) {
    uint32_t set = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        set |= (uint32_t)program_same_context(program, i, timeline) << i;
    return set;
}

bool program_reaches(const Program *program, uint8_t timeline, const Object *object) {
    const Timeline *user = &program->timelines[timeline];
    if (object_is_frame(object))
        return frame_side(program, timeline, object) != SIDE_NEITHER;
    if (user->api == API_HOST)
        return object->mapped || object_is(object, SHARING_HOST);
    uint8_t home = object->home[user->api];
    if (home == NO_TIMELINE)
        return false;
    if (!apis[user->api].compute && (object_spans_groups(object) || !object->bridges))
        return object->bridges || timeline == home;
    return program->timelines[home].context == user->context;
}

uint8_t program_gl_partner(const Program *program, uint8_t timeline) {
    uint8_t partner = NO_TIMELINE;
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        if (!(object->bridges & (ONLY(CL_GL) | ONLY(CL_EGL))) ||
            !program_reaches(program, timeline, object))
            continue;
        if (object_has(object, BRIDGE_CL_GL))
            return object->home[API_GL];
        if (partner == NO_TIMELINE)
            partner = object->home[API_GL];
    }
    return partner;
}

Object object_blank(Kind kind) {
    Object object = {.kind = kind, .height = 1};
    memset(object.home, NO_TIMELINE, sizeof object.home);
    return object;
}

bool object_is_named(const Object *object, const char *name) {
    size_t length = strlen(name);
    return strncmp(object->name, name, length) == 0 &&
           (!object->name[length] || object->name[length] == '.');
}

Api object_origin(const Object *object) {
    if (!object->bridges)
        return (Api)__builtin_ctz(object_apis(object) | 1U << (API_COUNT - 1));
    const BridgeInfo *bridge = bridge_set_first(object->bridges);
    return bridge->exporter == API_HOST ? bridge->importer : bridge->exporter;
}

ApiSet object_apis(const Object *object) {
    ApiSet present = 0;
    for (Api api = 0; api < API_COUNT; api++)
        present |= (ApiSet)(object->home[api] != NO_TIMELINE) << api;
    return present;
}

Bridge object_bridge_to(const Object *object, Api importer) {
    Bridge bridge = 0;
    while (bridge < BRIDGE_COUNT &&
           !(object_has(object, bridge) && (bridges[bridge].importer == importer ||
                                            bridges[bridge].optional_importers >> importer & 1U)))
        bridge++;
    return bridge;
}

uint32_t step_timelines(const Program *program, const Step *step) {
    return action_has(step->action, TRAIT_ALL_STREAMS)
               ? program_context_timelines(program, step->timeline)
               : 1U << step->timeline;
}

BridgeSet step_bridges(const Program *program, const Step *step) {
    return (step_has_source(step) ? program->objects[step->source.object].bridges : 0) |
           (step_has_target(step) ? program->objects[step->target.object].bridges : 0);
}

bool step_lists(const Step *step, uint32_t object) {
    return step->listed_count && memchr(step->listed, (int)object, step->listed_count);
}

bool step_touches(const Step *step, uint32_t object) {
    return step_lists(step, object) || (step_has_source(step) && step->source.object == object) ||
           (step_has_target(step) && step->target.object == object);
}

bool step_hands_over(const Program *program, const Step *step, uint32_t object) {
    return step_lists(step, object) || (action_transfers_ownership(step->action) &&
                                        step->target.object == frame_of(program, object));
}

bool step_conflicts(const Step *a, const Step *b) {
    return action_is_access(a->action) && action_is_access(b->action) &&
           ((action_writes(a->action) && step_touches(b, a->target.object)) ||
            (action_writes(b->action) && step_touches(a, b->target.object)));
}

bool step_has_element(const Step *step) {
    return actions[step->action].target == KIND_BUFFER &&
           (actions[step->action].verb == VERB_LAUNCH || action_has(step->action, TRAIT_UNIFORM));
}

uint32_t step_unit_size(const Program *program, const Step *step) {
    return step_has_element(step) ? step->element : region_surface(program, step->target).texel;
}

uint32_t step_operand_size(const Program *program, const Step *step) {
    return step_has_element(step)
               ? step->element
               : formats[region_surface(program, step->target).format].channel_size;
}
