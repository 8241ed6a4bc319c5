#include "generator/setups.h"

#include "program/breach.h"
#include "program/setup.h"

/* An unwritten object costs the model a second copy of every object, and leaves bytes unchecked. */
enum { VARIED_ONE_IN = 4, WAY_ONE_IN = 3 };
/* Each such context compiles its own shaders. */
enum { COMPATIBILITY_ONE_IN = 32 };

/* A read that came first would carry nothing that could be checked. */
static bool is_written_before_read(const Program *program, uint32_t object) {
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (action_is_access(step->action) && step_touches(step, object))
            return !step_has_source(step) || step->source.object != object;
    }
    return false;
}

void setups_choose(Program *program, const Capabilities *capabilities, Random *random) {
    bool is_varied = random_one_in(random, VARIED_ONE_IN);
    for (uint32_t i = 0; i < program->object_count; i++) {
        Object *object = &program->objects[i];
        object->setup = 0;
        for (ObjectSetup way = 0; is_varied && way < SETUP_COUNT; way++)
            if (way == SETUP_UNWRITTEN
                    ? is_written_before_read(program, i)
                    : way == SETUP_WRITE_DISCARD || random_one_in(random, WAY_ONE_IN))
                object->setup |= 1U << way;
        object->setup = (uint8_t)object_setup(program, object);
    }
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].breach = step_breach(program, &program->steps[i]);
    /* Or the old choice would have a say in the GL configuration. */
    program->compatibility = false;
    program->compatibility =
        program->profile == PROFILE_CORE && random_one_in(random, COMPATIBILITY_ONE_IN) &&
        capabilities_have(capabilities, capabilities_gl_config(capabilities, program),
                          ABILITY_COMPATIBILITY);
}
