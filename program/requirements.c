/* Compares what a program needs with what a device can do. */
#include "base/memory.h"
#include "program/capabilities.h"
#include "program/cursor.h"
#include "program/queues.h"
#include "program/surface.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    const Capabilities *capabilities;
    const GlConfig *gl_config;
    UnmetNeed *report;
    void *context;
    uint32_t unmet;
} Audit;

__attribute__((format(printf, 3, 4))) static void report_unmet(Audit *audit, uint32_t line,
                                                               const char *format, ...) {
    audit->unmet++;
    if (!audit->report)
        return;
    char need[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(need, sizeof need, format, arguments);
    va_end(arguments);
    audit->report(audit->context, line, need);
}

static void require(Audit *audit, uint32_t line, Ability ability) {
    if (!capabilities_have(audit->capabilities, audit->gl_config, ability))
        report_unmet(audit, line, "%s", ability_phrases[ability]);
}

static void audit_sharing(Audit *audit, const Object *object) {
    const GlConfig *gl_config = audit->gl_config;
    const char *format = formats[object->format].name;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!object_has(object, bridge))
            continue;
        if (!bridge_set_has(audit->capabilities->bridges, bridge))
            report_unmet(audit, object->line, "the bridge %s", bridges[bridge].name);
        else if (!bridge_set_has(gl_config->bridges, bridge))
            report_unmet(
                audit, object->line,
                "the bridge %s with this profile, on one GL platform with the rest of the program",
                bridges[bridge].name);
        else if (object->kind == KIND_BUFFER && bridge_set_has(gl_config->bufferless, bridge))
            report_unmet(audit, object->line, "buffers on the bridge %s", bridges[bridge].name);
        else if (object->kind == KIND_BUFFER ||
                 gl_config->shared_formats[bridge] >> object->format & 1U)
            continue;
        else if (!bridge_is(bridge, SHARING_NATIVE))
            report_unmet(audit, object->line, "%s images on the bridge %s", format,
                         bridges[bridge].name);
        else if (object->egl_image)
            report_unmet(audit, object->line, "EGLImages of %s textures", format);
    }
    BridgeSet working = object->bridges & gl_config->bridges;
    for (BridgeSet left = working; left; left &= left - 1) {
        if (object->layout.last_level)
            require(audit, object->line, bridge_set_first(left)->levels_need);
        if (object->access != ACCESS_READ_ONLY)
            require(audit, object->line, bridge_set_first(left)->writes_need);
    }
    if (working && object->mapped)
        require(audit, object->line, ABILITY_MAPPED_IMPORT);
    for (ApiSet left = bridge_set_optional_importers(working) & object_apis(object); left;
         left &= left - 1)
        require(audit, object->line, apis[__builtin_ctz(left)].import_ability);
}

bool capabilities_allow_sharing(const Capabilities *capabilities, const GlConfig *gl_config,
                                const Object *object) {
    Audit audit = {capabilities, gl_config};
    audit_sharing(&audit, object);
    return !audit.unmet;
}

static void audit_object(Audit *audit, const Object *object) {
    bool image = object->kind == KIND_IMAGE;

    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        const ApiCapabilities *can = &audit->capabilities->apis[api];
        if (object->home[api] == NO_TIMELINE ||
            !capabilities_api_usable(audit->capabilities, audit->gl_config, api))
            continue;
        bool imported =
            object_is_imported(object) &&
            capabilities_have(audit->capabilities, audit->gl_config, apis[api].import_ability);
        FormatSet possible =
            capabilities_api_formats(audit->capabilities, audit->gl_config, api, imported);
        if (image && !(possible >> object->format & 1U))
            report_unmet(audit, object->line, "%s images in %s", formats[object->format].name,
                         apis[api].title);
        else if (object_is_shaped(object) && !(can->shaped_formats >> object->format & 1U))
            report_unmet(audit, object->line, "%s %s images in %s", formats[object->format].name,
                         shapes[object->layout.shape].name, apis[api].title);
        if (api == API_GL && object_is_shaped(object))
            require(audit, object->line, ABILITY_GL_SHAPES);
        if (MAX(object->width, object->height) >
                (image ? can->max_image_side : can->max_buffer_size) ||
            (can->max_allocation && object_size(object) > can->max_allocation))
            report_unmet(audit, object->line, "an object as large as '%s' in %s", object->name,
                         apis[api].title);
    }
    if (image &&
        MAX(object->width, object->height) > capabilities_shared_side(audit->capabilities, object))
        report_unmet(audit, object->line, "an object as large as '%s' in Vulkan", object->name);
}

static void audit_view(Audit *audit, const View *view) {
    Api api = view_api(view->kind);
    const ApiCapabilities *can = &audit->capabilities->apis[api];
    if (!can->usable)
        return;
    if (view->kind != VIEW_SUB_BUFFER && !(can->shaped_formats >> view->format & 1U))
        report_unmet(audit, view->line, "a %s of %s in %s", view_kind_names[view->kind],
                     formats[view->format].name, apis[api].title);
    if (view->of.x % MAX(can->view_alignment, 1))
        report_unmet(audit, view->line, "a %s that starts at no multiple of %u bytes in %s",
                     view_kind_names[view->kind], can->view_alignment, apis[api].title);
}

bool capabilities_allow_view(const Capabilities *capabilities, const View *view) {
    Audit audit = {capabilities};
    audit_view(&audit, view);
    return !audit.unmet;
}

static void audit_step(Audit *audit, const Program *program, const Step *step) {
    const Capabilities *capabilities = audit->capabilities;
    const ActionInfo *info = &actions[step->action];
    if (!capabilities_api_usable(capabilities, audit->gl_config, info->api))
        return;
    require(audit, step->line, info->needs);
    if (step->element > sizeof(uint32_t))
        require(audit, step->line, ABILITY_CL_INT64);
    /* An embedded profile that rounds towards zero may do so for texels too. */
    if (step->number == NUMBER_FLOAT || (step->excess && info->api == API_CL))
        require(audit, step->line, ABILITY_CL_FLOAT);
    if (action_has(step->action, TRAIT_IN_PLACE) &&
        capabilities_have(capabilities, audit->gl_config, info->needs)) {
        Format format = program->objects[step->target.object].format;
        if (!(capabilities->read_write_formats >> format & 1U))
            report_unmet(audit, step->line, "read_write images of %s in OpenCL kernels",
                         formats[format].name);
    }
    if (step->action == CL_LAUNCH_IMAGE && region_surface(program, step->target).shape == SHAPE_3D)
        require(audit, step->line, ABILITY_3D_WRITES);
    if (step->action == GL_DISPATCH_BUFFER &&
        MAX(program->objects[step->source.object].width,
            program->objects[step->target.object].width) > capabilities->max_storage_size)
        report_unmet(audit, step->line, "GL shader storage blocks of more than %u bytes",
                     capabilities->max_storage_size);
}

bool capabilities_allow_step(const Capabilities *capabilities, const GlConfig *gl_config,
                             const Program *program, const Step *step) {
    Audit audit = {capabilities, gl_config};
    audit_step(&audit, program, step);
    return !audit.unmet;
}

static void audit_program(Audit *audit, const Program *program) {
    if (program_has_compatibility(program) && audit->gl_config->usable)
        require(audit, 0, ABILITY_COMPATIBILITY);
    for (size_t i = 0; i < program->timeline_count; i++)
        if (queue_is_out_of_order(program, i) &&
            audit->capabilities->apis[program->timelines[i].api].usable &&
            program_used_timelines(program) >> i & 1U)
            require(audit, program->timelines[i].line, ABILITY_OUT_OF_ORDER);
    for (size_t i = 0; i < program->stream_count; i++)
        if (program->timelines[program->streams[i].consumer].api == API_GL &&
            bridge_set_has(audit->gl_config->bridges, BRIDGE_EGL_STREAM))
            require(audit, program->streams[i].line, ABILITY_GL_CONSUMER);
    for (size_t i = 0; i < program->object_count; i++)
        if (!program->objects[i].plane) {
            audit_object(audit, &program->objects[i]);
            audit_sharing(audit, &program->objects[i]);
        }
    for (size_t i = 0; i < program->view_count; i++)
        audit_view(audit, &program->views[i]);
    for (size_t i = 0; i < program->step_count; i++)
        audit_step(audit, program, &program->steps[i]);
}

Platform capabilities_platform(const Capabilities *capabilities, const Program *program) {
    unsigned usable = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        usable |= (unsigned)capabilities->gl_configs[platform][program->profile].usable << platform;
    Platform best = usable ? (Platform)__builtin_ctz(usable) : PLATFORM_DEVICE;
    uint32_t fewest = usable == 1U << best ? 0 : UINT32_MAX;
    for (Platform platform = best; platform < PLATFORM_COUNT && fewest; platform++) {
        Audit audit = {capabilities, &capabilities->gl_configs[platform][program->profile]};
        if (!audit.gl_config->usable)
            continue;
        audit_program(&audit, program);
        if (audit.unmet < fewest) {
            fewest = audit.unmet;
            best = platform;
        }
    }
    return best;
}

const GlConfig *capabilities_gl_config(const Capabilities *capabilities, const Program *program) {
    return &capabilities
                ->gl_configs[capabilities_platform(capabilities, program)][program->profile];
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
            report_unmet(audit, step->line,
                         "a buffer in %s large enough for all that this timeline checks",
                         apis[api].title);
            return;
        }
    }
}

bool capabilities_suffice(const Capabilities *capabilities, const Program *program,
                          UnmetNeed *report, void *context) {
    Audit audit = {capabilities, capabilities_gl_config(capabilities, program), report, context};
    uint32_t used = program_used_timelines(program);
    unsigned reported = 0;
    for (size_t i = 1; i < program->timeline_count; i++) {
        Api api = program->timelines[i].api;
        if (!(used >> i & 1U) || reported >> api & 1U)
            continue;
        reported |= 1U << api;
        if (!capabilities->apis[api].usable)
            report_unmet(&audit, program->timelines[i].line, "%s", apis[api].title);
        else if (!capabilities_api_usable(capabilities, audit.gl_config, api))
            report_unmet(&audit, program->timelines[i].line,
                         program->profile == PROFILE_ES ? "OpenGL ES 3.1" : "OpenGL 4.5");
    }
    audit_program(&audit, program);
    audit_logs(&audit, program);
    return !audit.unmet;
}
