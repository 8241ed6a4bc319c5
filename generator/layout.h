/* Chooses how objects are laid out, their views, and the surfaces and pitches that steps use. */
#pragma once

#include "generator/access.h"

/* For an object that has its size, sharing and homes. Most stay plain. It may change the size. */
void layout_choose(const Draft *draft, Object *object);
/* Gives some objects a view or two, in place of those that they had. */
void layout_choose_views(const Draft *draft, uint32_t object);
/* The object, or now and then one of the views of it that this API has. */
Region layout_choose_name(const Draft *draft, uint32_t object, Api api);
/* All of one of the surfaces that the timeline has under this name. */
Region layout_choose_surface(const Draft *draft, uint8_t timeline, Region name);
/* A pitch for this many rows of this size within `room` bytes, which hold them unpadded. */
uint32_t layout_choose_pitch(Random *random, Region rows, uint32_t room, uint32_t unit);
