/* Writes a dry run's calls down as statements, and answers them with symbols. */
#include "driver/export/recorder.h"

#include "kernels/sources.h"
#include "oracle/rerunnable.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

static Recorder *recorder_of(Speller *speller) {
    return (Recorder *)((char *)speller - offsetof(Recorder, speller));
}

static Recorder *enter(const Dispatch *dispatch) {
    Recorder *recorder = (Recorder *)dispatch->script;
    pthread_mutex_lock(&recorder->lock);
    recorder->place = dispatch->breadcrumb->place;
    if (!recorder->has_named && recorder->place.phase > PHASE_SETUP &&
        recorder->place.phase < PHASE_TEARDOWN) {
        names_give(&recorder->symbols, recorder->lane);
        recorder->has_named = true;
    }
    return recorder;
}

static void leave(Recorder *recorder) {
    pthread_mutex_unlock(&recorder->lock);
}

static const Operation *operation_in_hand(const Recorder *recorder) {
    return recorder->place.phase == PHASE_STEPS && recorder->place.operation != NO_STEP
               ? &recorder->plan->operations[recorder->place.operation]
               : NULL;
}

static Word new_variable(Recorder *recorder, Symbol symbol, bool narrow) {
    const Operation *operation = operation_in_hand(recorder);
    char *name = operation ? names_in_step(recorder->plan, operation, symbol.text) : NULL;
    if (name) {
        symbol.text = name;
        symbol.is_named = true;
    }
    recorder->made = symbols_add(&recorder->symbols, symbol, narrow);
    free(name);
    return recorder->made;
}

static void add(Recorder *recorder, Text *text, Statement statement) {
    const Operation *operation = operation_in_hand(recorder);
    statement.text = text_take(text);
    statement.place = recorder->place;
    statement.thread = operation ? operation->step.thread : 0;
    statement.role = recorder->role;
    statement.check = recorder->role == ROLE_CHECK ? recorder->checks : 0;
    statement.order = recorder->run.count;
    LIST_ADD(recorder->run, statement);
}

static bool spell_name(Speller *speller, const char *noun __attribute__((unused)), Word value,
                       Text *text) {
    return symbols_spell(&recorder_of(speller)->symbols, value, text);
}

static void spell_output(Speller *speller, const Output *output, Text *text) {
    Recorder *recorder = recorder_of(speller);
    const char *noun = output->noun                    ? output->noun
                       : strstr(output->type, "Frame") ? "frame"
                                                       : "value";
    Word symbol = new_variable(recorder, (Symbol){(char *)output->type, (char *)noun},
                               output->size < sizeof(Word));
    memcpy(output->place, &symbol, output->size);
    symbols_spell(&recorder->symbols, symbol, text);
}

static void spell_pointer(Speller *speller, Word address, Text *text) {
    Recorder *recorder = recorder_of(speller);
    if (symbols_spell_address(&recorder->symbols, address, text))
        return;
    text_format(text, "(void *)%zu", (size_t)address);
    if (address > MAX_MEMORY && !*recorder->error.message)
        error_set(&recorder->error, 0, "a call is given memory that export knows nothing of");
}

static void spell_source(Speller *speller, const char *source, Text *text) {
    Recorder *recorder = recorder_of(speller);
    const char *name = source_name(source);
    size_t index = 0;
    if (!name) {
        spell_string(source, strlen(source), text);
        return;
    }
    while (index < recorder->sources.count && recorder->sources.items[index] != source)
        index++;
    if (index == recorder->sources.count)
        LIST_ADD(recorder->sources, source);
    text_add(text, name);
}

static void note_extension(Recorder *recorder, const Call *call) {
    for (size_t i = 0; i < recorder->extensions.count; i++)
        if (recorder->extensions.items[i].call == call)
            return;
    LIST_ADD(recorder->extensions, (Extension){call});
}

/* A back end that takes no variable for the result is told that all went well. */
static Word write_call(Dispatch *dispatch, const Call *call, const Word *arguments) {
    Recorder *recorder = enter(dispatch);
    CallTemplate form =
        dispatch->refusal
            ? call_template_of_invalid(call)
            : call_template_of(call, program_bridges(recorder->plan->program), dispatch->strict);
    Word result = call->failing == FAILS_ZERO || call->failing == FAILS_EGL_ERROR;
    Text text = {0};
    bool is_trace = recorder->options->form == FORM_TRACE;
    if (is_trace)
        form.form = strstr(form.form, "$=") ? "$c = $=" : "$c";
    if (call_is_cl_extension(call))
        note_extension(recorder, call);
    for (const char *next = form.form; *next; next++) {
        if (*next != '$') {
            text_append(&text, next, 1);
        } else if (isdigit((unsigned char)*++next)) {
            spell_argument(&recorder->speller, call, arguments, (size_t)(*next - '0'), &text);
        } else if (*next == 'e' && dispatch->refusal) {
            text_add(&text, dispatch->refusal->error);
        } else if (*next == 'c') {
            text_add(&text, call_is_cl_extension(call) && !is_trace ? "extension." : "");
            spell_call(&recorder->speller, call, arguments, &text);
        } else {
            const char *noun = spell_result_noun(call);
            /* Bytes can be offset, and anything can be assigned a pointer to void. */
            const char *type =
                noun && strcmp(noun, "mapping") == 0 ? "uint8_t *" : call->result_type;
            result = new_variable(recorder, (Symbol){(char *)type, (char *)(noun ? noun : "fd")},
                                  strstr(type, "int") && !strchr(type, '*'));
            symbols_spell(&recorder->symbols, result, &text);
            text_add(&text, is_trace ? "" : " =");
        }
    }
    add(recorder, &text,
        (Statement){.sets = form.sets,
                    .dispensable = form.is_dispensable ? recorder->made : 0,
                    .is_call = true});
    leave(recorder);
    return result;
}

static void expand(Recorder *recorder, const char *format, va_list *list, Text *text) {
    for (; *format; format++) {
        // NOLINTBEGIN(clang-analyzer-valist.Uninitialized,bugprone-branch-clone): each takes
        // another type.
        if (*format != '$')
            text_append(text, format, 1);
        else if (*++format == 's')
            text_add(text, va_arg(*list, const char *));
        else if (*format == 'p')
            spell_pointer(&recorder->speller, (Word)va_arg(*list, const void *), text);
        else {
            Word value = *format == 'w' ? va_arg(*list, Word) : va_arg(*list, unsigned);
            if (!symbols_spell(&recorder->symbols, value, text))
                text_add_number(text, value);
        }
        // NOLINTEND(clang-analyzer-valist.Uninitialized,bugprone-branch-clone)
    }
}

#define EXPAND(recorder, format, text)                                                             \
    do {                                                                                           \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        expand(recorder, format, &list, text);                                                     \
        va_end(list);                                                                              \
    } while (0)

void script_line(Dispatch *dispatch, const char *format, ...) {
    Recorder *recorder = enter(dispatch);
    Text text = {0};
    EXPAND(recorder, format, &text);
    add(recorder, &text, (Statement){0});
    leave(recorder);
}

static Word add_expression(Recorder *recorder, Text *text, bool narrow) {
    Word symbol = symbols_add(&recorder->symbols, (Symbol){.text = text->bytes}, narrow);
    text_free(text);
    leave(recorder);
    return symbol;
}

Word script_wide(Dispatch *dispatch, const char *format, ...) {
    Recorder *recorder = enter(dispatch);
    Text text = {0};
    EXPAND(recorder, format, &text);
    return add_expression(recorder, &text, false);
}

int script_narrow(Dispatch *dispatch, const char *format, ...) {
    Recorder *recorder = enter(dispatch);
    Text text = {0};
    EXPAND(recorder, format, &text);
    return (int)add_expression(recorder, &text, true);
}

Word script_variable(Dispatch *dispatch, const char *type, const char *name) {
    Recorder *recorder = enter(dispatch);
    Word symbol = new_variable(recorder, (Symbol){(char *)type, (char *)name, strchr(name, '_')},
                               strcmp(type, "int") == 0);
    leave(recorder);
    return symbol;
}

void script_block(Dispatch *dispatch, const void *bytes, size_t size, const char *name) {
    Recorder *recorder = enter(dispatch);
    new_variable(recorder, (Symbol){"uint8_t *", (char *)name, true, size, bytes}, false);
    leave(recorder);
}

Word script_gate(Dispatch *dispatch, const Operation *stall, const void *user_event) {
    Word gate = script_variable(dispatch, "Gate", "gate");
    if (user_event)
        script_line(dispatch, "close_gate(&$w, $n, complete_user_event, $w);", gate,
                    stall->step.amount, (Word)user_event);
    else
        script_line(dispatch, "close_gate(&$w, $n, NULL, NULL);", gate, stall->step.amount);
    Recorder *recorder = enter(dispatch);
    LIST_ADD(recorder->gates, (ScriptedGate){gate, recorder->place.operation, stall->consumer});
    leave(recorder);
    return gate;
}

static void begin(const Lane *lane) {
    Recorder *recorder = (Recorder *)lane->dispatch->script;
    recorder->lane = lane;
    recorder->has_named = false;
    recorder->gates.count = recorder->checks = recorder->followed = 0;
    for (size_t i = 0; i < recorder->symbols.count; i++)
        recorder->symbols.items[i].bytes = NULL;
    checks_begin(lane);
}

void recorder_init(Recorder *recorder, const Plan *plan, const ExportOptions *options) {
    *recorder = (Recorder){{write_call, begin, checks_operation, checks_object},
                           {spell_name, spell_output, spell_pointer, spell_source},
                           PTHREAD_MUTEX_INITIALIZER,
                           .plan = plan,
                           .options = options,
                           .symbols.spells_zero =
                               options->form == FORM_SHORT || options->form == FORM_PROBE,
                           .keeps_objects = plan_keeps_objects(plan)};
}

void statements_free(Statements *statements) {
    for (size_t i = 0; i < statements->count; i++)
        free(statements->items[i].text);
    free(statements->items);
    *statements = (Statements){0};
}

void recorder_free(Recorder *recorder) {
    statements_free(&recorder->run);
    statements_free(&recorder->once);
    statements_free(&recorder->thread_starts);
    symbols_free(&recorder->symbols);
    free(recorder->sources.items);
    free(recorder->extensions.items);
    free(recorder->gates.items);
}
