/* Names variables after the timelines, objects and steps of the program. */
#include "driver/export/recorder.h"

#include "driver/cl/state.h"
#include "driver/gl/state.h"
#include "program/print.h"

#if HAVE_CUDA
#include "driver/cuda/state.h"
#endif

#include <stdlib.h>

/* What several have in common is named after the first. */
static void name(Symbols *symbols, Word value, const char *owner, const char *noun) {
    Symbol *symbol = symbols_find(symbols, value);
    if (!symbol || !symbol->type || symbol->is_named)
        return;
    free(symbol->text);
    symbol->text = string_format("%s_%s", owner, noun);
    symbol->is_named = true;
}

static void name_timeline(Symbols *symbols, const Lane *lane, uint8_t index) {
    TimelineName own = timeline_name(lane->program, index);
    const char *owner = own.text;
    if (lane->gl && lane->gl->contexts[index]) {
        const GlContext *helper = lane->gl->helpers[index];
        name(symbols, (Word)lane->gl->contexts[index]->handle, owner, "context");
        name(symbols, lane->gl->contexts[index]->slow_target, owner, "stall_target");
        name(symbols, lane->gl->contexts[index]->slow_shader, owner, "stall_program");
        name(symbols, helper ? (Word)helper->handle : 0, owner, "stall_context");
        name(symbols, lane->gl->logs[index], owner, "log");
        const GlContext *context = lane->gl->contexts[index];
        name(symbols, context->buffer_shader, owner, "buffer_program");
        for (size_t unit = 0; unit < UNIT_TYPE_COUNT; unit++)
            for (size_t i = 0; i < FORMAT_COUNT; i++)
                name(symbols, context->image_shaders[unit][i], owner, "image_program");
        for (size_t i = 0; i < CHANNEL_TYPE_COUNT; i++)
            name(symbols, context->draw_shaders[i], owner, "draw_program");
        for (size_t input = 0; input < INPUT_SHADER_COUNT; input++)
            for (size_t i = 0; i < CHANNEL_TYPE_COUNT; i++)
                name(symbols, context->input_shaders[input][i], owner, "input_program");
    }
    if (lane->cl && lane->cl->timelines[index].context) {
        const ClTimeline *cl = &lane->cl->timelines[index];
        name(symbols, (Word)cl->context->handle, owner, "context");
        name(symbols, (Word)cl->context->helpers[index], owner, "stall_queue");
        name(symbols, (Word)cl->queue, owner, "queue");
        name(symbols, (Word)cl->log, owner, "log");
    }
#if HAVE_CUDA
    if (lane->cuda && lane->cuda->timelines[index].context) {
        const CudaTimeline *cuda = &lane->cuda->timelines[index];
        name(symbols, (Word)cuda->context->handle, owner, "context");
        name(symbols, (Word)cuda->context->on_buffer, owner, "on_buffer");
        name(symbols, (Word)cuda->context->on_image, owner, "on_image");
        name(symbols, (Word)cuda->context->drained, owner, "drained");
        name(symbols, (Word)cuda->context->helpers[index].stream, owner, "stall_stream");
        name(symbols, (Word)cuda->stream, owner, "stream");
        name(symbols, cuda->log, owner, "log");
    }
#endif
}

static void name_object(Symbols *symbols, const Lane *lane, uint32_t index) {
    const char *owner = lane->program->objects[index].name;
    name(symbols, (Word)lane->hosted[index], owner, "mapping");
    for (size_t group = 0; lane->gl && group < MAX_CONTEXTS; group++) {
        char *noun = group ? string_format("gl_group%zu", group) : memory_copy_string("gl");
        name(symbols, lane->gl->objects[index].names[group], owner, noun);
        free(noun);
    }
    if (lane->gl)
        name(symbols, (Word)lane->gl->objects[index].image, owner, "egl_image");
    if (lane->cl)
        name(symbols, (Word)*cl_parts(lane, index), owner, "cl");
#if HAVE_CUDA
    if (lane->cuda) {
        const CudaObject *cuda = &lane->cuda->objects[index];
        name(symbols, (Word)cuda->resource, owner, "resource");
        name(symbols, cuda->pointer, owner, "cuda");
        name(symbols, (Word)cuda->array, owner, "cuda");
    }
#endif
}

void names_give(Symbols *symbols, const Lane *lane) {
    for (size_t i = 0; i < lane->program->timeline_count; i++)
        name_timeline(symbols, lane, (uint8_t)i);
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        name_object(symbols, lane, i);
    for (size_t i = 0; i < lane->program->view_count; i++) {
        name(symbols, lane->gl ? lane->gl->views[i] : 0, lane->program->views[i].name, "gl");
        name(symbols, lane->cl ? (Word)lane->cl->views[i] : 0, lane->program->views[i].name, "cl");
    }
}

char *names_in_step(const Plan *plan, const Operation *operation, const char *noun) {
    const Step *step = &operation->step;
    if (actions[step->action].verb == VERB_SIGNAL)
        return string_format("%s_%s", plan->program->syncs[step->sync].name, noun);
    if (actions[step->action].verb == VERB_ACQUIRE)
        return string_format("%s_%s", plan->program->objects[step->target.object].name, noun);
    return string_format("step%u_%s", operation->index + 1, noun);
}
