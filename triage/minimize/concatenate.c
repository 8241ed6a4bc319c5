#include "triage/minimize/concatenate.h"

#include "oracle/legality/legality.h"
#include "program/print.h"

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

/* No two of `earlier`'s become one. False if there is no room. */
static bool map_timelines(Program *program, const Program *earlier, uint8_t *map) {
    uint32_t taken = 0;
    for (size_t i = 0; i < earlier->timeline_count; i++) {
        Timeline wanted = earlier->timelines[i];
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

static void add_declarations(Program *program, const Program *earlier, const uint8_t *map) {
    for (size_t i = 0; i < earlier->view_count; i++) {
        View view = earlier->views[i];
        make_name(program, 'w', program->view_count, view.name);
        view.of.object += (uint32_t)program->object_count;
        program->views[program->view_count++] = view;
    }
    for (size_t i = 0; i < earlier->object_count; i++) {
        Object object = earlier->objects[i];
        make_name(program, object.kind == KIND_IMAGE ? 't' : 'b', program->object_count,
                  object.name);
        for (Api api = 0; api < API_COUNT; api++)
            if (object.home[api] != NO_TIMELINE)
                object.home[api] = map[object.home[api]];
        program_add_object(program, &object);
    }
    for (size_t i = 0; i < earlier->sync_count; i++) {
        char name[MAX_NAME_SIZE];
        make_name(program, 'e', program->sync_count, name);
        program_add_sync(program, name, earlier->syncs[i].kind);
    }
}

/* `program` is what it is merged with, as that was before. */
static Step move_step(Step step, const Program *program, const uint8_t *map) {
    uint32_t objects = (uint32_t)program->object_count;
    step.timeline = map[step.timeline];
    step.thread = 0;
    step.source.object += step_has_source(&step) ? objects : 0;
    step.target.object += step_has_target(&step) ? objects : 0;
    step.source.view += step.source.view ? program->view_count : 0;
    step.target.view += step.target.view ? program->view_count : 0;
    for (size_t i = 0; i < step.listed_count; i++)
        step.listed[i] += objects;
    if (actions[step.action].sync != SYNC_NONE)
        step.sync += program->sync_count;
    return step;
}

/* Takes it through the text form, which checks it and numbers its names as a worker will. */
static bool settle(Program *program, const Capabilities *capabilities) {
    Text text = {0};
    print_program(program, &text);
    program_free(program);
    bool legal = legality_parse(text.bytes, text.size, program, &(Error){0});
    text_free(&text);
    return legal && capabilities_suffice(capabilities, program, NULL, NULL);
}

Concatenated concatenate_programs(Program *program, const Program *earlier,
                                  const Capabilities *capabilities) {
    uint8_t map[MAX_TIMELINES];
    Program both;
    if (earlier->stream_count)
        return MERGE_IMPOSSIBLE;
    program_copy(&both, program);
    Concatenated merged = MERGE_FULL;
    if (program->object_count + earlier->object_count <= MAX_OBJECTS &&
        program->view_count + earlier->view_count <= MAX_VIEWS &&
        program->sync_count + earlier->sync_count <= MAX_SYNCS &&
        program->step_count + earlier->step_count <= MAX_STEPS &&
        map_timelines(&both, earlier, map)) {
        add_declarations(&both, earlier, map);
        for (size_t i = 0; i < earlier->step_count; i++)
            program_insert_step(&both, i, move_step(earlier->steps[i], program, map));
        merged = settle(&both, capabilities) ? MERGE_DONE : MERGE_IMPOSSIBLE;
    }
    program_free(merged == MERGE_DONE ? program : &both);
    if (merged == MERGE_DONE)
        *program = both;
    return merged;
}
