/* How OpenCL and CUDA see an image with levels or layers. They have a handle for each *part* of it:
 * a level, or one layer of a level where their own images cannot have such layers. */
#pragma once

#include "program/surface.h"

/* The shape that a part of such an image has in the API. */
ImageShape part_shape(ImageShape shape, Api api);
uint32_t parts_in_a_level(const Object *object, Api api);
uint32_t parts_of_object(const Object *object, Api api);
/* The index of the part that has the region. */
uint32_t part_with(const Program *program, Region region, Api api);
/* All of the part's first layer. */
Region part_start(const Program *program, uint32_t object, Api api, uint32_t index);
/* The region, with its layer counted within its part. */
Region part_locate(const Program *program, Region region, Api api);
