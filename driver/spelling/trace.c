#include "driver/spelling/trace.h"

#include "base/memory.h"
#include "driver/spelling/spelling.h"
#include "kernels/sources.h"

#include <stdlib.h>
#include <string.h>

/* Looking further back would make long traces quadratic; an older handle just gets a new name. */
enum { REMEMBERED_HANDLES = 4096 };
/* GL's names are below this, and addresses above. */
enum { FIRST_ADDRESS = 1 << 16 };

typedef struct {
    char *noun;
    LIST(Word) handles;
} HandleKind;

struct Tracer {
    Speller speller;
    LIST(HandleKind) kinds;
    Text *outputs; /* after a call: where what it stored is told */
};

static HandleKind *kind_of(Tracer *tracer, const char *noun) {
    for (size_t i = 0; i < tracer->kinds.count; i++)
        if (strcmp(tracer->kinds.items[i].noun, noun) == 0)
            return &tracer->kinds.items[i];
    LIST_ADD(tracer->kinds, (HandleKind){memory_copy_string(noun)});
    return &tracer->kinds.items[tracer->kinds.count - 1];
}

/* A driver may give a new object the handle of one that has gone. */
static void add_handle(Tracer *tracer, const char *noun, Word value, bool is_new, Text *text) {
    HandleKind *kind = kind_of(tracer, noun);
    size_t count = kind->handles.count;
    size_t number = value < FIRST_ADDRESS ? value : 0;
    for (size_t i = count; !number && !is_new && i > 0 && count - i < REMEMBERED_HANDLES; i--)
        if (kind->handles.items[i - 1] == value)
            number = i;
    if (!number) {
        LIST_ADD(kind->handles, value);
        number = count + 1;
    }
    text_format(text, "%s%zu", noun, number);
}

static bool spell_name(Speller *speller, const char *noun, Word value, Text *text) {
    if (noun)
        add_handle((Tracer *)speller, noun, value, false, text);
    return noun;
}

static void spell_output(Speller *speller, const Output *output, Text *text) {
    Tracer *tracer = (Tracer *)speller;
    Word value = 0;
    text_add(text, output->noun ? output->noun : "result");
    if (!tracer->outputs || !output->noun)
        return;
    memcpy(&value, output->place, output->size);
    if (!value)
        return;
    text_add(tracer->outputs, ", made ");
    add_handle(tracer, output->noun, value, true, tracer->outputs);
}

/* GL takes offsets into buffers as pointers, and no offset is as large as an address. */
static void spell_pointer(Speller *speller __attribute__((unused)), Word address, Text *text) {
    if (address > INT32_MAX)
        text_add(text, "pointer");
    else
        text_format(text, "(void *)%zu", (size_t)address);
}

static void spell_source(Speller *speller __attribute__((unused)), const char *source, Text *text) {
    text_add(text, source_name(source) ? source_name(source) : "text");
}

void trace_print_place(Place place, const Plan *plan, Text *text) {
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

Tracer *trace_new(void) {
    Tracer *tracer = memory_zeroed(1, sizeof *tracer);
    tracer->speller = (Speller){spell_name, spell_output, spell_pointer, spell_source};
    return tracer;
}

void trace_free(Tracer *tracer) {
    for (size_t i = 0; i < tracer->kinds.count; i++) {
        free(tracer->kinds.items[i].noun);
        free(tracer->kinds.items[i].handles.items);
    }
    free(tracer->kinds.items);
    free(tracer);
}

void trace_call(Tracer *tracer, const Call *call, const Word *arguments, Place place,
                const Plan *plan, Text *text) {
    trace_print_place(place, plan, text);
    text_add(text, " ");
    spell_call(&tracer->speller, call, arguments, text);
}

void trace_result(Tracer *tracer, const Call *call, const Word *arguments, Word result,
                  Text *text) {
    const char *noun = spell_result_noun(call);
    int code = call->failing == FAILS_STATUS ? (int)result
               : call->failing == FAILS_LAST ? *(const int *)arguments[call->count - 1]
                                             : 0;
    const char *error = code ? call->error(call, code) : NULL;
    if (strcmp(call->result_type, "void") != 0)
        text_add(text, " = ");
    if (error)
        text_add(text, error);
    else if (noun && result)
        add_handle(tracer, noun, result, true, text);
    else if (strcmp(call->result_type, "void") != 0)
        spell_result(&tracer->speller, call, result, text);
    Text again = {0};
    tracer->outputs = text;
    if (!code)
        spell_call(&tracer->speller, call, arguments, &again);
    tracer->outputs = NULL;
    text_free(&again);
    text_add(text, "\n");
}
