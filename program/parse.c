#include "program/parse.h"

#include "base/memory.h"
#include "program/frames.h"
#include "program/lexer.h"
#include "program/queues.h"
#include "program/setup.h"
#include "program/validate.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char magic[] = "fencepost";

typedef struct {
    Words words;
    uint32_t given; /* the statements so far, as a bit for each */
    bool ended;
} Parser;

static bool read_check(Words *words) {
    size_t mode = 0;
    size_t witnesses = WITNESS_NORMAL;
    if (!words_choice(words, words_take(words, "the check mode"), "check mode", check_mode_names,
                      CHECK_MODE_COUNT, &mode) ||
        !words_option_choice(words, "witnesses", witness_names, WITNESS_COUNT, &witnesses))
        return false;
    words->program->check = (CheckMode)mode;
    words->program->witnesses = (WitnessDensity)witnesses;
    return true;
}

static bool read_profile(Words *words) {
    const char *const names[] = {profile_names[PROFILE_CORE], profile_names[PROFILE_ES],
                                 "compatibility"};
    size_t profile = 0;
    if (!words_choice(words, words_take(words, "the profile"), "profile", names, COUNT_OF(names),
                      &profile))
        return false;
    words->program->compatibility = profile == PROFILE_COUNT;
    words->program->profile = profile == PROFILE_ES ? PROFILE_ES : PROFILE_CORE;
    return true;
}

/* A setting with two ways, of which the first is the default. */
typedef struct {
    const char *noun;
    const char *ways[2];
} Switch;

static bool read_switch(Words *words, Switch setting, bool *value) {
    char wanted[32];
    size_t way = 0;
    snprintf(wanted, sizeof wanted, "%s or %s", setting.ways[0], setting.ways[1]);
    if (!words_choice(words, words_take(words, wanted), setting.noun, setting.ways,
                      COUNT_OF(setting.ways), &way))
        return false;
    *value = way;
    return true;
}

static bool read_moves(Words *words) {
    return read_switch(words, (Switch){"way to move", {"flushed", "unflushed"}},
                       &words->program->unflushed_moves);
}

static bool read_leaks(Words *words) {
    return read_switch(words, (Switch){"way with leaks", {"ignored", "measured"}},
                       &words->program->measures_leaks);
}

static bool read_objects(Words *words) {
    return read_switch(words, (Switch){"way with objects", {"fresh", "kept"}},
                       &words->program->keeps_objects);
}

static bool read_misreads(Words *words) {
    return read_switch(words, (Switch){"way with misreads", {"reported", "excused"}},
                       &words->program->excuses_misreads);
}

static bool read_salt(Words *words) {
    const char *salt = words_take(words, "the salt");
    words->program->has_salt = true;
    return salt && (lines_number(salt, &words->program->salt) ||
                    WORDS_REFUSE(words, "the salt must be a 64-bit number, not '%.40s'", salt));
}

static bool read_queue_kind(Words *words, Timeline *timeline) {
    const ApiInfo *api = &apis[timeline->api];
    size_t any = 0;
    size_t chosen = QUEUE_PLAIN;
    if ((api->has_queue_order && !words_option_choice(words, "order", queue_order_names,
                                                      COUNT_OF(queue_order_names), &any)) ||
        (api->has_stream_kinds &&
         !words_option_choice(words, "kind", stream_kind_names, STREAM_KIND_COUNT, &chosen)))
        return false;
    timeline->kind = any ? QUEUE_OUT_OF_ORDER : (QueueKind)chosen;
    return true;
}

static bool read_timeline(Words *words) {
    size_t known = words->program->timeline_count;
    uint8_t index = 0;
    if (!words_timeline(words, words_take(words, "the timeline's name"), &index))
        return false;
    if (index < known)
        return WORDS_REFUSE(words, "declare a timeline once, and before its first use");
    Timeline *timeline = &words->program->timelines[index];
    const char *key = apis[timeline->api].context;
    const char *given = words_option(words, key);
    uint32_t context = 0;
    if (given && !words_number(words, given, key, &context))
        return false;
    if (context >= MAX_CONTEXTS)
        return WORDS_REFUSE(words, "%s= is over the limit of %d", key, MAX_CONTEXTS - 1);
    timeline->context = (uint8_t)context;
    return read_queue_kind(words, timeline);
}

static bool read_buffer(Words *words) {
    return parse_object(words, KIND_BUFFER);
}

static bool read_image(Words *words) {
    return parse_object(words, KIND_IMAGE);
}

static bool read_repeat(Words *words) {
    Step step = {.action = ACTION_REPEAT, .line = words->line};
    if (!words_number(words, words_take(words, "the count"), "the count", &step.amount))
        return false;
    program_insert_step(words->program, words->program->step_count, step);
    return true;
}

static bool read_done(Words *words) {
    Program *program = words->program;
    program_insert_step(program, program->step_count,
                        (Step){.action = ACTION_DONE, .line = words->line});
    return true;
}

static bool read_statement(Parser *parser) {
    static const struct {
        const char *word;
        bool (*read)(Words *words);
        const char *setting; /* its name in messages, if a program may have only one */
    } statements[] = {
        {"check", read_check, "the check mode"},
        {"profile", read_profile, "the profile"},
        {"moves", read_moves, "'moves'"},
        {"leaks", read_leaks, "'leaks'"},
        {"objects", read_objects, "'objects'"},
        {"misreads", read_misreads, "'misreads'"},
        {"salt", read_salt, "the salt"},
        {"timeline", read_timeline},
        {"buffer", read_buffer},
        {"image", read_image},
        {"view", parse_view},
        {"stream", parse_stream},
        {"frame", parse_frame},
        {"repeat", read_repeat},
        {"done", read_done},
    };
    Words *words = &parser->words;
    const char *first = words_take(words, "a timeline or a declaration");
    uint8_t timeline = 0;
    if (!first)
        return false;
    if (words_is_timeline(first))
        return words_timeline(words, first, &timeline) && parse_step(words, timeline);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (strcmp(first, statements[i].word) != 0)
            continue;
        if (statements[i].setting && parser->given >> i & 1U)
            return WORDS_REFUSE(words, "%s is given twice", statements[i].setting);
        parser->given |= 1U << i;
        return statements[i].read(words);
    }
    parser->ended = strcmp(first, "end") == 0;
    return parser->ended ||
           WORDS_REFUSE(words,
                        "'%.40s' is neither a timeline (host, glN, clN, cuN) nor one of check, "
                        "profile, moves, leaks, objects, salt, timeline, buffer, image, view, "
                        "stream, frame, "
                        "repeat, done and end",
                        first);
}

static bool is_note(const char *line) {
    size_t length = strcspn(line, " ");
    return (length == strlen("driver") && strncasecmp(line, "driver", length) == 0) ||
           (length == strlen("symptom") && strncasecmp(line, "symptom", length) == 0);
}

static bool read_line(Parser *parser, char *line, uint32_t number) {
    Words *words = &parser->words;
    if (is_note(line)) {
        if (words->program->note_count == MAX_NOTES)
            return error_set(words->error, number,
                             "too many driver and symptom lines: the limit is %d", MAX_NOTES);
        const char *key = lines_cut_word(&line);
        program_add_note(words->program, key, line);
        return true;
    }
    if (!words_split(words, line, number) || !read_statement(parser) || !words_finish(words))
        return false;
    return words->program->step_count <= MAX_STEPS ||
           WORDS_REFUSE(words, "too many steps: the limit is %d as written", MAX_STEPS);
}

/* The first timeline of one of `wanted` APIs that uses the object, or NO_TIMELINE. */
static uint8_t first_user(const Program *program, uint32_t object, unsigned wanted) {
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step_touches(step, object) && wanted >> actions[step->action].api & 1U)
            return step->timeline;
    }
    return NO_TIMELINE;
}

/* Without on=, an object is created by its first user in each API, or else by timeline 0. */
static bool settle_home(Words *words, uint32_t index, unsigned wanted) {
    Program *program = words->program;
    Object *object = &program->objects[index];
    for (Api api = 0; api < API_COUNT; api++)
        if (wanted >> api & 1U && object->home[api] != NO_TIMELINE)
            return true;
    uint8_t home = first_user(program, index, wanted);
    char name[8] = "";
    stpcpy(stpcpy(name, apis[__builtin_ctz(wanted)].prefix), "0");
    words->line = object->line;
    if (home == NO_TIMELINE && !words_timeline(words, name, &home))
        return false;
    object->home[program->timelines[home].api] = home;
    return true;
}

static bool settle_homes(Words *words) {
    for (uint32_t i = 0; i < words->program->object_count; i++) {
        const Object *object = &words->program->objects[i];
        if (object_is_frame(object))
            continue;
        unsigned needed = bridge_set_apis(object->bridges);
        for (Api api = 0; api < API_COUNT; api++)
            if (bridge_set_optional_importers(object->bridges) >> api & 1U &&
                first_user(words->program, i, 1U << api) != NO_TIMELINE)
                needed |= 1U << api;
        if (!needed && !settle_home(words, i, ~(1U << API_HOST)))
            return false;
        for (Api api = 0; api < API_COUNT; api++)
            if (needed >> api & 1U && !settle_home(words, i, 1U << api))
                return false;
    }
    return true;
}

static bool read_body(Parser *parser, Lines *lines) {
    Error *error = parser->words.error;
    while (!parser->ended) {
        char *line = lines_next(lines);
        if (!lines_intact(lines, error))
            return false;
        if (!line)
            return error_set(error, lines->number, "the program is cut short: there is no 'end'");
        bool last = lines->next > lines->end;
        if (read_line(parser, line, lines->number))
            continue;
        if (last && error) {
            Error cause = *error;
            error_set(error, cause.line, "the program is cut short, with no 'end': %s",
                      cause.message);
        }
        return false;
    }
    return settle_homes(&parser->words) && validate_program(parser->words.program, error) &&
           setup_validate(parser->words.program, error);
}

bool parse_program_body(Lines *lines, Program *program, Error *error) {
    Parser parser = {.words = {.program = program, .error = error}};
    program_init(program);
    if (read_body(&parser, lines))
        return true;
    program_free(program);
    return false;
}

bool parse_program(const void *bytes, size_t size, Program *program, Error *error) {
    program_init(program);
    if (size > MAX_TEXT_SIZE)
        return error_set(error, 0, "is too large: the limit is %d MiB", MAX_TEXT_SIZE >> 20);
    Lines lines;
    lines_open(&lines, bytes, size);
    bool parsed = lines_header(&lines, magic, PROGRAM_FORMAT, &(uint64_t){0}, error) &&
                  parse_program_body(&lines, program, error);
    if (parsed && lines_next(&lines))
        parsed = error_set(error, lines.number, "only comments may follow 'end'");
    parsed = parsed && lines_intact(&lines, error);
    lines_close(&lines);
    if (!parsed)
        program_free(program);
    return parsed;
}

bool parse_has_header(const void *bytes, size_t size) {
    Lines lines;
    lines_open(&lines, bytes, size);
    char *line = lines_next(&lines);
    bool found = line && strcmp(lines_cut_word(&line), magic) == 0;
    lines_close(&lines);
    return found;
}

bool parse_looks_like_text(const void *bytes, size_t size) {
    Lines lines;
    lines_open(&lines, bytes, size);
    size_t length = (size_t)(lines.end - lines.text);
    size_t printable = 0;
    for (const char *at = lines.text; at < lines.end; at++)
        printable += (*at >= ' ' && *at <= '~') || (*at >= '\t' && *at <= '\r');
    /* Random bytes are 39% printable. */
    bool is_text = 3 * printable >= 2 * length ||
                   memmem(lines.text, length, magic, strlen(magic)) ||
                   memmem(lines.text, length, "\nend\n", 5);
    lines_close(&lines);
    return is_text || parse_has_header(bytes, size);
}
