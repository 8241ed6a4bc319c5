/* Logs the GL, EGL, OpenCL and Vulkan calls of any process, with those arguments that are the same
 * in every process. Preload build/tests/spy.so. The first thread's go to $FENCEPOST_SPY.main, and
 * those of the others to $FENCEPOST_SPY.others. */
#include "tests/faults/faults.h"

#include "driver/cl/calls.h"
#include "driver/gl/calls.h"
#include "driver/vulkan/calls.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *type;
    Word value;
} Argument;

static void note(const char *call, const Argument *arguments) {
    char path[4096];
    snprintf(path, sizeof path, "%s.%s", getenv("FENCEPOST_SPY"),
             gettid() == getpid() ? "main" : "others");
    FILE *log = strstr(call, "ProcAddr") ? NULL : fopen(path, "ae");
    if (!log)
        return;
    fputs(call, log);
    /* Addresses, GL's names, descriptors and the rounds of a slow draw differ. */
    for (; arguments->type; arguments++) {
        bool differs = arguments->value >> 32 || strcmp(arguments->type, "GLuint") == 0 ||
                       strcmp(arguments->type, "EGLClientBuffer") == 0 ||
                       (strstr(call, "FdEXT") && strcmp(arguments->type, "GLint") == 0);
        fprintf(log, differs ? " _" : " %zu", (size_t)arguments->value);
    }
    fputs("\n", log);
    fclose(log);
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define AS_NOTE(i, type) {#type, (Word)argument_##i},
#define AS_ARGUMENT(i, type) , argument_##i
#define SPY(type, spy, name, real, ...)                                                            \
    type spy(PARAMETERS(__VA_ARGS__)) {                                                            \
        note(name, (const Argument[]){EACH(AS_NOTE, __VA_ARGS__){NULL}});                          \
        return ((__typeof__(&spy))real)(TAIL(_ EACH(AS_ARGUMENT, __VA_ARGS__)));                   \
    }

/* The calls that a process takes from a platform or a device cannot be preloaded. */
#define SPY_ON_CL SPY
#define SPY_ON_CL_GL SPY
#define SPY_ON_VULKAN SPY
#define SPY_ON_CL_3(...)
#define SPY_ON_CL_EXTENSION(...)
#define SPY_ON_CL_EXTERNAL(...)
#define SPY_ON_VULKAN_DEVICE(...)
#define CALL(group, type, name, failing, needs, kinds, ...)                                        \
    SPY_ON_##group(type, name, #name, dlsym(RTLD_NEXT, #name), __VA_ARGS__)
#include "driver/cl/calls.def"
#include "driver/vulkan/calls.def"
#undef CALL

#define CALL(group, type, name, failing, needs, kinds, ...)                                        \
    SPY(static type, spy_##name, #name, eglGetProcAddress(#name), __VA_ARGS__)
#include "driver/gl/calls.def"
#undef CALL

__attribute__((constructor)) static void plant(void) {
#define CALL(group, type, name, ...) name = spy_##name;
#include "driver/gl/calls.def"
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
