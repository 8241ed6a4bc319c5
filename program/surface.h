/* Where a region's bytes are. A *surface* is what a region is a rectangle of: a buffer, one layer
 * of one level of an image, or a view. An object's bytes are its levels in order, each with its
 * layers in order, and each of those row after row with no padding. */
#pragma once

#include "program/program.h"

typedef struct {
    const char *name;
    bool is_flat;    /* one texel high */
    bool has_layers; /* as many as the program says */
    bool has_levels;
    bool in_cl;
} ShapeInfo;

extern const ShapeInfo shapes[SHAPE_COUNT];
extern const char *const view_kind_names[VIEW_KIND_COUNT];

enum { CUBE_FACES = 6 };

typedef struct {
    Kind kind;
    Format format;
    ImageShape shape;
    uint32_t width, height, texel;
    size_t start; /* in the object's bytes */
} Surface;

/* A region as bytes of its object: `count` rows of `size`, each `pitch` after the last, and `gap`
 * more after each `height` of them. */
typedef struct {
    size_t start, size, count, pitch, height, gap;
} Rows;

static inline size_t rows_start(Rows rows, size_t row) {
    return rows.start + row * rows.pitch + (rows.gap ? row / rows.height * rows.gap : 0);
}

static inline uint32_t region_depth(Region region) {
    return region.more_layers + 1U;
}

Surface region_surface(const Program *program, Region region);
Rows region_rows(const Program *program, Region region);
/* Convert between a byte's index in a packed region and its offset in the object. The second
 * gives SIZE_MAX for a byte outside the region. */
size_t region_offset_of(const Program *program, Region region, size_t index);
size_t region_index_of(const Program *program, Region region, size_t offset);
/* All of each surface that the region is in. */
Region region_all(const Program *program, Region region);
/* The least region, with no view and no pitch, that has all of its bytes. */
Region region_in_object(const Program *program, Region region);
/* All of the level and layer that has this byte of the object. */
Region region_around(const Program *program, uint32_t object, size_t offset);
/* From the start of its first row to the end of its last, along x. */
static inline uint64_t region_span(Region region) {
    return (uint64_t)region.layer_pitch * region.more_layers +
           (uint64_t)region.pitch * (region.height - 1) + region.width;
}

/* Whether its rows cross multiples of its pitch, or its layers those of theirs. */
static inline bool region_wraps(Region region) {
    if (region.layer_pitch && region.x % region.layer_pitch / region.pitch + region.height >
                                  region.layer_pitch / region.pitch)
        return true;
    return region.pitch && region.x % region.pitch + region.width > region.pitch;
}

/* Whether it has texels of an image in any layer but the first. */
bool region_has_upper_layer(const Program *program, Region region);

uint32_t object_layers(const Object *object, unsigned level);
/* The number of levels in a full chain. */
unsigned object_most_levels(const Object *object);
/* Whether it is anything but a buffer, or a 2D image with one level and immutable storage. */
bool object_is_shaped(const Object *object);

static inline Api view_api(ViewKind kind) {
    return kind == VIEW_SUB_BUFFER || kind == VIEW_BUFFER_IMAGE ? API_CL : API_GL;
}

/* NULL if the region is not in one. */
static inline const View *region_view(const Program *program, Region region) {
    return region.view ? &program->views[region.view - 1] : NULL;
}

static inline const char *region_name(const Program *program, Region region) {
    return region.view ? program->views[region.view - 1].name
                       : program->objects[region.object].name;
}

/* Whether it is a texture view in another format than its texture's. */
static inline bool view_reinterprets(const Program *program, const View *view) {
    return view->kind == VIEW_TEXTURE && view->format != program->objects[view->of.object].format;
}

Region view_whole(const Program *program, size_t index);
bool object_has_view(const Program *program, uint32_t object, Api api);
/* The regions that were in it are left in its object, where they may not be valid. */
void view_remove(Program *program, size_t index);
void view_remove_all(Program *program, uint32_t object);

/* Whether a GL timeline has the object as an EGLImage sibling, which has only the shared level. */
bool timeline_has_sibling(const Program *program, uint8_t timeline, const Object *object);

/* The number of coordinates that the APIs give a texel by. A cube's faces are 2D images. */
static inline unsigned shape_dimensions(ImageShape shape) {
    return 2U - shapes[shape].is_flat + shapes[shape].has_layers;
}

/* Which of GLSL's image types an image unit gives a surface of this shape as. */
typedef enum { UNIT_2D, UNIT_1D, UNIT_RECTANGLE, UNIT_BUFFER, UNIT_TYPE_COUNT } UnitType;

UnitType shape_unit_type(ImageShape shape);

/* The format of the image that an access reads, or else of the one that it writes. */
Format step_format(const Program *program, const Step *step);
/* Whether the step writes floats that the driver must round. */
bool step_takes_excess(const Program *program, const Step *step);
