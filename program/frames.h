/* The frames of EGLStreams. A frame is one image for each plane. Its producer owns the storage; a
 * consumer that has acquired it reads the same contents through what the stream handed over. */
#pragma once

#include "program/program.h"

enum { MAX_PLANES = 3 };

typedef enum { SIDE_NEITHER, SIDE_PRODUCER, SIDE_CONSUMER } Side;

extern const char *const layout_names[LAYOUT_COUNT];

static inline bool object_is_frame(const Object *object) {
    return object_is(object, SHARING_FRAMES);
}

static inline uint32_t stream_planes(const FrameStream *stream) {
    return stream->layout == LAYOUT_YUV420 ? MAX_PLANES : 1;
}

static inline Format layout_format(FrameLayout layout) {
    return format_named(layout == LAYOUT_YUV420 ? "r8" : "rgba8");
}

/* The first plane of the object's frame, which stands for all in an acquire or release. */
static inline uint32_t frame_of(const Program *program, uint32_t object) {
    return object - program->objects[object].plane;
}

/* Which end of its stream a timeline is at. Those that share a context with both ends are the
 * producer's, except for the consumer itself. */
Side frame_side(const Program *program, uint8_t timeline, const Object *frame);
/* Appends a frame's planes, named NAME or NAME.y, NAME.u and NAME.v. Returns the first. */
uint32_t frame_add(Program *program, uint8_t index, const char *name, uint32_t line);
/* Whether the step writes all of a plane with salted data, which a file of frames can replace. */
bool frame_fill_is_whole(const Program *program, const Step *step);
/* The bytes that all such steps write, counting every round. */
uint64_t frame_file_size(const Program *program);
