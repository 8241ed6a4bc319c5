#include "program/frames.h"

#include "program/cursor.h"

#include <stdio.h>

const char *const layout_names[LAYOUT_COUNT] = {"argb", "yuv420"};

Side frame_side(const Program *program, uint8_t timeline, const Object *frame) {
    const FrameStream *stream = &program->streams[frame->stream];
    if (timeline == stream->consumer)
        return SIDE_CONSUMER;
    if (program_same_context(program, timeline, stream->producer))
        return SIDE_PRODUCER;
    /* Only the context that connected an external texture may acquire for it. */
    return apis[program->timelines[timeline].api].compute &&
                   program_same_context(program, timeline, stream->consumer)
               ? SIDE_CONSUMER
               : SIDE_NEITHER;
}

uint32_t frame_add(Program *program, uint8_t index, const char *name, uint32_t line) {
    const FrameStream *stream = &program->streams[index];
    bool planar = stream->layout == LAYOUT_YUV420;
    uint32_t first = (uint32_t)program->object_count;
    for (uint32_t plane = 0; plane < stream_planes(stream); plane++) {
        Object object = object_blank(KIND_IMAGE);
        snprintf(object.name, sizeof object.name, planar ? "%s.%c" : "%s", name, "yuv"[plane]);
        object.format = layout_format(stream->layout);
        object.width = stream->width >> (plane > 0);
        object.height = stream->height >> (plane > 0);
        object.bridges = ONLY(EGL_STREAM);
        object.stream = index;
        object.plane = (uint8_t)plane;
        object.home[object_origin(&object)] = stream->producer;
        object.line = line;
        program_add_object(program, &object);
    }
    return first;
}

bool frame_fill_is_whole(const Program *program, const Step *step) {
    return actions[step->action].verb == VERB_FILL && !step->literal_size &&
           object_is_frame(&program->objects[step->target.object]) &&
           region_equal(step->target, region_whole(program, step->target.object));
}

uint64_t frame_file_size(const Program *program) {
    uint64_t size = 0;
    Cursor cursor = {.program = program};
    for (const Step *step; (step = cursor_next(&cursor));)
        if (frame_fill_is_whole(program, step))
            size += region_size(program, step->target);
    return size;
}
