#include "generator/edit/join.h"

#include <stdio.h>
#include <string.h>

static bool is_alike(const Timeline *a, const Timeline *b) {
    return a->api == b->api && a->context == b->context && a->kind == b->kind;
}

static uint8_t free_number(const Program *program, Api api) {
    uint8_t number = 0;
    for (size_t i = 0; i < program->timeline_count;) {
        bool taken = program->timelines[i].api == api && program->timelines[i].number == number;
        number += taken;
        i = taken ? 0 : i + 1;
    }
    return number;
}

/* No two of `other`'s become one. False if there is no room. */
static bool map_timelines(Program *program, const Program *other, uint8_t *map) {
    uint32_t taken = 0;
    for (size_t i = 0; i < other->timeline_count; i++) {
        Timeline wanted = other->timelines[i];
        uint8_t match = 0;
        while (match < program->timeline_count &&
               (taken >> match & 1U || !is_alike(&program->timelines[match], &wanted)))
            match++;
        if (match == MAX_TIMELINES)
            return false;
        wanted.number = free_number(program, wanted.api);
        map[i] = match < program->timeline_count ? match : program_add_timeline(program, wanted);
        taken |= 1U << match;
    }
    return true;
}

static bool has_name(const Program *program, const char *name) {
    bool has = false;
    for (size_t i = 0; i < program->object_count; i++)
        has |= object_is_named(&program->objects[i], name);
    for (size_t i = 0; i < program->sync_count; i++)
        has |= strcmp(program->syncs[i].name, name) == 0;
    for (size_t i = 0; i < program->view_count; i++)
        has |= strcmp(program->views[i].name, name) == 0;
    for (size_t i = 0; i < program->stream_count; i++)
        has |= strcmp(program->streams[i].name, name) == 0;
    return has;
}

static void make_name(const Program *program, char letter, size_t number, char *name) {
    do
        snprintf(name, MAX_NAME_SIZE, "%c%zu", letter, number++);
    while (has_name(program, name));
}

static void add_declarations(Program *program, const Program *other, const uint8_t *map) {
    for (size_t i = 0; i < other->view_count; i++) {
        View view = other->views[i];
        make_name(program, 'w', program->view_count, view.name);
        view.of.object += (uint32_t)program->object_count;
        program->views[program->view_count++] = view;
    }
    for (size_t i = 0; i < other->object_count; i++) {
        Object object = other->objects[i];
        make_name(program, object.kind == KIND_IMAGE ? 't' : 'b', program->object_count,
                  object.name);
        for (Api api = 0; api < API_COUNT; api++)
            if (object.home[api] != NO_TIMELINE)
                object.home[api] = map[object.home[api]];
        program_add_object(program, &object);
    }
    for (size_t i = 0; i < other->sync_count; i++) {
        char name[MAX_NAME_SIZE];
        make_name(program, 'e', program->sync_count, name);
        program_add_sync(program, name, other->syncs[i].kind);
    }
}

bool join_declarations(Program *program, const Program *other, Joined *joined) {
    *joined = (Joined){{0}, program->object_count, program->view_count, program->sync_count};
    if (program->object_count + other->object_count > MAX_OBJECTS ||
        program->view_count + other->view_count > MAX_VIEWS ||
        program->sync_count + other->sync_count > MAX_SYNCS ||
        !map_timelines(program, other, joined->timelines))
        return false;
    add_declarations(program, other, joined->timelines);
    return true;
}

Step join_step(const Joined *joined, Step step) {
    step.timeline = joined->timelines[step.timeline];
    step.thread = 0;
    step.source.object += step_has_source(&step) ? joined->first_object : 0;
    step.target.object += step_has_target(&step) ? joined->first_object : 0;
    step.source.view += step.source.view ? joined->first_view : 0;
    step.target.view += step.target.view ? joined->first_view : 0;
    for (size_t i = 0; i < step.listed_count; i++)
        step.listed[i] += joined->first_object;
    if (actions[step.action].sync != SYNC_NONE)
        step.sync += joined->first_sync;
    return step;
}
