#include "finding/calls.h"

#include "base/dir.h"
#include "finding/json.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A trace gives the place in so many columns, and then perhaps a thread. */
enum { PLACE_WIDTH = 13 };

typedef struct {
    char place[48];
    const char *call;
    bool is_step, is_kept;
} Line;

typedef LIST(Line) TraceLines;

static bool is_any(const char *call, const char *const *patterns, size_t count) {
    char name[CALL_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(call, "("), call);
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* Whether it gives an object its storage or shares it, and so has its size, format and flags. */
static bool makes_object(const char *call) {
    static const char *const patterns[] = {"gl*Storage*",
                                           "glTexImage*",
                                           "glBufferData",
                                           "glTextureView*",
                                           "glTexBufferRange*",
                                           "glImportMemory*",
                                           "glMapBufferRange",
                                           "glEGLImageTarget*",
                                           "eglCreateImage*",
                                           "eglCreateStream*",
                                           "*Connect*",
                                           "clCreate*Buffer*",
                                           "clCreateImage*",
                                           "clCreateFrom*",
                                           "clCreateCommandQueue*",
                                           "cuMemAlloc*",
                                           "cuArray*Create*",
                                           "cuGraphics*Register*",
                                           "cuImportExternalMemory",
                                           "cuExternalMemory*",
                                           "cuStreamCreate*",
                                           "vkBind*",
                                           "vkMapMemory",
                                           "gbm_bo_create*"};
    return is_any(call, patterns, COUNT_OF(patterns)) && !strstr(call, "GL_STREAM_READ");
}

/* Bookkeeping, and what builds the kernels and shaders in a process's first run. */
static bool is_routine(const char *call) {
    static const char *const patterns[] = {
        "clRetainEvent",        "clReleaseEvent", "clGet*Info",      "cl*Program*",
        "glGetError",           "gl*Shader*",     "gl[CL]*Program",  "glGetProgram*",
        "glGetUniformLocation", "glGen*",         "glTexParameteri", "glGet*Parameter*",
        "eglBindAPI",           "cuModule*"};
    return is_any(call, patterns, COUNT_OF(patterns));
}

static bool is_call_of(const Line *line, const Finding *finding) {
    return string_starts_with(line->call, finding->call);
}

/* False for a line that the driver printed. */
static bool read_line(const char *text, Line *line) {
    static const char *const phases[] = {"set-up ", "step ",    "witness ",
                                         "drain ",  "compare ", "tear-down "};
    size_t phase = 0;
    while (phase < COUNT_OF(phases) && !string_starts_with(text, phases[phase]))
        phase++;
    /* A call that another thread's interrupted is printed again. */
    if (phase == COUNT_OF(phases) || strlen(text) <= PLACE_WIDTH || !strchr(text, '(') ||
        fnmatch("*) ...", text, 0) == 0)
        return false;
    static const char *const places[] = {"set-up",     "step",      "read-back",
                                         "final wait", "read-back", "tear-down"};
    unsigned long number = strtoul(text + strlen(phases[phase]), NULL, 10);
    *line = (Line){.call = text + PLACE_WIDTH + 1, .is_step = number};
    int length = snprintf(line->place, sizeof line->place, "%s", places[phase]);
    if (number)
        length +=
            snprintf(line->place + length, sizeof line->place - (size_t)length, " %lu", number);
    if (string_starts_with(line->call, "thread ")) {
        char *end = NULL;
        number = strtoul(line->call + strlen("thread "), &end, 10);
        snprintf(line->place + length, sizeof line->place - (size_t)length, ", thread %lu", number);
        line->call = end + (*end == ' ');
    }
    return true;
}

static bool is_mentioned(const char *handle, const Line *line, const Line *end) {
    for (; line < end; line++)
        for (const char *at = line->call; line->is_kept && (at = strstr(at, handle)); at++)
            if (!isdigit((unsigned char)at[strlen(handle)]))
                return true;
    return false;
}

/* OpenCL's logs are buffers like any other, and are there whether or not a line shows their use. */
static bool is_unused_buffer(const Line *line, const Line *end, const Finding *finding) {
    const char *result = strrchr(line->call, ' ');
    return finding->step && string_starts_with(line->call, "clCreateBuffer(") && result &&
           !is_mentioned(result + 1, line + 1, end);
}

/* A GL call that gives storage names its object only in the bind before it. */
static void keep_bind(const Line *first, Line *line) {
    const char *arguments = line->call + strcspn(line->call, "(");
    size_t length = strcspn(arguments, ",");
    if (!string_starts_with(line->call, "gl") || !string_starts_with(arguments, "(GL_"))
        return;
    while (line > first && !(--line)->is_step) {
        if (string_starts_with(line->call, "glBind") &&
            strncmp(line->call + strcspn(line->call, "("), arguments, length) == 0) {
            line->is_kept = true;
            return;
        }
    }
}

static void choose(TraceLines *lines, const Finding *finding) {
    Line *end = lines->items + lines->count;
    bool lacks_call = !finding->step || finding->kind != FINDING_MISMATCH;
    for (const Line *line = lines->items; line < end; line++)
        lacks_call &= !(finding->step && line->is_step && is_call_of(line, finding));
    for (Line *line = end; line-- > lines->items;) {
        bool is_set_up = strcmp(line->place, "set-up") == 0;
        if (line->is_step) {
            line->is_kept = is_call_of(line, finding) ||
                            (!is_routine(line->call) &&
                             (finding->kind == FINDING_MISMATCH || *line->place == 's'));
        } else if ((lacks_call && is_call_of(line, finding)) ||
                   (is_set_up && makes_object(line->call) &&
                    !is_unused_buffer(line, end, finding))) {
            lacks_call &= !is_call_of(line, finding);
            line->is_kept = true;
            keep_bind(lines->items, line);
        }
    }
}

/* Of a line that is not the first. */
static bool repeats_bind(const Line *line) {
    return string_starts_with(line->call, "glBind") && line[-1].is_kept &&
           strcmp(line->call, line[-1].call) == 0 && strcmp(line->place, line[-1].place) == 0;
}

static json_t *describe(const Line *line) {
    Text call = {0};
    const char *zero = strstr(line->call, ") = 0");
    const char *rest = zero ? zero + strlen(") = 0") : NULL;
    const char *success = string_starts_with(line->call, "cl")   ? "CL_SUCCESS"
                          : string_starts_with(line->call, "cu") ? "CUDA_SUCCESS"
                          : string_starts_with(line->call, "vk") ? "VK_SUCCESS"
                                                                 : NULL;
    if (rest && success && (!*rest || *rest == ','))
        text_format(&call, "%.*s) = %s%s", (int)(zero - line->call), line->call, success, rest);
    else
        text_add(&call, line->call);
    json_t *value =
        json_pack("{ss so}", "place", line->place, "call", json_from_foreign(text_string(&call)));
    text_free(&call);
    return value;
}

/* A call that never returns has no end of line before what the driver prints as it dies. */
static void cut_driver_output(char *call) {
    char *next = strchr(call, '(');
    for (int depth = 0; next && *next; next++) {
        depth += (*next == '(') - (*next == ')');
        if (!depth && next[1] != ' ' && next[1] != ',')
            next[1] = '\0';
        if (!depth)
            return;
    }
}

json_t *calls_from_trace(const char *trace, const Finding *finding) {
    TraceLines lines = {0};
    char *copy = memory_copy_string(trace);
    json_t *calls = json_array();
    for (char *rest = copy, *text;
         (text = strsep(&rest, "\n")) && !string_starts_with(text, "It failed, and runs again");) {
        Line line;
        cut_driver_output(text);
        if (read_line(text, &line))
            LIST_ADD(lines, line);
    }
    if (lines.count)
        choose(&lines, finding);
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].is_kept && !(i && repeats_bind(&lines.items[i])))
            json_array_append_new(calls, describe(&lines.items[i]));
    free(lines.items);
    free(copy);
    return calls;
}
