#include "driver/trace.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *type, *noun;
} handle_types[] = {
    {"EGLDisplay", "display"},   {"EGLContext", "context"},     {"EGLSync", "fence"},
    {"EGLImage", "image"},       {"GLeglImageOES", "image"},    {"GLsync", "fence"},
    {"cl_context", "context"},   {"cl_command_queue", "queue"}, {"cl_device_id", "device"},
    {"cl_mem", "mem"},           {"cl_event", "event"},         {"cl_program", "program"},
    {"cl_kernel", "kernel"},     {"CUcontext", "context"},      {"CUstream", "stream"},
    {"CUevent", "event"},        {"CUarray", "array"},          {"CUdeviceptr", "address"},
    {"CUmodule", "module"},      {"CUfunction", "kernel"},      {"CUgraphicsResource", "resource"},
    {"CUsurfObject", "surface"}, {"CUhostFn", "function"},
};

/* Looking further back would make long traces quadratic; an older handle just gets a new name. */
enum { REMEMBERED_HANDLES = 4096 };

typedef struct {
    Word *values;
    size_t count, capacity;
} Handles;

static size_t number_of(Handles *handles, Word value) {
    for (size_t i = handles->count; i > 0 && handles->count - i < REMEMBERED_HANDLES; i--)
        if (handles->values[i - 1] == value)
            return i;
    RESERVE(handles->values, handles->capacity, handles->count + 1);
    handles->values[handles->count++] = value;
    return handles->count;
}

static bool is_type(const char *type, size_t length, const char *name) {
    return strlen(name) == length && memcmp(type, name, length) == 0;
}

static void print_value(const char *type, size_t length, Word value, Handles *handles, Text *text) {
    for (size_t i = 0; i < COUNT_OF(handle_types) && value; i++) {
        if (is_type(type, length, handle_types[i].type)) {
            text_format(text, "%s%zu", handle_types[i].noun, number_of(handles, value));
            return;
        }
    }
    /* GL takes offsets into buffers as pointers, and no offset is as large as an address. */
    if (memchr(type, '*', length) && value > INT32_MAX)
        text_add(text, "pointer");
    else if (memmem(type, length, "enum", 4) || memmem(type, length, "bitfield", 8))
        text_format(text, "0x%x", (unsigned)value);
    else
        text_format(text, "%lld", (long long)value);
}

static void print_place(Place place, const Plan *plan, Text *text) {
    static const char *const names[PHASE_COUNT] = {"idle",  "open",    "set-up",   "step",
                                                   "drain", "compare", "tear-down"};
    if (place.phase != PHASE_STEPS) {
        text_format(text, "%-13s", names[place.phase]);
        return;
    }
    const Operation *operation = &plan->operations[place.operation];
    text_format(text, "%-7s %-5u", operation->witness ? "witness" : "step", operation->index + 1);
    if (plan_is_threaded(plan))
        text_format(text, " thread %u", operation->step.thread);
}

struct Tracer {
    Handles handles;
};

Tracer *trace_new(void) {
    return memory_zeroed(1, sizeof(Tracer));
}

void trace_free(Tracer *tracer) {
    free(tracer->handles.values);
    free(tracer);
}

void trace_call(Tracer *tracer, const Call *call, const Word *arguments, Place place,
                const Plan *plan, Text *text) {
    const char *type = call->argument_types;
    print_place(place, plan, text);
    text_format(text, " %s(", call->name);
    for (size_t j = 0; j < call->count; j++) {
        size_t length = strcspn(type, ",");
        text_add(text, j ? ", " : "");
        print_value(type, length, arguments[j], &tracer->handles, text);
        type += length + strspn(type + length, ", ");
    }
    text_add(text, ")");
}

void trace_result(Tracer *tracer, const Call *call, const Word *arguments __attribute__((unused)),
                  Word result, Text *text) {
    if (strcmp(call->result_type, "void") != 0) {
        text_add(text, " = ");
        print_value(call->result_type, strlen(call->result_type), result, &tracer->handles, text);
    }
    text_add(text, "\n");
}

void trace_print(const Record *record, const Plan *plan, Text *text) {
    Tracer *tracer = trace_new();
    for (const Passage *passage = record->passages; passage < record->passages + record->count;
         passage++) {
        trace_call(tracer, passage->call, passage->arguments, passage->place, plan, text);
        trace_result(tracer, passage->call, passage->arguments, passage->result, text);
    }
    trace_free(tracer);
}
