#include "driver/export/runtime.h"

#include "base/embed.h"

#include <stdlib.h>
#include <string.h>

EMBED(runtime_short, "driver/export/runtime/short.inc");
EMBED(runtime_named, "driver/export/runtime/named.inc");
EMBED(runtime_plain, "driver/export/runtime/plain.inc");
EMBED(runtime_verdict, "driver/export/runtime/verdict.inc");
EMBED(runtime_model, "driver/export/runtime/model.inc");
EMBED(runtime_slack, "driver/export/runtime/slack.inc");
EMBED(runtime_timing, "driver/export/runtime/timing.inc");
EMBED(runtime_gl, "driver/export/runtime/gl.inc");
EMBED(runtime_egl, "driver/export/runtime/egl.inc");
EMBED(runtime_glx, "driver/export/runtime/glx.inc");
EMBED(runtime_cl, "driver/export/runtime/cl.inc");
EMBED(runtime_cuda, "driver/export/runtime/cuda.inc");
EMBED(runtime_vulkan, "driver/export/runtime/vulkan.inc");
EMBED(runtime_gbm, "driver/export/runtime/gbm.inc");
EMBED(runtime_gpu_memory, "driver/exec/gpu_memory.h");
EMBED(runtime_leaks, "driver/export/runtime/leaks.inc");

extern const char runtime_short[], runtime_named[], runtime_plain[], runtime_leaks[],
    runtime_verdict[], runtime_model[], runtime_slack[], runtime_timing[], runtime_gl[],
    runtime_egl[], runtime_glx[], runtime_cl[], runtime_cuda[], runtime_vulkan[], runtime_gbm[],
    runtime_gpu_memory[];

#define PIECE "//: "

void runtime_select(Vocabulary *vocabulary, bool is_plain, bool names_errors, Text *text) {
    const char *const files[] = {runtime_short,
                                 is_plain && names_errors ? runtime_named : "",
                                 is_plain ? runtime_plain : "",
                                 runtime_verdict,
                                 runtime_model,
                                 runtime_slack,
                                 runtime_timing,
                                 runtime_gl,
                                 runtime_egl,
                                 runtime_glx,
                                 runtime_cl,
                                 runtime_cuda,
                                 runtime_vulkan,
                                 runtime_gbm,
                                 runtime_gpu_memory,
                                 runtime_leaks};
    LIST(const char *) pieces = {0};
    LIST(char *) chosen = {0};
    Vocabulary defined = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (const char *next = files[i]; (next = strstr(next, PIECE));) {
            next += strlen(PIECE);
            char *name = string_format("%.*s", (int)strcspn(next, " \n"), next);
            if (++*vocabulary_count(&defined, name) == 1)
                LIST_ADD(pieces, next);
            free(name);
        }
    }
    vocabulary_free(&defined);
    while (pieces.count) {
        const char *names = pieces.items[--pieces.count];
        if (!vocabulary_has_any(vocabulary, names))
            continue;
        const char *start = strchr(names, '\n') + 1;
        const char *end = strstr(start, "\n" PIECE);
        LIST_ADD(chosen,
                 string_format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start));
        vocabulary_read(vocabulary, chosen.items[chosen.count - 1]);
    }
    while (chosen.count) {
        text_format(text, "\n%s", chosen.items[--chosen.count]);
        free(chosen.items[chosen.count]);
    }
    free(pieces.items);
    free(chosen.items);
}
