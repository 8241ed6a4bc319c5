/* An object's `setup=`: the ways in which making it differs from the usual one. Like churn, a way
 * that an edit has left unfit counts as none. docs/programs.md describes them. */
#pragma once

#include "program/program.h"

extern const char *const setup_names[SETUP_COUNT];

/* A set, with a bit for each ObjectSetup. */
unsigned object_setup(const Program *program, const Object *object);

static inline bool object_has_setup(const Program *program, const Object *object,
                                    ObjectSetup setup) {
    return object->setup >> setup & 1U && object_setup(program, object) >> setup & 1U;
}

/* CUDA may not read an object that it has promised only to write, not even to check it. */
static inline bool setup_forbids_reading(const Program *program, uint32_t object, Api api) {
    return api == API_CUDA &&
           object_has_setup(program, &program->objects[object], SETUP_WRITE_DISCARD);
}

/* Refuses a way that does not fit, as a file must not have one. */
bool setup_validate(const Program *program, Error *error);
