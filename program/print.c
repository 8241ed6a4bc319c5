#include "program/print.h"

#include "program/breach.h"
#include "program/churn.h"
#include "program/frames.h"
#include "program/object_flags.h"
#include "program/queues.h"
#include "program/setup.h"
#include "program/surface.h"

#include <inttypes.h>
#include <string.h>

TimelineName timeline_name(const Program *program, uint8_t timeline) {
    const Timeline *named = &program->timelines[timeline];
    TimelineName name = {0};
    char *end = stpcpy(name.text, apis[named->api].prefix);
    if (named->api == API_HOST)
        return name;
    if (named->number >= 10)
        *end++ = (char)('0' + named->number / 10);
    *end = (char)('0' + named->number % 10);
    return name;
}

static void add_word(Text *text, const char *before, const char *word) {
    text_add(text, before);
    text_add(text, word);
}

static void add_number(Text *text, const char *before, uint64_t number) {
    text_add(text, before);
    text_add_number(text, number);
}

static void add_column(Text *text, const char *word, size_t width) {
    text_add(text, word);
    text_append(text, "         ", strlen(word) < width ? width - strlen(word) : 1);
}

static void print_region(const Program *program, Region region, Text *text) {
    const View *view = region_view(program, region);
    text_add(text, view ? view->name : program->objects[region.object].name);
    if (region.level)
        add_number(text, ".level", region.level);
    bool spans = region.more_layers && !region.pitch;
    if (region.layer || spans)
        add_number(text, ".layer", region.layer);
    if (spans)
        add_number(text, ":", region.layer + region_depth(region));
    if (region_equal(region, region_all(program, region)))
        return;
    Surface surface = region_surface(program, region);
    add_number(text, "[", region.x);
    add_number(text, ":", (uint64_t)region.x + region.width);
    if (region.pitch) {
        add_number(text, ",", region.height);
        add_number(text, "@", region.pitch);
    } else if (surface.kind == KIND_IMAGE && !shapes[surface.shape].is_flat) {
        add_number(text, ",", region.y);
        add_number(text, ":", (uint64_t)region.y + region.height);
    }
    if (region.layer_pitch) {
        add_number(text, ",", region_depth(region));
        add_number(text, "@", region.layer_pitch);
    }
    text_add(text, "]");
}

/* The name of an object, or of the frame whose first plane it is. */
static void print_whole_name(const Object *object, Text *text) {
    text_append(text, object->name,
                object->plane ? strlen(object->name) : strcspn(object->name, "."));
}

static void print_operands(const Program *program, const Step *step, Text *text) {
    bool in_place =
        actions[step->action].verb == VERB_LAUNCH && region_equal(step->source, step->target);
    if (step_has_source(step) && step_has_target(step) && !in_place) {
        print_region(program, step->source, text);
        text_add(text, " -> ");
    }
    print_region(program, step_subject(step), text);
}

static void print_fill_data(const Step *step, Text *text) {
    if (!step->literal_size) {
        add_number(text, " seed=", step->amount);
        return;
    }
    text_add(text, " value=");
    for (size_t i = 0; i < step->literal_size; i++)
        text_format(text, "%02x", step->literal[i]);
}

static void print_barrier(uint32_t uses, Text *text) {
    const char *separator = "";
    for (Use use = 0; use < USE_COUNT; use++) {
        if (uses >> use & 1U) {
            add_word(text, separator, use_names[use]);
            separator = ",";
        }
    }
}

static void print_arguments(const Program *program, const Step *step, Text *text) {
    switch (actions[step->action].verb) {
    case VERB_FILL:
        print_operands(program, step, text);
        print_fill_data(step, text);
        break;
    case VERB_LAUNCH:
        add_word(text, kernel_names[step->kernel], " ");
        print_operands(program, step, text);
        add_number(text, " k=", step->amount);
        break;
    case VERB_SIGNAL:
    case VERB_WAIT:
        text_add(text, program->syncs[step->sync].name);
        for (size_t i = 0; i < step->listed_count; i++)
            add_word(text, i ? "," : " list=", program->objects[step->listed[i]].name);
        break;
    case VERB_ACQUIRE:
    case VERB_RELEASE:
        print_whole_name(&program->objects[step->target.object], text);
        break;
    case VERB_BARRIER:
        print_barrier(step->amount, text);
        break;
    case VERB_STALL:
        text_add_number(text, step->amount % 1000 ? step->amount : step->amount / 1000);
        text_add(text, step->amount % 1000 ? "us" : "ms");
        break;
    default:
        print_operands(program, step, text);
    }
}

void print_type(const Step *step, Text *text) {
    add_number(text, (const char *[]){"u", "i", "f"}[step->number], (uint64_t)8 * step->element);
    if (step->vector_log2)
        add_number(text, "x", 1U << step->vector_log2);
}

static void print_aligned_step(const Program *program, const Step *step, bool align, Text *text) {
    const ActionInfo *info = &actions[step->action];
    if (action_is_block_mark(step->action)) {
        text_add(text, verb_names[info->verb]);
        if (step->action == ACTION_REPEAT)
            add_number(text, " ", step->amount);
        return;
    }
    add_column(text, timeline_name(program, step->timeline).text, align ? 5 : 0);
    if (info->verb == VERB_FLUSH || info->verb == VERB_FINISH || step->action == CL_BARRIER) {
        text_add(text, verb_names[info->verb]);
    } else {
        add_column(text, verb_names[info->verb], align ? 8 : 0);
        print_arguments(program, step, text);
    }
    if (step_has_element(step)) {
        text_add(text, " type=");
        print_type(step, text);
    }
    if (step->channel)
        add_number(text, " channel=", step->channel);
    if (step->excess)
        add_word(text, " excess=", excess_names[step->excess]);
    if (info->via)
        add_word(text, " via=", info->via);
    if (step->with_next && action_can_join(step->action))
        text_add(text, " with=next");
    if (step_breach(program, step))
        add_word(text, " breach=", breach_names[step->breach]);
    if (step_churn(program, step))
        add_word(text, " churn=", churn_names[step->churn]);
    if (step->thread)
        add_number(text, " thread=", step->thread);
}

void print_step(const Program *program, const Step *step, Text *text) {
    print_aligned_step(program, step, false, text);
}

static void print_stream(const Program *program, const FrameStream *stream, Text *text) {
    text_format(text, "stream %s %s %ux%u memory=%s fifo=%u from=%s to=%s\n", stream->name,
                layout_names[stream->layout], stream->width, stream->height,
                stream->pitched ? "pitch" : "array", stream->fifo,
                timeline_name(program, stream->producer).text,
                timeline_name(program, stream->consumer).text);
}

static void print_frame(const Program *program, const Object *object, Text *text) {
    if (object->plane)
        return;
    text_add(text, "frame  ");
    print_whole_name(object, text);
    text_format(text, " %s\n", program->streams[object->stream].name);
}

void print_shape(const Object *object, Text *text) {
    const Layout *layout = &object->layout;
    text_add(text, formats[object->format].name);
    add_word(text, " ", shapes[layout->shape].name);
    add_number(text, " ", object->width);
    if (!shapes[layout->shape].is_flat)
        add_number(text, "x", object->height);
    if (shapes[layout->shape].has_layers)
        add_number(text, layout->shape == SHAPE_3D ? "x" : " layers=", object_layers(object, 0));
    if (layout->last_level)
        add_number(text, " levels=", layout->last_level + 1U);
    if (layout->is_mutable)
        text_add(text, " storage=mutable");
}

static void print_view(const Program *program, const View *view, Text *text) {
    text_format(text, "view   %s %s ", view->name, view_kind_names[view->kind]);
    print_region(program, view->of, text);
    if (view->kind != VIEW_SUB_BUFFER)
        add_word(text, " ", formats[view->format].name);
    text_add(text, "\n");
}

static void print_object(const Program *program, const Object *object, Text *text) {
    add_word(text, object->kind == KIND_BUFFER ? "buffer " : "image  ", object->name);
    if (object->kind == KIND_IMAGE) {
        text_add(text, " ");
        print_shape(object, text);
    } else {
        add_number(text, " ", object->width);
    }
    if (object->bridges) {
        text_add(text, " bridge=");
        bridge_set_print(object->bridges, text);
    }
    if (object->egl_image)
        text_add(text, " share=egl-image");
    if (object->mapped)
        text_add(text, " share=mapped");
    if (object->layout.shared_level)
        add_number(text, " shared-level=", object->layout.shared_level);
    if (object->layout.offset)
        add_number(text, " offset=", object->layout.offset);
    if (object->layout.exact_fit)
        text_add(text, " fit=exact");
    if (object->access != ACCESS_READ_WRITE)
        add_word(text, " access=", access_names[object->access]);
    if (object->flag)
        add_word(text, " flag=", object_flag_names[object->flag]);
    const char *separator = " setup=";
    for (unsigned left = object_setup(program, object); left; left &= left - 1, separator = ",")
        add_word(text, separator, setup_names[__builtin_ctz(left)]);
    separator = " on=";
    for (Api api = 0; api < API_COUNT; api++) {
        if (object->home[api] != NO_TIMELINE) {
            add_word(text, separator, timeline_name(program, object->home[api]).text);
            separator = ",";
        }
    }
    text_add(text, "\n");
}

static void print_declarations(const Program *program, Text *text) {
    add_number(text, "fencepost ", PROGRAM_FORMAT);
    for (size_t i = 0; i < program->note_count; i++)
        add_word(text, "\n", program->notes[i]);
    add_word(text, "\ncheck ", check_mode_names[program->check]);
    if (program->witnesses != WITNESS_NORMAL)
        add_word(text, " witnesses=", witness_names[program->witnesses]);
    text_add(text, "\n");
    if (program->profile != PROFILE_CORE)
        text_format(text, "profile %s\n", profile_names[program->profile]);
    if (program_has_compatibility(program))
        text_add(text, "profile compatibility\n");
    if (program->unflushed_moves)
        text_add(text, "moves unflushed\n");
    if (program->measures_leaks)
        text_add(text, "leaks measured\n");
    if (program->keeps_objects)
        text_add(text, "objects kept\n");
    if (program->excuses_misreads)
        text_add(text, "misreads excused\n");
    if (program->has_salt)
        text_format(text, "salt 0x%016" PRIx64 "\n", program->salt);
    for (size_t i = 1; i < program->timeline_count; i++) {
        add_word(text, "timeline ", timeline_name(program, (uint8_t)i).text);
        add_word(text, " ", apis[program->timelines[i].api].context);
        add_number(text, "=", program->timelines[i].context);
        if (queue_is_out_of_order(program, i))
            add_word(text, " order=", queue_order_names[true]);
        else if (program->timelines[i].kind != QUEUE_PLAIN)
            add_word(text, " kind=", stream_kind_names[program->timelines[i].kind]);
        text_add(text, "\n");
    }
    for (size_t i = 0; i < program->stream_count; i++)
        print_stream(program, &program->streams[i], text);
    for (size_t i = 0; i < program->object_count; i++)
        (object_is_frame(&program->objects[i]) ? print_frame
                                               : print_object)(program, &program->objects[i], text);
    for (size_t i = 0; i < program->view_count; i++)
        print_view(program, &program->views[i], text);
}

static void print_whole(const Program *program, bool numbered, Text *text) {
    enum { NUMBER_COLUMN = 76 };
    print_declarations(program, text);
    text_add(text, "\n");
    size_t depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        size_t start = text->size;
        depth -= step->action == ACTION_DONE && depth;
        for (size_t level = 0; level < depth; level++)
            text_add(text, "  ");
        depth += step->action == ACTION_REPEAT;
        print_aligned_step(program, step, true, text);
        if (numbered) {
            int length = (int)(text->size - start);
            text_format(text, "%*s # %zu", length < NUMBER_COLUMN ? NUMBER_COLUMN - length : 0, "",
                        i + 1);
        }
        text_add(text, "\n");
    }
    text_add(text, "end\n");
}

void print_program(const Program *program, Text *text) {
    print_whole(program, false, text);
}

void print_numbered_program(const Program *program, Text *text) {
    print_whole(program, true, text);
}
