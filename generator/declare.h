/* Chooses a program's declarations: its check mode, timelines and objects. */
#pragma once

#include "generator/access.h"

/* Generated programs stay small, since small ones run faster and make better reports. */
enum { MAX_GENERATED_OBJECTS = 12, MAX_GENERATED_TIMELINES = 4 /* per API */ };

void declare_check_mode(const Draft *draft);
/* Adds the timelines that some of the usable bridges need, and returns those bridges. */
BridgeSet declare_timelines(const Draft *draft);
/* Adds a timeline to an API, and returns it; NO_TIMELINE at the limit. */
uint8_t declare_timeline(const Draft *draft, Api api, uint8_t context);
/* Adds an object that one of `shared` shares, or a private one if that is 0. */
bool declare_object(const Draft *draft, BridgeSet shared);
/* Adds a copy of an object under a name that is free, and returns its index. */
uint32_t declare_renamed(Program *program, Object object);
/* Chooses a size, and for an image a format, that its homes support. */
bool declare_shape(const Draft *draft, Object *object);
