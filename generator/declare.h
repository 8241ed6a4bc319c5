/* Chooses a program's declarations: its check mode, timelines and objects. */
#pragma once

#include "generator/access.h"

/* Generated programs stay small, since small ones run faster and make better reports. */
enum { MAX_GENERATED_OBJECTS = 12, MAX_GENERATED_TIMELINES = 4 /* per API */ };

void declare_check_mode(const Draft *draft);
/* Chooses the GL configuration and some of its bridges, adds their timelines, and returns them. */
BridgeSet declare_timelines(Draft *draft);
/* Adds a timeline to an API, and returns it; NO_TIMELINE at the limit. */
uint8_t declare_timeline(const Draft *draft, Api api, uint8_t context);
/* Adds an object that some of `shared` share, or a private one if that is 0. For egl-stream it adds
 * a stream with its frames. */
bool declare_object(const Draft *draft, BridgeSet shared);
/* Adds a copy of an object under a name that is free, and returns its index. */
uint32_t declare_renamed(Program *program, Object object);
/* Chooses a size, and for an image a format, that its homes support. A frame keeps its own. */
bool declare_shape(const Draft *draft, Object *object);
/* Images meet only if their formats agree, so most take the format of an earlier one. */
Format declare_format(const Draft *draft, FormatSet possible);
/* The letter with the first number that no object or view has. */
void declare_name(const Program *program, char letter, char name[MAX_NAME_SIZE]);
