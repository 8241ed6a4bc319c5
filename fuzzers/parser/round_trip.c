#include "fuzzers/parser/round_trip.h"

#include "program/breach.h"
#include "program/churn.h"
#include "program/parse.h"
#include "program/print.h"
#include "program/setup.h"

#include <string.h>

bool steps_equal(const Step *a, const Step *b) {
    return a->action == b->action && a->timeline == b->timeline && a->kernel == b->kernel &&
           a->element == b->element && a->literal_size == b->literal_size && a->sync == b->sync &&
           region_equal(a->source, b->source) && region_equal(a->target, b->target) &&
           a->number == b->number && a->vector_log2 == b->vector_log2 && a->excess == b->excess &&
           a->thread == b->thread && a->channel == b->channel &&
           a->listed_count == b->listed_count &&
           memcmp(a->listed, b->listed, a->listed_count) == 0 && a->amount == b->amount &&
           memcmp(a->literal, b->literal, sizeof a->literal) == 0 &&
           (a->with_next == b->with_next || !action_can_join(a->action));
}

static bool layouts_equal(const Layout *a, const Layout *b) {
    return a->shape == b->shape && a->last_level == b->last_level &&
           a->last_layer == b->last_layer && a->shared_level == b->shared_level &&
           a->is_mutable == b->is_mutable && a->offset == b->offset && a->exact_fit == b->exact_fit;
}

static bool views_equal(const View *a, const View *b) {
    return strcmp(a->name, b->name) == 0 && a->kind == b->kind && a->format == b->format &&
           region_equal(a->of, b->of);
}

static bool objects_equal(const Object *a, const Object *b) {
    return strcmp(a->name, b->name) == 0 && a->kind == b->kind && a->format == b->format &&
           a->width == b->width && a->height == b->height && a->bridges == b->bridges &&
           a->egl_image == b->egl_image && a->mapped == b->mapped && a->access == b->access &&
           a->flag == b->flag && a->stream == b->stream && a->plane == b->plane &&
           layouts_equal(&a->layout, &b->layout) && memcmp(a->home, b->home, sizeof a->home) == 0;
}

static bool streams_equal(const FrameStream *a, const FrameStream *b) {
    return strcmp(a->name, b->name) == 0 && a->layout == b->layout && a->width == b->width &&
           a->height == b->height && a->pitched == b->pitched && a->fifo == b->fifo &&
           a->producer == b->producer && a->consumer == b->consumer;
}

static bool timelines_equal(const Timeline *a, const Timeline *b) {
    return a->api == b->api && a->number == b->number && a->context == b->context &&
           a->kind == b->kind;
}

bool programs_equal(const Program *a, const Program *b) {
    bool equal = a->check == b->check && a->witnesses == b->witnesses && a->profile == b->profile &&
                 a->stream_count == b->stream_count && a->view_count == b->view_count &&
                 a->unflushed_moves == b->unflushed_moves &&
                 program_has_compatibility(a) == program_has_compatibility(b) &&
                 a->measures_leaks == b->measures_leaks && a->keeps_objects == b->keeps_objects &&
                 a->excuses_misreads == b->excuses_misreads && a->has_salt == b->has_salt &&
                 a->salt == b->salt && a->note_count == b->note_count &&
                 a->timeline_count == b->timeline_count && a->object_count == b->object_count &&
                 a->sync_count == b->sync_count && a->step_count == b->step_count;
    for (size_t i = 0; equal && i < a->note_count; i++)
        equal = strcmp(a->notes[i], b->notes[i]) == 0;
    for (size_t i = 0; equal && i < a->timeline_count; i++)
        equal = timelines_equal(&a->timelines[i], &b->timelines[i]);
    for (size_t i = 0; equal && i < a->stream_count; i++)
        equal = streams_equal(&a->streams[i], &b->streams[i]);
    for (size_t i = 0; equal && i < a->object_count; i++)
        equal = objects_equal(&a->objects[i], &b->objects[i]) &&
                object_setup(a, &a->objects[i]) == object_setup(b, &b->objects[i]);
    for (size_t i = 0; equal && i < a->view_count; i++)
        equal = views_equal(&a->views[i], &b->views[i]);
    for (size_t i = 0; equal && i < a->sync_count; i++)
        equal =
            strcmp(a->syncs[i].name, b->syncs[i].name) == 0 && a->syncs[i].kind == b->syncs[i].kind;
    for (size_t i = 0; equal && i < a->step_count; i++)
        equal = steps_equal(&a->steps[i], &b->steps[i]) &&
                step_breach(a, &a->steps[i]) == step_breach(b, &b->steps[i]) &&
                step_churn(a, &a->steps[i]) == step_churn(b, &b->steps[i]);
    return equal;
}

bool round_trip_holds(const Program *program, Error *error) {
    Text first = {0};
    Text second = {0};
    Program parsed;
    print_program(program, &first);
    bool holds = parse_program(first.bytes, first.size, &parsed, error);
    print_program(&parsed, &second);
    if (holds && strcmp(text_string(&first), text_string(&second)) != 0)
        holds = error_set(error, 0, "it prints differently once it has been parsed");
    if (holds && !programs_equal(program, &parsed))
        holds = error_set(error, 0, "it is another program once it has been parsed");
    program_free(&parsed);
    text_free(&first);
    text_free(&second);
    return holds;
}
