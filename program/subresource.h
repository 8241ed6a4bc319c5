/* How OpenCL and CUDA see an image with levels or layers. They have a handle for each subresource:
 * a level, or one layer of a level where their own images cannot have such layers. */
#pragma once

#include "program/surface.h"

/* The shape that a subresource of such an image has in the API. */
ImageShape subresource_shape(ImageShape shape, Api api);
uint32_t subresources_per_level(const Object *object, Api api);
uint32_t subresource_count(const Object *object, Api api);
/* The index of the subresource that has the region. */
uint32_t subresource_index(const Program *program, Region region, Api api);
/* All of the subresource's first layer. */
Region subresource_start(const Program *program, uint32_t object, Api api, uint32_t index);
/* The region, with its layer counted within its subresource. */
Region subresource_locate(const Program *program, Region region, Api api);
