#include "program/capabilities.h"

#include "base/memory.h"
#include "program/cursor.h"

#include <stdarg.h>
#include <stdio.h>

Capabilities capabilities_unlimited(void) {
    Capabilities capabilities = {.bridges = ALL_BRIDGES,
                                 .egl_fences = true,
                                 .egl_image_formats = ALL_FORMATS,
                                 .max_storage_size = MAX_OBJECT_SIZE};
    for (Api api = 0; api < API_COUNT; api++)
        capabilities.apis[api] =
            (ApiCapabilities){true, ALL_FORMATS, MAX_IMAGE_SIDE, MAX_OBJECT_SIZE};
    return capabilities;
}

Capabilities capabilities_restrict(Capabilities capabilities, BridgeSet allowed) {
    capabilities.bridges &= allowed;
    for (Api api = API_GL; api < API_COUNT; api++)
        if (!(bridge_set_apis(capabilities.bridges) >> api & 1U))
            capabilities.apis[api].usable = false;
    return capabilities;
}

bool capabilities_allow_action(const Capabilities *capabilities, Action action) {
    return actions[action].sync != SYNC_EGL_FENCE || capabilities->egl_fences;
}

FormatSet capabilities_formats(const Capabilities *capabilities, const Object *object) {
    FormatSet set = object->egl_image ? capabilities->egl_image_formats : ALL_FORMATS;
    for (Api api = API_GL; api < API_COUNT; api++)
        if (object->home[api] != NO_TIMELINE)
            set &= capabilities->apis[api].formats;
    return set;
}

typedef struct {
    const Capabilities *capabilities;
    UnmetNeed *report;
    void *context;
    bool met;
} Audit;

__attribute__((format(printf, 3, 4))) static void lack(Audit *audit, uint32_t line,
                                                       const char *format, ...) {
    audit->met = false;
    if (!audit->report)
        return;
    char need[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(need, sizeof need, format, arguments);
    va_end(arguments);
    audit->report(audit->context, line, need);
}

static void audit_object(Audit *audit, const Object *object) {
    const Capabilities *capabilities = audit->capabilities;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(object->bridges & ~capabilities->bridges, bridge))
            lack(audit, object->line, "the bridge %s", bridges[bridge].name);
    bool image = object->kind == KIND_IMAGE;
    for (Api api = API_GL; api < API_COUNT; api++) {
        const ApiCapabilities *can = &capabilities->apis[api];
        if (object->home[api] == NO_TIMELINE || !can->usable)
            continue;
        if (image && !(can->formats >> object->format & 1U))
            lack(audit, object->line, "%s images in %s", formats[object->format].name,
                 apis[api].title);
        if (MAX(object->width, object->height) >
                (image ? can->max_image_side : can->max_buffer_size) ||
            (can->max_allocation && object_size(object) > can->max_allocation))
            lack(audit, object->line, "an object as large as '%s' in %s", object->name,
                 apis[api].title);
    }
    if (object->egl_image && capabilities->apis[API_GL].usable &&
        !(capabilities->egl_image_formats >> object->format & 1U))
        lack(audit, object->line, "EGLImages of %s textures", formats[object->format].name);
}

static void audit_step(Audit *audit, const Program *program, const Step *step) {
    const Capabilities *capabilities = audit->capabilities;
    if (!capabilities->apis[actions[step->action].api].usable)
        return;
    if (!capabilities_allow_action(capabilities, step->action))
        lack(audit, step->line, "EGL fences");
    if (step->action == GL_DISPATCH_BUFFER &&
        MAX(program->objects[step->source.object].width,
            program->objects[step->target.object].width) > capabilities->max_storage_size)
        lack(audit, step->line, "GL shader storage blocks of more than %u bytes",
             capabilities->max_storage_size);
}

/* A timeline's checks are copied into one buffer, with its witnesses. */
static void audit_logs(Audit *audit, const Program *program) {
    uint64_t logged[MAX_TIMELINES] = {0};
    Cursor cursor = {.program = program};
    for (const Step *step; (step = cursor_next(&cursor));) {
        Api api = actions[step->action].api;
        uint64_t limit = audit->capabilities->apis[api].max_allocation;
        if (actions[step->action].verb != VERB_CHECK || !limit)
            continue;
        logged[step->timeline] += region_size(program, step->source) + MAX_TEXEL_SIZE;
        if (logged[step->timeline] + MAX_WITNESS_BYTES > limit) {
            lack(audit, step->line, "a buffer in %s large enough for all that this timeline checks",
                 apis[api].title);
            return;
        }
    }
}

bool capabilities_suffice(const Capabilities *capabilities, const Program *program,
                          UnmetNeed *report, void *context) {
    Audit audit = {capabilities, report, context, true};
    uint32_t used = program_used_timelines(program);
    unsigned reported = 0;
    for (size_t i = 1; i < program->timeline_count; i++) {
        Api api = program->timelines[i].api;
        if (used >> i & 1U && !capabilities->apis[api].usable && !(reported >> api & 1U)) {
            lack(&audit, program->timelines[i].line, "%s", apis[api].title);
            reported |= 1U << api;
        }
    }
    for (size_t i = 0; i < program->object_count; i++)
        audit_object(&audit, &program->objects[i]);
    for (size_t i = 0; i < program->step_count; i++)
        audit_step(&audit, program, &program->steps[i]);
    audit_logs(&audit, program);
    return audit.met;
}
