#include "program/subresource.h"

ImageShape subresource_shape(ImageShape shape, Api api) {
    bool has_it = api == API_CUDA ? shape == SHAPE_3D
                                  : api != API_CL || shapes[shape].in_cl || shape == SHAPE_BUFFER;
    return has_it ? shape : SHAPE_2D;
}

uint32_t subresources_per_level(const Object *object, Api api) {
    return shapes[subresource_shape(object->layout.shape, api)].has_layers
               ? 1
               : object_layers(object, 0);
}

uint32_t subresource_count(const Object *object, Api api) {
    return (object->layout.last_level + 1U) * subresources_per_level(object, api);
}

uint32_t subresource_index(const Program *program, Region region, Api api) {
    uint32_t count = subresources_per_level(&program->objects[region.object], api);
    return region.level * count + region.layer % count;
}

Region subresource_start(const Program *program, uint32_t object, Api api, uint32_t index) {
    uint32_t count = subresources_per_level(&program->objects[object], api);
    return region_all(program,
                      (Region){object, .layer = index % count, .level = (uint8_t)(index / count)});
}

Region subresource_locate(const Program *program, Region region, Api api) {
    if (subresources_per_level(&program->objects[region.object], api) > 1)
        region.layer = 0;
    return region;
}
