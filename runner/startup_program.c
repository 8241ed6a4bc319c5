#include "runner/startup_program.h"

#include "base/status.h"
#include "oracle/legality/legality.h"

#define STREAM_TO(consumer) "stream s argb 4x4 fifo=1 from=cu0 to=" consumer "\nframe o s\n"
#define PASS_TO_CL "gl0 finish\ncl0 acquire o\ncl0 release o\ncl0 finish\n"
#define FENCE_TO_CL(fence)                                                                         \
    "gl0 signal f via=" fence "\ngl0 flush\ncl0 wait f via=list\ncl0 acquire o\ncl0 release o\n"
#define EVENT_TO_GL(way)                                                                           \
    "gl0 finish\ncl0 acquire o\ncl0 release o\ncl0 signal e via=last-command\ncl0 flush\n"         \
    "gl0 wait e via=" way "\n"
#define SEMAPHORE_TO(timeline) "gl0 signal s via=semaphore list=o\n" timeline " wait s\n"

/* What follows the declaration of the object `o`, which the options end. */
typedef struct {
    const char *options, *steps;
} Recipe;

/* The compiler refuses a switch that lacks a case. */
static Recipe by_api(Api api) {
    switch (api) {
    case API_GL:
        return (Recipe){"", "gl0 check o\n"};
    case API_CL:
        return (Recipe){"", "cl0 launch add o\n"};
    case API_CUDA:
        return (Recipe){"", "cu0 launch add o\n"};
    case API_HOST:
    case API_COUNT:
        break;
    }
    fatal("there is no start-up program for API %d", api);
}

static Recipe by_bridge(Bridge bridge) {
    switch (bridge) {
    case BRIDGE_CL_HOST:
        return (Recipe){"", PASS_TO_CL};
    case BRIDGE_GL_GL:
        return (Recipe){"", "gl1 check o\n"};
    case BRIDGE_CUDA_GL:
        return (Recipe){"", "cu0 acquire o\ncu0 release o\n"};
    case BRIDGE_CL_GL:
        return (Recipe){"", PASS_TO_CL};
    case BRIDGE_CUDA_EGL:
        return (Recipe){"", "cu0 check o\n"};
    case BRIDGE_CL_EGL:
        return (Recipe){"access=read-only", PASS_TO_CL};
    case BRIDGE_EGL_STREAM:
        return (Recipe){"", STREAM_TO("cu1")};
    case BRIDGE_OPAQUE_FD:
        return (Recipe){"", "gl0 check o\n"};
    case BRIDGE_DMA_BUF:
        return (Recipe){"", "host check o\n"};
    case BRIDGE_COUNT:
        break;
    }
    fatal("there is no start-up program for bridge %d", bridge);
}

static const Recipe by_ability[ABILITY_COUNT] = {
    [ABILITY_EGL_FENCES] = {"", "gl0 signal f via=egl-fence\n"},
    [ABILITY_NATIVE_FENCES] = {"",
                               "gl0 signal f via=native-fence\ngl0 flush\ngl0 wait f via=host\n"},
    [ABILITY_CL_GL_EVENT] = {"", FENCE_TO_CL("fence")},
    [ABILITY_GL_SYNC_FROM_CL] = {"", EVENT_TO_GL("device")},
    [ABILITY_CL_EVENT_FROM_EGL] = {"access=read-only", FENCE_TO_CL("egl-fence")},
    [ABILITY_EGL_SYNC_FROM_CL] = {"access=read-only", EVENT_TO_GL("egl-device")},
    [ABILITY_WRITABLE_CL_EGL] = {"", PASS_TO_CL},
    [ABILITY_CUDA_EVENT_FROM_EGL] =
        {"", "gl0 signal f via=egl-fence\ngl0 finish\ncu0 wait f via=host\n"},
    [ABILITY_EGL_SYNC_FROM_CUDA] = {"", "cu0 signal e\ngl0 wait e via=device\n"},
    [ABILITY_GL_CONSUMER] = {"", STREAM_TO("gl0")},
    [ABILITY_GL_SEMAPHORES] = {"", "gl0 signal s via=semaphore list=o\ngl0 wait s list=o\n"},
    [ABILITY_CL_IMPORT] = {"on=gl0,cl0", SEMAPHORE_TO("cl0")},
    [ABILITY_CUDA_IMPORT] = {"on=gl0,cu0", SEMAPHORE_TO("cu0")},
    [ABILITY_MAPPED_IMPORT] = {"share=mapped", "gl0 check o\n"},
    [ABILITY_CL_GL_LEVELS] = {"levels=2", PASS_TO_CL},
};

static Recipe choose_recipe(const StartupTrial *trial) {
    if (trial->kind == TRIAL_ABILITY)
        return by_ability[trial->ability];
    if (!trial->bridge)
        return by_api(trial->api);
    if (trial->kind == TRIAL_FORMAT && apis[trial->api].import_ability)
        return by_ability[apis[trial->api].import_ability];
    if (trial->kind == TRIAL_FORMAT && trial->bridge == bridges_with(SHARING_NATIVE))
        return (Recipe){"share=egl-image on=gl0", "timeline gl1 group=1\ngl1 check o\n"};
    return by_bridge((Bridge)__builtin_ctz(trial->bridge));
}

void startup_program(const StartupTrial *trial, Program *program) {
    Recipe recipe = choose_recipe(trial);
    Text text = {0};
    Error error;
    bool is_image = trial->kind == TRIAL_FORMAT || trial->ability == ABILITY_CL_GL_LEVELS ||
                    (trial->bridge && !bridges[__builtin_ctz(trial->bridge)].buffers);
    text_format(&text, "fencepost 1\nsalt 1\ncheck sync\nprofile %s\n",
                profile_names[trial->profile]);
    if (trial->bridge != bridges_with(SHARING_FRAMES)) {
        if (is_image)
            text_format(&text, "image o %s 2d 16x16",
                        formats[trial->kind == TRIAL_FORMAT ? trial->format : FORMAT_RGBA8].name);
        else
            text_add(&text, "buffer o 256");
        text_add(&text, trial->bridge ? " bridge=" : "");
        bridge_set_print(trial->bridge, &text);
        text_format(&text, " %s\n", recipe.options);
    }
    text_format(&text, "%send\n", recipe.steps);
    if (!legality_parse(text.bytes, text.size, program, &error))
        fatal("the program of a start-up trial is not legal: %s\n%s", error.message, text.bytes);
    text_free(&text);
}
