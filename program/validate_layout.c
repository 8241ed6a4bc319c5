/* Checks shapes, levels, layers, views and pitches, in declarations and in operands. */
#include "base/memory.h"
#include "program/print.h"
#include "program/step_calls.h"
#include "program/subresource.h"
#include "program/surface.h"
#include "program/validate.h"

static bool validate_import(const Object *object, Error *error) {
    if (!object->layout.offset && !object->layout.exact_fit)
        return true;
    if (!object_is(object, SHARING_SEMAPHORES) || object_apis(object) >> API_CL & 1U)
        return error_set(error, object->line,
                         "offset= and fit= are for opaque-fd objects that OpenCL does not import");
    return object->layout.offset <= MAX_IMPORT_OFFSET ||
           error_set(error, object->line, "offset= is over the limit of %d MiB",
                     MAX_IMPORT_OFFSET >> 20);
}

static bool validate_extent(const Object *object, Error *error) {
    const Layout *layout = &object->layout;
    uint32_t line = object->line;
    if (layout->shape == SHAPE_CUBE && object->width != object->height)
        return error_set(error, line, "a cube's faces are square");
    if (layout->shape == SHAPE_3D && MAX(object->width, object->height) > MAX_3D_SIDE)
        return error_set(error, line, "'%s' is too large: the limit is %d texels a side in 3D",
                         object->name, MAX_3D_SIDE);
    if (layout->shape == SHAPE_3D && object_layers(object, layout->last_level) == 1 &&
        object->home[API_CL] != NO_TIMELINE)
        return error_set(error, line, "a 3D image in OpenCL is at least 2 deep, in every level");
    return layout->last_level < object_most_levels(object) ||
           error_set(error, line, "levels= is at most %u for this shape and size",
                     object_most_levels(object));
}

bool validate_layout(const Program *program, const Object *object, Error *error) {
    const Layout *layout = &object->layout;
    uint32_t line = object->line;
    Api origin = object_origin(object);
    if (layout->shared_level && (!object->egl_image || layout->shared_level > layout->last_level))
        return error_set(error, line,
                         "shared-level= names a level of an image with share=egl-image");
    if (!object_is_shaped(object))
        return validate_import(object, error);
    BridgeSet able = layout->shape == SHAPE_2D && !layout->last_level
                         ? bridges_with(SHARING_RESPECIFIABLE)
                         : bridges_with(SHARING_SHAPES);
    if (object->bridges & ~able || origin == API_CUDA)
        return error_set(
            error, line,
            "other shapes than 2d, levels= and storage= are for GL and OpenCL, with no "
            "bridge but gl-gl, cuda-gl and cl-gl; cuda-egl and cl-egl take storage=");
    if (object_has(object, BRIDGE_CUDA_GL) && shapes[layout->shape].is_flat)
        return error_set(error, line, "CUDA registers no %s images", shapes[layout->shape].name);
    if (origin == API_GL && program->profile == PROFILE_ES &&
        (shapes[layout->shape].is_flat || layout->shape == SHAPE_RECTANGLE))
        return error_set(error, line, "OpenGL ES has no %s images", shapes[layout->shape].name);
    if (origin == API_CL &&
        (!shapes[layout->shape].in_cl || layout->last_level || layout->is_mutable))
        return error_set(error, line,
                         "OpenCL has 1d, 2d and 3d images and arrays, with no levels= or storage=");
    if (object->egl_image && layout->shape != SHAPE_2D)
        return error_set(error, line, "share=egl-image is for 2d images");
    if (layout->is_mutable && layout->shape == SHAPE_RENDERBUFFER)
        return error_set(error, line, "storage= is for textures");
    return validate_extent(object, error) && validate_import(object, error);
}

bool validate_bounds(const Program *program, Region region, uint32_t line, Error *error) {
    const Object *object = &program->objects[region.object];
    const char *name = region_name(program, region);
    uint32_t last_layer = region.layer + (region.pitch ? 0U : region.more_layers);
    if (region.level > object->layout.last_level ||
        last_layer >= object_layers(object, region.level))
        return error_set(error, line, "'%s' has no such level or layer", name);
    if (!region.width || !region.height)
        return error_set(error, line, "the region of '%s' is empty", name);
    Surface surface = region_surface(program, region);
    uint64_t rows = (uint64_t)region.y + (region.pitch ? 1 : region.height);
    if (region.x + region_span(region) <= surface.width && rows <= surface.height)
        return true;
    return surface.kind == KIND_BUFFER
               ? error_set(error, line, "the range is outside '%s', which has %u bytes", name,
                           surface.width)
               : error_set(error, line, "the rectangle is outside '%s', which is %ux%u", name,
                           surface.width, surface.height);
}

static bool validate_texture_view(const Program *program, const View *view, Error *error) {
    const Object *object = &program->objects[view->of.object];
    ImageShape shape = object->layout.shape;
    if (object->layout.is_mutable || object->egl_image || shape == SHAPE_3D ||
        shape == SHAPE_RENDERBUFFER)
        return error_set(error, view->line,
                         "a texture-view is of an immutable texture that is not 3d or an EGLImage");
    if (!region_equal(view->of, region_all(program, view->of)) || view->of.more_layers)
        return error_set(error, view->line, "a texture-view is of a whole level and layer");
    if ((view->format == FORMAT_BGRA8) != (object->format == FORMAT_BGRA8))
        return error_set(error, view->line,
                         "a texture-view is bgra8 if and only if its texture is");
    return format_texel_size(view->format) == object_texel_size(object) ||
           error_set(error, view->line, "a texture-view keeps the size of a texel, %u bytes",
                     object_texel_size(object));
}

bool validate_view(const Program *program, const View *view, Error *error) {
    const Object *object = &program->objects[view->of.object];
    const char *kind = view_kind_names[view->kind];
    Api api = view_api(view->kind);
    uint32_t line = view->line;
    if (object->kind != (view->kind == VIEW_TEXTURE ? KIND_IMAGE : KIND_BUFFER) || view->of.pitch)
        return error_set(error, line, "a %s is of %s", kind,
                         view->kind == VIEW_TEXTURE ? "an image" : "one range of a buffer");
    /* An acquire in OpenCL covers the objects that it lists, and says nothing of their views. */
    BridgeSet able = bridges_with(SHARING_VIEWS);
    if (object->home[api] == NO_TIMELINE || object->bridges & ~able ||
        (api == API_GL && program->profile == PROFILE_ES))
        return error_set(error, line,
                         "a %s is of an object in %s, with no bridge but gl-gl, cl-host or cuda-gl",
                         kind, api == API_GL ? "desktop GL" : "OpenCL");
    if (!validate_bounds(program, view->of, line, error))
        return false;
    if (view->kind == VIEW_TEXTURE)
        return validate_texture_view(program, view, error);
    if (view->kind == VIEW_SUB_BUFFER)
        return true;
    uint32_t texel = format_texel_size(view->format);
    if (view->kind == VIEW_BUFFER_TEXTURE && !(COMMON_FORMATS >> view->format & 1U))
        return error_set(error, line, "GL has no buffer textures of %s",
                         formats[view->format].name);
    if (!(apis[api].formats >> view->format & 1U))
        return error_set(error, line, "%s has no %s images", apis[api].title,
                         formats[view->format].name);
    if (view->kind == VIEW_BUFFER_IMAGE && view->of.x)
        return error_set(error, line, "a buffer-image starts where its buffer does");
    return ((view->of.x | view->of.width) % texel == 0 &&
            view->of.width / texel <= MAX_BUFFER_TEXELS) ||
           error_set(error, line, "a %s starts and ends on whole texels, and the limit is %d", kind,
                     MAX_BUFFER_TEXELS);
}

static bool shape_suits(const Step *step, ImageShape shape, Use use) {
    /* The specification leaves images over buffers out of its list of what can be copied. */
    if (step->action == CL_COPY_IMAGE)
        return shape != SHAPE_BUFFER;
    if (actions[step->action].api != API_GL)
        return !action_has(step->action, TRAIT_IN_PLACE) ||
               subresource_shape(shape, actions[step->action].api) == SHAPE_2D;
    if (shape == SHAPE_BUFFER)
        return use == USE_IMAGE;
    if (shape == SHAPE_RENDERBUFFER)
        return use == USE_FRAMEBUFFER || step->action == GL_COPY_IMAGE;
    /* Versions of the specification differ on which coordinate is the layer. */
    if (shape == SHAPE_1D_ARRAY && step->action == GL_COPY_IMAGE)
        return false;
    return use != USE_FETCH || shape == SHAPE_2D || action_samples(step->action);
}

bool validate_takes_layers(const Program *program, Action action, Region region) {
    const Object *object = &program->objects[region.object];
    Api api = actions[action].api;
    if (!action_has(action, TRAIT_LAYERS))
        return false;
    if (object->kind == KIND_BUFFER)
        return true;
    /* GL's uploads name one face of a cube. */
    if (api == API_GL)
        return object->layout.shape != SHAPE_CUBE || !action_has(action, TRAIT_BY_DIMENSIONS);
    return subresources_per_level(object, api) == 1;
}

static bool validate_surface(const Program *program, const Step *step, Region region, Use use,
                             Error *error) {
    const Object *object = &program->objects[region.object];
    const View *view = region_view(program, region);
    ImageShape shape = region_surface(program, region).shape;
    bool sibling = timeline_has_sibling(program, step->timeline, object);
    if (view && view_api(view->kind) != actions[step->action].api)
        return error_set(error, step->line, "only %s has '%s'", apis[view_api(view->kind)].title,
                         view->name);
    if (sibling && region.level != object->layout.shared_level)
        return error_set(error, step->line, "%s has only level %u of '%s', through its EGLImage",
                         timeline_name(program, step->timeline).text, object->layout.shared_level,
                         object->name);
    if (!shape_suits(step, shape, use))
        return error_set(error, step->line, "%s cannot use '%s' in this way: its shape is %s",
                         actions[step->action].call, region_name(program, region),
                         shapes[shape].name);
    if (region.more_layers && !validate_takes_layers(program, step->action, region))
        return error_set(error, step->line, "%s takes one layer of '%s' at a time",
                         step_main_call(program, step), region_name(program, region));
    if (use == USE_FETCH && region.level && !sibling && !action_samples(step->action))
        return error_set(error, step->line, "via=draw reads level 0: use via=sample");
    return !region.pitch || action_has(step->action, TRAIT_ROWS) ||
           error_set(error, step->line,
                     "rows with a pitch are for via=rect, and pixel transfers in GL and CUDA");
}

static bool validate_rows(const Program *program, const Step *step, Error *error) {
    Rows source = region_rows(program, step->source);
    Rows target = region_rows(program, step->target);
    if (source.size != target.size)
        return error_set(error, step->line, "the source's rows have %zu bytes but the target's %zu",
                         source.size, target.size);
    if (step->source.object == step->target.object &&
        (source.pitch != target.pitch || source.gap != target.gap))
        return error_set(error, step->line, "a copy within one buffer has one pitch");
    /* OpenCL 1.2's own test for overlap refuses some others. */
    if (step->source.object == step->target.object &&
        (region_wraps(step->source) || region_wraps(step->target)))
        return error_set(
            error, step->line,
            "in a copy within one buffer, no row crosses a multiple of the pitch, nor a "
            "layer one of its own");
    uint32_t texel = MAX(region_surface(program, step->source).texel,
                         region_surface(program, step->target).texel);
    return (step->source.pitch | step->target.pitch) % texel == 0 ||
           error_set(error, step->line, "the pitch must be a multiple of the texel's %u bytes",
                     texel);
}

static bool validate_depths(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    Region source = step->source;
    Region target = step->target;
    /* A buffer with no layers of its own holds those of an image one after another. */
    bool follows = info->source != info->target &&
                   !(info->source == KIND_BUFFER ? source : target).more_layers;
    if (!follows && source.more_layers != target.more_layers)
        return error_set(error, step->line, "the source has %u layers but the target has %u",
                         region_depth(source), region_depth(target));
    return step->action != CL_COPY_IMAGE || !source.more_layers ||
           region_surface(program, source).shape == region_surface(program, target).shape ||
           error_set(error, step->line, "OpenCL copies several layers between images of one shape");
}

bool validate_surfaces(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    if (!action_is_access(step->action))
        return true;
    if ((step_has_source(step) &&
         !validate_surface(program, step, step->source, info->source_use, error)) ||
        (step_has_target(step) &&
         !validate_surface(program, step, step->target, info->target_use, error)))
        return false;
    if (!step_has_source(step) || !step_has_target(step))
        return true;
    if (step->source.object == step->target.object && step->source.view != step->target.view)
        return error_set(error, step->line,
                         "one step may not use '%s' under two names (rule VIEW-1)",
                         program->objects[step->target.object].name);
    if (step->action == GL_DISPATCH_IMAGE &&
        shape_unit_type(region_surface(program, step->source).shape) !=
            shape_unit_type(region_surface(program, step->target).shape))
        return error_set(error, step->line,
                         "a compute shader takes two images that are both 1D, 2D, rectangles or "
                         "buffer textures");
    if (step->action == CL_LAUNCH_IMAGE &&
        subresource_shape(region_surface(program, step->source).shape, API_CL) !=
            subresource_shape(region_surface(program, step->target).shape, API_CL))
        return error_set(error, step->line, "an OpenCL kernel takes two images of one shape");
    return validate_depths(program, step, error) &&
           (!(step->source.pitch | step->target.pitch) || validate_rows(program, step, error));
}
