/* Writes a rehearsal's calls down as statements, and answers them with symbols. */
#include "driver/export/recorder.h"

#include "driver/backend/backend.h"
#include "kernels/sources.h"
#include "oracle/rerunnable.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

static Scribe *scribe_of(Speller *speller) {
    return (Scribe *)((char *)speller - offsetof(Scribe, speller));
}

static Scribe *enter(const Door *door) {
    Scribe *scribe = (Scribe *)door->script;
    pthread_mutex_lock(&scribe->lock);
    scribe->place = door->beacon->place;
    if (!scribe->has_named && scribe->place.phase > PHASE_SETUP &&
        scribe->place.phase < PHASE_TEARDOWN) {
        names_give(&scribe->symbols, scribe->lane);
        scribe->has_named = true;
    }
    return scribe;
}

static void leave(Scribe *scribe) {
    pthread_mutex_unlock(&scribe->lock);
}

static const Operation *operation_in_hand(const Scribe *scribe) {
    return scribe->place.phase == PHASE_STEPS && scribe->place.operation != NO_STEP
               ? &scribe->plan->operations[scribe->place.operation]
               : NULL;
}

static Word new_variable(Scribe *scribe, Symbol symbol, bool narrow) {
    const Operation *operation = operation_in_hand(scribe);
    char *name = operation ? names_in_step(scribe->plan, operation, symbol.text) : NULL;
    if (name) {
        symbol.text = name;
        symbol.is_named = true;
    }
    scribe->made = symbols_add(&scribe->symbols, symbol, narrow);
    free(name);
    return scribe->made;
}

static void add(Scribe *scribe, Text *text, Statement statement) {
    const Operation *operation = operation_in_hand(scribe);
    statement.text = text_take(text);
    statement.place = scribe->place;
    statement.thread = operation ? operation->step.thread : 0;
    statement.order = scribe->run.count;
    LIST_ADD(scribe->run, statement);
}

static bool spell_name(Speller *speller, const char *noun __attribute__((unused)), Word value,
                       Text *text) {
    return symbols_spell(&scribe_of(speller)->symbols, value, text);
}

static void spell_output(Speller *speller, const Output *output, Text *text) {
    Scribe *scribe = scribe_of(speller);
    const char *noun = output->noun                    ? output->noun
                       : strstr(output->type, "Frame") ? "frame"
                                                       : "value";
    Word symbol = new_variable(scribe, (Symbol){(char *)output->type, (char *)noun},
                               output->size < sizeof(Word));
    memcpy(output->place, &symbol, output->size);
    symbols_spell(&scribe->symbols, symbol, text);
}

static void spell_pointer(Speller *speller, Word address, Text *text) {
    Scribe *scribe = scribe_of(speller);
    if (symbols_spell_address(&scribe->symbols, address, text))
        return;
    text_format(text, "(void *)%zu", (size_t)address);
    if (address > MAX_MEMORY && !*scribe->problem.message)
        refuse(&scribe->problem, 0, "a call is given memory that export knows nothing of");
}

static void spell_source(Speller *speller, const char *source, Text *text) {
    Scribe *scribe = scribe_of(speller);
    const char *name = source_name(source);
    size_t index = 0;
    if (!name) {
        spell_string(source, strlen(source), text);
        return;
    }
    while (index < scribe->sources.count && scribe->sources.items[index] != source)
        index++;
    if (index == scribe->sources.count)
        LIST_ADD(scribe->sources, source);
    text_add(text, name);
}

static void note_extension(Scribe *scribe, const Call *call) {
    for (size_t i = 0; i < scribe->extensions.count; i++)
        if (scribe->extensions.items[i].call == call)
            return;
    LIST_ADD(scribe->extensions, (Extension){call});
}

/* A back end that takes no variable for the result is told that all went well. */
static Word write_call(Door *door, const Call *call, const Word *arguments) {
    Scribe *scribe = enter(door);
    Form form = door->refusal ? form_of_invalid(call)
                              : form_of(call, program_bridges(scribe->plan->program), door->strict);
    Word result = call->failing == FAILS_ZERO || call->failing == FAILS_EGL_ERROR;
    Text text = {0};
    if (form_is_cl_extension(call))
        note_extension(scribe, call);
    for (const char *next = form.form; *next; next++) {
        if (*next != '$') {
            text_append(&text, next, 1);
        } else if (isdigit((unsigned char)*++next)) {
            spell_argument(&scribe->speller, call, arguments, (size_t)(*next - '0'), &text);
        } else if (*next == 'e' && door->refusal) {
            text_add(&text, door->refusal->error);
        } else if (*next == 'c') {
            text_add(&text, form_is_cl_extension(call) ? "extension." : "");
            spell_call(&scribe->speller, call, arguments, &text);
        } else {
            const char *noun = spell_result_noun(call);
            /* Bytes can be offset, and anything can be assigned a pointer to void. */
            const char *type =
                noun && strcmp(noun, "mapping") == 0 ? "uint8_t *" : call->result_type;
            result = new_variable(scribe, (Symbol){(char *)type, (char *)(noun ? noun : "fd")},
                                  strstr(type, "int") && !strchr(type, '*'));
            symbols_spell(&scribe->symbols, result, &text);
            text_add(&text, " =");
        }
    }
    add(scribe, &text,
        (Statement){.sets = form.sets, .dispensable = form.is_dispensable ? scribe->made : 0});
    leave(scribe);
    return result;
}

static void expand(Scribe *scribe, const char *format, va_list *list, Text *text) {
    for (; *format; format++) {
        // NOLINTBEGIN(clang-analyzer-valist.Uninitialized,bugprone-branch-clone): each takes
        // another type.
        if (*format != '$')
            text_append(text, format, 1);
        else if (*++format == 's')
            text_add(text, va_arg(*list, const char *));
        else if (*format == 'p')
            spell_pointer(&scribe->speller, (Word)va_arg(*list, const void *), text);
        else {
            Word value = *format == 'w' ? va_arg(*list, Word) : va_arg(*list, unsigned);
            if (!symbols_spell(&scribe->symbols, value, text))
                text_add_number(text, value);
        }
        // NOLINTEND(clang-analyzer-valist.Uninitialized,bugprone-branch-clone)
    }
}

#define EXPAND(scribe, format, text)                                                               \
    do {                                                                                           \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        expand(scribe, format, &list, text);                                                       \
        va_end(list);                                                                              \
    } while (0)

void script_line(Door *door, const char *format, ...) {
    Scribe *scribe = enter(door);
    Text text = {0};
    EXPAND(scribe, format, &text);
    add(scribe, &text, (Statement){0});
    leave(scribe);
}

static Word add_expression(Scribe *scribe, Text *text, bool narrow) {
    Word symbol = symbols_add(&scribe->symbols, (Symbol){.text = text->bytes}, narrow);
    text_free(text);
    leave(scribe);
    return symbol;
}

Word script_wide(Door *door, const char *format, ...) {
    Scribe *scribe = enter(door);
    Text text = {0};
    EXPAND(scribe, format, &text);
    return add_expression(scribe, &text, false);
}

int script_narrow(Door *door, const char *format, ...) {
    Scribe *scribe = enter(door);
    Text text = {0};
    EXPAND(scribe, format, &text);
    return (int)add_expression(scribe, &text, true);
}

Word script_variable(Door *door, const char *type, const char *name) {
    Scribe *scribe = enter(door);
    Word symbol = new_variable(scribe, (Symbol){(char *)type, (char *)name, strchr(name, '_')},
                               strcmp(type, "int") == 0);
    leave(scribe);
    return symbol;
}

void script_block(Door *door, const void *bytes, size_t size, const char *name) {
    Scribe *scribe = enter(door);
    new_variable(scribe, (Symbol){"uint8_t *", (char *)name, true, size, bytes}, false);
    leave(scribe);
}

Word script_gate(Door *door, const Operation *stall, const void *user_event) {
    Word gate = script_variable(door, "Gate", "gate");
    if (user_event)
        script_line(door, "close_gate(&$w, $n, complete_user_event, $w);", gate, stall->step.amount,
                    (Word)user_event);
    else
        script_line(door, "close_gate(&$w, $n, NULL, NULL);", gate, stall->step.amount);
    Scribe *scribe = enter(door);
    LIST_ADD(scribe->gates, (ScriptedGate){gate, scribe->place.operation, stall->consumer});
    leave(scribe);
    return gate;
}

static void begin(const Lane *lane) {
    Scribe *scribe = (Scribe *)lane->door->script;
    scribe->lane = lane;
    scribe->has_named = false;
    scribe->gates.count = 0;
    for (size_t i = 0; i < scribe->symbols.count; i++)
        scribe->symbols.items[i].bytes = NULL;
    expect_begin(lane);
}

void scribe_init(Scribe *scribe, const Plan *plan) {
    *scribe = (Scribe){{write_call, begin, expect_operation, expect_object},
                       {spell_name, spell_output, spell_pointer, spell_source},
                       PTHREAD_MUTEX_INITIALIZER,
                       .plan = plan,
                       .keeps_objects = plan_keeps_objects(plan)};
}

void statements_free(Statements *statements) {
    for (size_t i = 0; i < statements->count; i++)
        free(statements->items[i].text);
    free(statements->items);
    *statements = (Statements){0};
}

void scribe_free(Scribe *scribe) {
    statements_free(&scribe->run);
    statements_free(&scribe->once);
    statements_free(&scribe->thread_starts);
    symbols_free(&scribe->symbols);
    free(scribe->sources.items);
    free(scribe->extensions.items);
    free(scribe->gates.items);
}
