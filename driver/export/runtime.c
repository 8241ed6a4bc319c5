#include "driver/export/runtime.h"

#include "base/embed.h"

#include <stdlib.h>
#include <string.h>

EMBED(support_verdict, "driver/export/runtime/verdict.inc");
EMBED(support_model, "driver/export/runtime/model.inc");
EMBED(support_slack, "driver/export/runtime/slack.inc");
EMBED(support_timing, "driver/export/runtime/timing.inc");
EMBED(support_gl, "driver/export/runtime/gl.inc");
EMBED(support_egl, "driver/export/runtime/egl.inc");
EMBED(support_glx, "driver/export/runtime/glx.inc");
EMBED(support_cl, "driver/export/runtime/cl.inc");
EMBED(support_cuda, "driver/export/runtime/cuda.inc");
EMBED(support_vulkan, "driver/export/runtime/vulkan.inc");
EMBED(support_gbm, "driver/export/runtime/gbm.inc");
EMBED(support_gpu_memory, "driver/exec/gpu_memory.h");
EMBED(support_leaks, "driver/export/runtime/leaks.inc");

extern const char support_leaks[], support_verdict[], support_model[], support_slack[],
    support_timing[], support_gl[], support_egl[], support_glx[], support_cl[], support_cuda[],
    support_vulkan[], support_gbm[], support_gpu_memory[];

#define PIECE "//: "

void support_select(Vocabulary *vocabulary, Text *text) {
    const char *const files[] = {support_verdict, support_model,  support_slack, support_timing,
                                 support_gl,      support_egl,    support_glx,   support_cl,
                                 support_cuda,    support_vulkan, support_gbm,   support_gpu_memory,
                                 support_leaks};
    LIST(const char *) pieces = {0};
    LIST(char *) chosen = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (const char *next = files[i]; (next = strstr(next, PIECE));)
            LIST_ADD(pieces, next += strlen(PIECE));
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
