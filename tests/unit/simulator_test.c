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
#define CL_GL "buffer b 16 bridge=cl-gl on=gl0,cl0\n"
#define CL_EGL "image b r8ui 2d 4x4 bridge=cl-egl on=gl0,cl0\n"
#define CUDA_EGL "image b r8ui 2d 4x4 bridge=cuda-egl on=gl0,cu0\n"
#define IMPORTED "buffer b 16 bridge=opaque-fd on=gl0,cl0,cu0\n"
#define MAPPED "image b r8ui 2d 4x4 bridge=opaque-fd share=mapped on=gl0\n"
#define DMA_BUF "image b r8 2d 4x4 bridge=dma-buf on=gl0\n"
#define STREAM(options) "stream s " options " from=cu0\nframe u s\nframe v s\n"
#define TO_CL(between) "gl0 fill b\n" between "cl0 acquire b\ncl0 check b\n"
#define FROM_CL(between)                                                                           \
    "cl0 acquire b\ncl0 check b\ncl0 fill b\ncl0 release b\n" between "gl0 check b\n"
#define LINKED(via) "cl0 signal e via=last-command\ncl0 flush\ngl0 wait e via=" via "\n"
#define EGL_FENCE "gl0 signal f via=egl-fence\ngl0 flush\n"
#define GL_PAIR(between) GL_BUFFER "gl0 fill b\n" between "gl1 check b\n"
#define CL_PAIR(between) CL_BUFFER "cl0 fill b\n" between "cl1 check b\n"
#define ANY_ORDER(between)                                                                         \
    "timeline cl0 order=any\n" CL_BUFFER "cl0 fill b\n" between "cl0 check b\n"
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
    ANY_ORDER("cl0 barrier\n"),
    ANY_ORDER("cl0 finish\n"),
    ANY_ORDER("cl0 signal e via=marker\ncl0 wait e via=list\n"),
    ANY_ORDER("cl0 signal e via=last-command\ncl0 wait e via=device\n"),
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
    GL_PAIR("gl0 signal f via=native-fence\ngl0 flush\ngl1 wait f via=device\n"),
    GL_PAIR("gl0 signal f via=native-fence\ngl0 flush\ngl1 wait f via=host\n"),
    GL_PAIR("gl0 signal f via=native-fence\ngl0 flush\ngl1 wait f via=poll\n"),
    GL_BUFFER "gl0 launch add b\ngl0 barrier buffer-update\ngl0 check b via=map\n",
    CL_GL TO_CL("gl0 finish\n"),
    CL_GL TO_CL("gl0 signal f\ngl0 flush\ncl0 wait f via=list\n"),
    CL_GL TO_CL("gl0 signal f\ngl0 flush\ncl0 wait f via=host\n"),
    CL_GL FROM_CL("cl0 finish\n"),
    CL_GL "gl0 launch add b\ngl0 barrier all\ncl0 acquire b via=implicit\ncl0 launch add b\ncl0 "
          "release b via=implicit\ngl0 check b\n",
    CL_EGL TO_CL("gl0 finish\n"),
    CUDA_EGL "gl0 fill b\ngl0 finish\ncu0 launch add b\ncu0 finish\ngl0 rebind b\ngl0 check b "
             "via=get-image\n",
    CUDA_EGL "cu0 fill b\ncu0 signal e\ngl0 wait e via=device\ngl0 check b\n",
    CUDA_EGL "cu0 fill b\ncu0 signal e\ngl0 wait e via=host\ngl0 check b\n",
    CUDA_EGL
    "gl0 fill b\ngl0 signal f via=egl-fence\ngl0 flush\ncu0 wait f via=device\ncu0 check b\n",
    CUDA_EGL
    "gl0 fill b\ngl0 signal f via=egl-fence\ngl0 flush\ncu0 wait f via=host\ncu0 check b\n",
    IMPORTED "gl0 launch add b\ngl0 barrier all\ngl0 signal s via=semaphore list=b\ncu0 wait "
             "s\ncu0 launch add b\ncu0 signal r via=semaphore\ngl0 wait r list=b\ngl0 check b\n",
    IMPORTED
    "gl0 fill b\ngl0 signal s via=semaphore list=b\ncl0 wait s\ncl0 acquire b\ncl0 launch add "
    "b\ncl0 release b\ncl0 signal r via=semaphore\ncl0 flush\ngl0 wait r list=b\ngl0 check b\n",
    MAPPED
    "gl0 fill b\ngl0 finish\nhost check b\nhost fill b\ngl0 rebind b\ngl0 check b via=get-image\n",
    DMA_BUF "gl0 check b\ngl0 finish\nhost fill b via=mmap\n",
    DMA_BUF "gl0 launch add b\ngl0 barrier all\ngl0 finish\nhost check b\n",
    STREAM("yuv420 2x2 to=cu1") "cu0 fill u.v\ncu0 release u\ncu1 acquire u\ncu1 check u.v\ncu1 "
                                "release u\ncu0 release v\ncu1 acquire v\ncu1 release v\ncu0 "
                                "acquire u\ncu0 launch add u.v\n",
    "profile es\nimage t rgba8 2d 2x2\n" STREAM(
        "argb 2x2 fifo=0 to=gl0") "cu0 fill u\ncu0 release u\ngl0 acquire u\ngl0 launch add u -> "
                                  "t\ngl0 release u\ncu0 release v\ngl0 acquire v\ngl0 launch add "
                                  "v -> t\n",
    CL_GL FROM_CL(LINKED("device")),
    CL_GL FROM_CL(LINKED("host")),
    CL_GL FROM_CL(LINKED("egl-device")),
    CL_EGL FROM_CL(LINKED("egl-host")),
    CL_EGL TO_CL(EGL_FENCE "cl0 wait f via=list\n"),
    CL_EGL TO_CL(EGL_FENCE "cl0 wait f via=host\n"),
};

/* A stream's calls fail when they are out of turn, as does a link to the wrong event. */
static bool is_expected(Simulation outcome, const Program *program, size_t index, Step removed) {
    Verb verb = actions[removed.action].verb;
    bool linked = index < program->step_count && program->steps[index].action == CL_SIGNAL_EVENT;
    if (actions[removed.action].bridges & ONLY(EGL_STREAM) ||
        (verb == VERB_ACQUIRE && index &&
         action_has(program->steps[index - 1].action, TRAIT_LINKED)) ||
        (verb == VERB_RELEASE && linked))
        return outcome != SIMULATION_AGREES;
    return outcome == (verb == VERB_FLUSH || verb == VERB_SIGNAL ? SIMULATION_DEADLOCK
                                                                 : SIMULATION_WRONG_BYTES);
}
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
            EXPECT(is_expected(outcome, &program, index, step), "outcome %d without line %u:\n%s",
                   outcome, step.line, minimal[i]);
            program_insert_step(&program, index, step);
            missed[step.action] = true;
        }
        program_free(&program);
    }
    for (int action = 0; action < ACTION_COUNT; action++)
        EXPECT(missed[action] || !action_is_synchronization((Action)action), "no program needs %s",
               actions[action].call);
}

/* No byte goes wrong in these: a call fails. */
static void a_change_of_state_needs_order(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"check b via=map", "check b"},
        {"check b", "check b via=map"},
        {"fill b via=recreate", "rebind b"},
        {"rebind b", "fill b via=recreate"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char *body =
            string_format(GL_BUFFER "gl0 %s\ngl0 finish\ngl1 %s\n", pairs[i][0], pairs[i][1]);
        Program program = legal_program(body);
        EXPECT(simulate_program(&program, i, RUNS) == SIMULATION_AGREES, "whole:\n%s", body);
        program_remove_step(&program, 1);
        EXPECT(!legality_holds(&program) &&
                   simulate_program(&program, i, RUNS) == SIMULATION_DEADLOCK,
               "it works without the finish:\n%s", body);
        program_free(&program);
        free(body);
    }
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
        "timeline cu0 kind=legacy\ntimeline cu1 kind=priority\n" CUDA_PAIR(""),
        "timeline cu0 kind=blocking\ntimeline cu1 kind=per-thread\n" CUDA_PAIR(""),
        ANY_ORDER("cl0 signal e\n"),
        ANY_ORDER("cl0 signal e\ncl0 wait e via=list\ncl0 signal f\n"),
        ANY_ORDER("cl1 signal e\ncl1 flush\ncl0 wait e via=list\ncl0 barrier\n"),
        ANY_ORDER("buffer d 4\ncl0 fill d\ncl0 signal e via=last-command\ncl0 wait e via=host\n"),
        CUDA_GL "cu0 acquire b\ncu0 fill b\ncu0 release b\ncu1 acquire b\ncu1 check b\n",
        /* A mapping that CUDA never uses does not stand in for a barrier. */
        CUDA_GL "gl0 check b\ncu0 acquire b\ncu0 release b\ngl0 launch add c -> b\n",
        /* Implicit cl-gl covers the home context's uses, and not its waits or fences. */
        CL_GL "gl1 fill b\ngl1 signal f\ngl1 flush\ngl0 wait f\ncl0 acquire b via=implicit\ncl0 "
              "check b\n",
        CL_GL "cl0 acquire b\ncl0 fill b\ncl0 release b via=implicit\ngl0 finish\ngl0 check b\ngl1 "
              "check b\n",
        "image t r8ui 2d 4x4 bridge=cl-gl on=gl0,cl0\ncl0 acquire t\ncl0 fill t\ncl0 release t "
        "via=implicit\ngl0 finish\ngl1 rebind t\ncl0 finish\ngl1 check t via=get-image\n",
        CL_GL "cl0 acquire b\ncl0 release b\ncl0 signal e\ncl0 flush\ngl0 wait e\n",
        CL_GL "gl0 signal f\ngl0 flush\ncl0 wait f via=list\ncl0 signal e\n",
        IMPORTED "gl0 launch add b\ngl0 signal s via=semaphore list=b\ngl0 barrier all\ncu0 wait "
                 "s\ncu0 check b\n",
        IMPORTED "gl0 fill b\ngl0 signal s via=semaphore\ncu0 wait s\ncu0 check b\n",
        IMPORTED "gl0 signal s via=semaphore list=b\ncu0 wait s\ncu0 fill b\ncu0 signal r "
                 "via=semaphore\ngl0 wait r\ngl0 check b\n",
        IMPORTED "repeat 2\ncu0 signal s via=semaphore\ncu1 wait s\ndone\n",
        STREAM("argb 2x2 to=cu1") "cu0 release u\ncu0 release v\n",
        STREAM(
            "argb 2x2 fifo=0 to=cu1") "cu0 release u\ncu0 release v\ncu1 acquire u\ncu1 check u\n",
        STREAM("argb 2x2 to=cu1") "cu0 release u\ncu1 acquire u\ncu1 release u\ncu0 acquire u\n",
        STREAM("argb 2x2 to=cu1") "cu2 fill u\ncu0 release u\ncu1 acquire u\ncu1 check u\n",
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
        cmocka_unit_test(a_change_of_state_needs_order),
        cmocka_unit_test(synchronization_in_the_wrong_place_is_no_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
