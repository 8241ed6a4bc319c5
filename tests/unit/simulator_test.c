/* The simulator's agreement means something only if it can disagree. Each program here needs every
 * one of its synchronization steps, and both the checker and the simulator must miss each. */
#include "tests/unit/simulator.h"
#include "tests/unit/support.h"

enum { RUNS = 400 };

#define GL_BUFFER "buffer b 16 bridge=gl-gl on=gl0\n"
#define GL_IMAGES                                                                                  \
    "image t r8ui 2d 4x4 bridge=gl-gl on=gl0\nimage u r8ui 2d 4x4 bridge=gl-gl on=gl0\n"
#define CL_BUFFER "buffer b 16 on=cl0\n"
#define CUDA_BUFFER "buffer b 16 on=cu0\n"
#define CL_HOST "buffer b 16 bridge=cl-host on=gl0,cl0\n"
#define CUDA_GL "buffer b 16 bridge=cuda-gl on=gl0,cu0\nbuffer c 16 on=gl0\n"
#define GL_PAIR(between) GL_BUFFER "gl0 fill b\n" between "gl1 check b\n"
#define CL_PAIR(between) CL_BUFFER "cl0 fill b\n" between "cl1 check b\n"
#define CUDA_PAIR(between) CUDA_BUFFER "cu0 fill b\n" between "cu1 check b\n"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): each program is one literal in several pieces
static const char *const minimal[] = {
    GL_PAIR("gl0 finish\n"),
    GL_PAIR("gl0 signal f\ngl0 flush\ngl1 wait f via=device\n"),
    GL_PAIR("gl0 signal f\ngl0 flush\ngl1 wait f via=host\n"),
    GL_PAIR("gl0 signal f\ngl0 flush\ngl1 wait f via=host-flush\n"),
    GL_PAIR("gl0 signal f\ngl0 wait f via=host-flush\n"),
    GL_PAIR("gl0 signal f via=egl-fence\ngl0 flush\ngl1 wait f via=device\n"),
    GL_PAIR("gl0 signal f via=egl-fence\ngl0 flush\ngl0 wait f via=host\n"),
    GL_PAIR("gl0 signal f via=egl-fence\ngl0 wait f via=host-flush\n"),
    GL_BUFFER "gl0 check b\ngl0 finish\ngl1 fill b\n",
    GL_BUFFER "gl0 fill b\ngl0 finish\ngl1 fill b\n",
    GL_BUFFER "gl0 launch add b\ngl0 barrier buffer-update\ngl0 check b\n",
    GL_BUFFER "gl0 launch add b\ngl0 barrier buffer-update\ngl0 fill b\n",
    GL_BUFFER "gl0 launch add b\ngl0 barrier shader-storage\ngl0 launch add b\n",
    GL_BUFFER "gl0 check b\ngl0 barrier shader-storage\ngl0 launch add b\n",
    GL_BUFFER "gl0 launch add b\ngl0 barrier all\ngl0 finish\ngl1 check b\n",
    GL_IMAGES "gl0 launch add t\ngl0 barrier framebuffer\ngl0 check t via=read-pixels\n"
              "gl0 barrier texture-update\ngl0 check t via=get-image\n"
              "gl0 barrier texture-fetch\ngl0 launch add t -> u via=draw\n",
    GL_IMAGES "gl0 fill t\ngl0 finish\ngl1 rebind t\ngl1 check t via=get-image\n",
    GL_IMAGES "gl0 fill t\ngl0 finish\ngl1 rebind t\ngl1 fill t[0:1,0:1] via=clear\n",
    CL_PAIR("cl0 finish\n"),
    CL_PAIR("cl0 signal e via=marker\ncl0 flush\ncl1 wait e via=device\n"),
    CL_PAIR("cl0 signal e via=last-command\ncl0 flush\ncl1 wait e via=list\n"),
    CL_PAIR("cl0 signal e\ncl1 wait e via=host\n"),
    CL_HOST "gl0 fill b\ngl0 finish\ncl0 acquire b\ncl0 launch add b\ncl0 release b\ncl0 finish\n"
            "gl0 check b\n",
    CL_HOST "gl0 fill b\ngl0 finish\nhost check b\n",
    CL_HOST "gl0 check b\ngl0 finish\nhost fill b\n",
    CUDA_PAIR("cu0 finish via=stream\n"),
    CUDA_PAIR("cu1 finish via=context\n"),
    CUDA_PAIR("cu0 signal e\ncu1 wait e via=device\n"),
    CUDA_PAIR("cu0 signal e\ncu1 wait e via=host\n"),
    CUDA_GL "gl0 fill b\ncu0 acquire b\ncu0 launch add b\ncu0 release b\ngl0 check b\n",
    CUDA_GL "gl0 launch add b\ngl0 barrier all\ncu0 acquire b\ncu0 check b\n",
    CUDA_GL "gl0 fill b\ncu0 acquire b\ncu0 signal e\ncu1 wait e\ncu1 check b\n",
    CUDA_GL "cu1 acquire b\ncu1 launch add b\ncu1 finish\ncu0 release b\ngl0 check b\n",
    CUDA_GL "gl1 fill b\ngl1 finish\ngl0 rebind b\ncu0 acquire b\ncu0 launch add b\n"
            "cu0 release b\ngl0 finish\ngl1 check b\n",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static void every_synchronization_step_is_missed(void **state) {
    (void)state;
    bool missed[ACTION_COUNT] = {false};
    for (size_t i = 0; i < COUNT_OF(minimal); i++) {
        Program program = legal_program(minimal[i]);
        EXPECT(simulate_program(&program, i, RUNS) == SIMULATION_AGREES, "whole:\n%s", minimal[i]);
        for (size_t index = 0; index < program.step_count; index++) {
            Step step = program.steps[index];
            if (!action_is_synchronization(step.action))
                continue;
            program_remove_step(&program, index);
            EXPECT(!legality_holds(&program), "legal without line %u:\n%s", step.line, minimal[i]);
            Simulation outcome = simulate_program(&program, i, RUNS);
            Verb verb = actions[step.action].verb;
            EXPECT(outcome == (verb == VERB_FLUSH || verb == VERB_SIGNAL ? SIMULATION_DEADLOCK
                                                                         : SIMULATION_WRONG_BYTES),
                   "outcome %d without line %u:\n%s", outcome, step.line, minimal[i]);
            program_insert_step(&program, index, step);
            missed[step.action] = true;
        }
        program_free(&program);
    }
    for (int action = 0; action < ACTION_COUNT; action++)
        EXPECT(missed[action] || !action_is_synchronization((Action)action), "no program needs %s",
               actions[action].call);
}

static void synchronization_in_the_wrong_place_is_no_help(void **state) {
    (void)state;
    // NOLINTBEGIN(bugprone-suspicious-missing-comma)
    static const char *const misplaced[] = {
        GL_PAIR("gl0 flush\n"),
        GL_PAIR("gl1 finish\n"),
        GL_PAIR("gl0 flush\ngl0 signal f\ngl1 wait f\n"),
        GL_PAIR("gl0 signal f\ngl0 flush\ngl2 wait f via=device\n"),
        GL_BUFFER "gl0 signal f\ngl0 fill b\ngl0 flush\ngl1 wait f\ngl1 check b\n",
        GL_BUFFER "gl0 launch add b\ngl0 barrier shader-storage\ngl0 check b\n",
        GL_BUFFER "gl0 launch add b\ngl0 barrier buffer-update\ngl0 finish\ngl1 check b\n",
        GL_BUFFER "gl0 launch add b\ngl0 finish\ngl0 barrier all\ngl1 check b\n",
        GL_IMAGES "gl0 fill t\ngl1 rebind t\ngl0 finish\ngl1 check t via=get-image\n",
        CL_PAIR("cl0 signal e\ncl0 flush\ncl2 wait e via=list\ncl2 finish\n"),
        CL_HOST "cl0 acquire b\ncl0 fill b\ncl0 finish\ncl0 release b\nhost check b\n",
        CUDA_PAIR("cu1 finish via=stream\n"),
        CUDA_GL "cu0 acquire b\ncu0 fill b\ncu0 release b\ncu1 acquire b\ncu1 check b\n",
        /* A mapping that CUDA never uses does not stand in for a barrier. */
        CUDA_GL "gl0 check b\ncu0 acquire b\ncu0 release b\ngl0 launch add c -> b\n",
    };
    // NOLINTEND(bugprone-suspicious-missing-comma)
    for (size_t i = 0; i < COUNT_OF(misplaced); i++) {
        Program program = valid_program(misplaced[i]);
        EXPECT(simulate_program(&program, i, RUNS) != SIMULATION_AGREES, "works:\n%s",
               misplaced[i]);
        EXPECT(!legality_holds(&program), "legal:\n%s", misplaced[i]);
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_synchronization_step_is_missed),
        cmocka_unit_test(synchronization_in_the_wrong_place_is_no_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
