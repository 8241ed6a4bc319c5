/* Reads one step's line: its operands, its options, and the step table's row that they mean. */
#include "base/memory.h"
#include "program/breach.h"
#include "program/churn.h"
#include "program/frames.h"
#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

/* What the line has said about its step, before the action is known. */
typedef struct {
    Verb verb;
    Kind source, target;
    SyncKind sync;     /* of a wait */
    BridgeSet bridges; /* of its operands */
    Side side;         /* of the timeline, where an operand is a frame */
} Shape;

static bool read_fill_data(Words *words, Step *step) {
    const char *value = words_option(words, "value");
    if (!value) {
        const char *seed = words_option(words, "seed");
        step->amount = (uint32_t)words->program->step_count + 1;
        return !seed || words_number(words, seed, "seed=", &step->amount);
    }
    size_t digits = strspn(value, "0123456789abcdef");
    if (value[digits] || !digits || digits % 2 || digits / 2 > MAX_TEXEL_SIZE)
        return WORDS_REFUSE(words, "value= takes 1 to %d bytes in memory order, like 00ff80ff",
                            MAX_TEXEL_SIZE);
    for (; *value; value += 2)
        step->literal[step->literal_size++] =
            (uint8_t)strtoul((char[]){value[0], value[1], '\0'}, NULL, 16);
    return true;
}

static bool read_launch(Words *words, Step *step, Shape *shape) {
    size_t kernel = 0;
    if (!words_choice(words, words_take(words, "a kernel"), "kernel", kernel_names, KERNEL_COUNT,
                      &kernel) ||
        !parse_region(words, false, &step->source, &shape->source))
        return false;
    step->kernel = (Kernel)kernel;
    step->target = step->source;
    shape->target = shape->source;
    if (words_skip(words, "->") && !parse_region(words, false, &step->target, &shape->target))
        return false;
    const char *constant = words_option(words, "k");
    step->amount = 1;
    return !constant || words_number(words, constant, "k=", &step->amount);
}

static bool read_barrier(Words *words, Step *step) {
    char *list = words_take(words, "the barrier's kind");
    if (!list)
        return false;
    for (size_t use = 0; list; step->amount |= 1U << use)
        if (!words_choice(words, strsep(&list, ","), "barrier", use_names, USE_COUNT, &use))
            return false;
    return true;
}

static bool read_stall(Words *words, Step *step) {
    static const char *const units[] = {"us", "ms", "s"};
    static const uint64_t microseconds[] = {1, 1000, 1000000};
    char *count = words_take(words, "the stall's length");
    if (!count)
        return false;
    char *suffix = count + strspn(count, "0123456789");
    size_t unit = 0;
    if (!words_choice(words, *suffix ? suffix : words_take(words, "the unit (us, ms or s)"),
                      "unit of time", units, COUNT_OF(units), &unit))
        return false;
    *suffix = '\0';
    if (!words_number(words, count, "the stall's length", &step->amount))
        return false;
    step->amount = (uint32_t)MIN(step->amount * microseconds[unit], UINT32_MAX);
    return true;
}

static bool read_sync(Words *words, Step *step, Shape *shape) {
    Program *program = words->program;
    char name[MAX_NAME_SIZE];
    if (!words_name(words, words_take(words, "the name of a fence or event"), name))
        return false;
    while (step->sync < program->sync_count && strcmp(program->syncs[step->sync].name, name) != 0)
        step->sync++;
    if (step->sync < program->sync_count) {
        shape->sync = shape->verb == VERB_WAIT ? program->syncs[step->sync].kind : SYNC_NONE;
        return true;
    }
    if (shape->verb == VERB_WAIT)
        return WORDS_REFUSE(words, "no earlier step signals '%s' (rule MOD-5)", name);
    if (program->sync_count == MAX_SYNCS)
        return WORDS_REFUSE(words, "too many fences and events: the limit is %d names", MAX_SYNCS);
    program_add_sync(program, name, SYNC_NONE);
    return true;
}

static bool read_arguments(Words *words, Step *step, Shape *shape) {
    switch (shape->verb) {
    case VERB_FILL:
        return parse_region(words, false, &step->target, &shape->target) &&
               read_fill_data(words, step);
    case VERB_COPY:
        return parse_region(words, false, &step->source, &shape->source) &&
               (words_skip(words, "->") || WORDS_REFUSE(words, "write: copy SOURCE -> TARGET")) &&
               parse_region(words, false, &step->target, &shape->target);
    case VERB_LAUNCH:
        return read_launch(words, step, shape);
    case VERB_CHECK:
        return parse_region(words, false, &step->source, &shape->source);
    case VERB_ACQUIRE:
    case VERB_RELEASE:
    case VERB_REBIND:
        return parse_region(words, true, &step->target, &shape->target);
    case VERB_SIGNAL:
    case VERB_WAIT:
        return read_sync(words, step, shape);
    case VERB_BARRIER:
        return apis[words->program->timelines[step->timeline].api].has_queue_order ||
               read_barrier(words, step);
    case VERB_STALL:
        return read_stall(words, step);
    default:
        return true;
    }
}

/* Notes which bridges' rows can serve the step. */
static void note_sharing(const Program *program, const Step *step, Shape *shape) {
    shape->bridges = shape->source || shape->target ? 0 : ALL_BRIDGES;
    for (int target = 0; target < 2; target++) {
        if (!(target ? shape->target : shape->source))
            continue;
        const Object *object =
            &program->objects[target ? step->target.object : step->source.object];
        shape->bridges |= object->bridges;
        if (object_is_frame(object))
            shape->side = frame_side(program, step->timeline, object);
    }
}

static bool suits_sharing(const ActionInfo *info, const Shape *shape) {
    if (!info->bridges)
        return info->api != API_GL || shape->side != SIDE_CONSUMER;
    return info->bridges & shape->bridges &&
           ((info->traits & TRAIT_PRODUCER) != 0) == (shape->side == SIDE_PRODUCER);
}

static bool fits(const ActionInfo *info, Api api, const Shape *shape) {
    return info->api == api && info->verb == shape->verb && info->source == shape->source &&
           (info->target == shape->target || info->target == KIND_ANY) &&
           (shape->sync == SYNC_NONE || info->sync == shape->sync);
}

static bool choose_action(Words *words, Step *step, const Shape *shape) {
    Api api = words->program->timelines[step->timeline].api;
    const char *names[ACTION_COUNT];
    Action candidates[ACTION_COUNT];
    size_t count = 0;
    /* Where no row suits the objects, validation says what is wrong with them. */
    for (int any = 0; any < 2 && !count; any++) {
        for (size_t row = 0; row < ACTION_COUNT && !(any && count); row++) {
            if (fits(&actions[row], api, shape) && (any || suits_sharing(&actions[row], shape))) {
                names[count] = actions[row].via;
                candidates[count++] = (Action)row;
            }
        }
    }
    if (!count)
        return WORDS_REFUSE(words, "%s has no '%s' step%s", apis[api].title,
                            verb_names[shape->verb],
                            action_find(api, shape->verb) == ACTION_COUNT ? ""
                            : shape->sync ? " for another API's fence or event"
                                          : " for these kinds of object");
    size_t chosen = 0;
    if (names[0] && !words_option_choice(words, "via", names, count, &chosen))
        return false;
    step->action = candidates[chosen];
    return true;
}

static bool read_element(Words *words, Step *step) {
    static const char *const types[] = {"u8",  "u16", "u32", "u64", "i8",
                                        "i16", "i32", "i64", "f32"};
    static const char *const widths[] = {"1", "2", "4", "8", "16"};
    enum { SIZES = 4, U32 = 2 };
    char *width = words_option(words, "type");
    const char *type = strsep(&width, "x");
    size_t index = U32;
    size_t vector_log2 = 0;
    if ((type && !words_choice(words, type, "type=", types, COUNT_OF(types), &index)) ||
        (width &&
         !words_choice(words, width, "vector width", widths, COUNT_OF(widths), &vector_log2)))
        return false;
    step->number = (Number)(index / SIZES);
    step->element = (uint8_t)(step->number == NUMBER_FLOAT ? sizeof(float) : 1U << index % SIZES);
    step->vector_log2 = (uint8_t)vector_log2;
    return true;
}

static bool read_list(Words *words, Step *step) {
    if (!action_has(step->action, TRAIT_LISTS))
        return true;
    for (char *list = words_option(words, "list"); list;) {
        uint32_t object = 0;
        if (!parse_object_name(words, strsep(&list, ","), &object))
            return false;
        if (step_lists(step, object))
            return WORDS_REFUSE(words, "'%s' is listed twice",
                                words->program->objects[object].name);
        if (step->listed_count == MAX_LISTED)
            return WORDS_REFUSE(words, "list= is too long: the limit is %d objects", MAX_LISTED);
        step->listed[step->listed_count++] = (uint8_t)object;
    }
    return true;
}

static bool settle_sync_kind(Words *words, const Step *step) {
    Sync *sync = &words->program->syncs[step->sync];
    if (sync->kind != SYNC_NONE && sync->kind != actions[step->action].sync)
        return WORDS_REFUSE(words, "'%s' is already another kind of fence or event", sync->name);
    sync->kind = actions[step->action].sync;
    return true;
}

static bool read_join(Words *words, Step *step) {
    static const char *const choices[] = {"none", "next"};
    size_t chosen = 0;
    bool is_read = !action_can_join(step->action) ||
                   words_option_choice(words, "with", choices, COUNT_OF(choices), &chosen);
    step->with_next = chosen;
    return is_read;
}

static bool read_channel(Words *words, Step *step) {
    static const char *const channels[] = {"0", "1", "2", "3"};
    size_t chosen = 0;
    bool is_read = !action_samples(step->action) ||
                   words_option_choice(words, "channel", channels, COUNT_OF(channels), &chosen);
    step->channel = (uint8_t)chosen;
    return is_read;
}

static bool read_thread(Words *words, Step *step) {
    const char *given = words_option(words, "thread");
    uint32_t thread = 0;
    if (given && !words_number(words, given, "thread=", &thread))
        return false;
    step->thread = (uint8_t)thread;
    return thread < MAX_THREADS ||
           WORDS_REFUSE(words, "thread= is over the limit of %d", MAX_THREADS - 1);
}

/* `fitting` has a bit for each kind that the step takes. */
static bool require_fit(Words *words, const char *key, const char *const *names, size_t kind,
                        uint32_t fitting) {
    if (!kind || fitting >> kind & 1U)
        return true;
    Text listed = {0};
    for (; fitting; fitting &= fitting - 1)
        text_format(&listed, "%s%s", listed.size ? ", " : "", names[__builtin_ctz(fitting)]);
    WORDS_REFUSE(words, "%s=%s does not fit this step, which takes %s", key, names[kind],
                 listed.size ? listed.bytes : "none");
    text_free(&listed);
    return false;
}

static bool read_extras(Words *words, Step *step) {
    size_t excess = 0;
    size_t breach = 0;
    size_t churn = 0;
    if (!words_option_choice(words, "excess", excess_names, EXCESS_COUNT, &excess) ||
        !words_option_choice(words, "breach", breach_names, BREACH_COUNT, &breach) ||
        !words_option_choice(words, "churn", churn_names, CHURN_COUNT, &churn))
        return false;
    step->excess = (Excess)excess;
    step->breach = (Breach)breach;
    step->churn = (Churn)churn;
    uint32_t fitting_breaches = 0;
    uint32_t fitting_churn = 0;
    for (unsigned kind = 1; breach && kind < BREACH_COUNT; kind++)
        fitting_breaches |= (uint32_t)breach_fits(words->program, step, (Breach)kind) << kind;
    for (unsigned kind = 1; churn && kind < CHURN_COUNT; kind++)
        fitting_churn |= (uint32_t)churn_fits(words->program, step, (Churn)kind) << kind;
    return require_fit(words, "breach", breach_names, breach, fitting_breaches) &&
           require_fit(words, "churn", churn_names, churn, fitting_churn);
}

bool parse_step(Words *words, uint8_t timeline) {
    Step step = {.timeline = timeline, .line = words->line};
    size_t verb = 0;
    if (!words_choice(words, words_take(words, "the step's verb"), "step", verb_names, VERB_REPEAT,
                      &verb))
        return false;
    Shape shape = {.verb = (Verb)verb};
    if (!read_arguments(words, &step, &shape))
        return false;
    note_sharing(words->program, &step, &shape);
    if (!choose_action(words, &step, &shape) || !read_list(words, &step) ||
        !read_join(words, &step) || !read_channel(words, &step) || !read_thread(words, &step) ||
        (step_has_element(&step) && !read_element(words, &step)) || !read_extras(words, &step) ||
        (shape.verb == VERB_SIGNAL && !settle_sync_kind(words, &step)))
        return false;
    program_insert_step(words->program, words->program->step_count, step);
    return true;
}
