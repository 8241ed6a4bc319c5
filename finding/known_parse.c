/* Reads known lists. */
#include "finding/known.h"

#include "base/file.h"
#include "base/memory.h"
#include "finding/input.h"
#include "generator/filter/guess.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Lines lines;
    Error *error;
    bool is_first_format;
    Variant variant; /* whose program is yet to come */
} Reader;

#define REFUSE(reader, ...) error_set((reader)->error, (reader)->lines.number, __VA_ARGS__)

static void add_word(Names *words, const char *word) {
    for (size_t i = 0; i < words->count; i++)
        if (strcasecmp(words->items[i], word) == 0)
            return;
    LIST_ADD(*words, memory_copy_string(word));
}

/* They keep their case, since they have the API's names in them. */
static void add_words(Names *words, char *line) {
    for (const char *word; (word = strsep(&line, " "));)
        if (*word)
            add_word(words, word);
}

static bool read_once(Reader *reader, char **field, const char *key, char *value) {
    if (*field)
        return REFUSE(reader, "this bug already has a '%s' line", key);
    Text plain = {0};
    /* However it was spaced. */
    for (const char *word; (word = strsep(&value, " "));) {
        text_add(&plain, *word && plain.size ? " " : "");
        text_add_plain(&plain, word);
    }
    *field = text_take(&plain);
    return true;
}

static bool read_driver(Reader *reader, KnownBug *bug, char *rest) {
    const char *api = lines_cut_word(&rest);
    for (bug->api = API_GL; bug->api < API_COUNT; bug->api++)
        if (strcmp(api, apis[bug->api].name) == 0 && *rest)
            return read_once(reader, &bug->driver, "driver", rest);
    return REFUSE(reader, "expected 'driver API NAME', where API is gl, cl or cuda");
}

static bool read_trigger(Reader *reader, const char *text) {
    Trigger trigger;
    Error error;
    if (!trigger_parse(text, &trigger, &error))
        return REFUSE(reader, "%s", error.message);
    LIST_ADD(reader->variant.triggers, trigger);
    return true;
}

static bool read_check(Reader *reader, char *rest) {
    Check *check = &reader->variant.check;
    check->status = check_status_named(lines_cut_word(&rest));
    if (check->status < CHECK_GONE || !lines_number(lines_cut_word(&rest), &check->runs))
        return REFUSE(reader,
                      "expected 'checked', then gone, fails-otherwise or occurs, and a count");
    string_copy_plain(check->other_signature, sizeof check->other_signature, rest);
    return true;
}

/* Format 1 knew a bug by its looks. Its signatures give the ways, and what it avoided is kept out
 * until a campaign has learnt the trigger. */
static bool migrate_line(Reader *reader, const char *key, char *rest) {
    for (const char *word; strcmp(key, "signature") == 0 && (word = strsep(&rest, " "));) {
        const char *call = strchr(word, ':');
        if (*word)
            add_word(&reader->variant.ways, way_of_signatures(word).text);
        /* This is the form that a start-up trial or a soak's leak is matched by. */
        if (call && strchr(call + 1, ':') && call[1] != '*')
            add_word(&reader->variant.ways, word);
    }
    for (const char *term; strcmp(key, "avoid") == 0 && (term = strsep(&rest, ","));)
        if (!read_trigger(reader, term))
            return false;
    return true;
}

static bool read_replay(Reader *reader, KnownBug *bug, char *rest) {
    bug->is_harmful = strcmp(lines_cut_word(&rest), "never") == 0 && !*rest;
    return bug->is_harmful || REFUSE(reader, "expected 'replay never', or no such line");
}

static bool read_program(Reader *reader, KnownBug *bug, const char *version) {
    uint64_t number = 0;
    const char *missing = !bug->driver                 ? "driver"
                          : !bug->versions.count       ? "version"
                          : reader->variant.ways.count ? NULL
                          : reader->is_first_format    ? "signature"
                                                       : "fails";
    if (missing)
        return REFUSE(reader, "the bug '%s' needs a '%s' line before its program", bug->name,
                      missing);
    if (!lines_number(version, &number) || !number || number > PROGRAM_FORMAT)
        return REFUSE(reader, "this Fencepost reads programs of format %d and earlier",
                      PROGRAM_FORMAT);
    LIST_ADD(bug->variants, reader->variant);
    reader->variant = (Variant){0};
    Variant *variant = &bug->variants.items[bug->variants.count - 1];
    program_init(&variant->program);
    if (!parse_program_body(&reader->lines, &variant->program, reader->error) ||
        !legality_explain(&variant->program, reader->error))
        return false;
    input_salt((const uint8_t *)bug->name, strlen(bug->name), &variant->program);
    Trigger guess = guess_trigger(&variant->program);
    variant->is_guess |= reader->is_first_format || !variant->triggers.count;
    bool is_covered = false;
    for (size_t i = 0; i < variant->triggers.count; i++)
        is_covered |= trigger_is_in(&variant->triggers.items[i], &variant->program);
    /* Such a program stands for a start-up trial, and its guess would keep every program out. */
    bool is_bare = !variant->program.step_count && attribute_set_is_empty(guess.steps->attributes);
    if (variant->is_guess && !is_covered && !is_bare && variant_has_own_program(variant))
        LIST_ADD(variant->triggers, guess);
    return true;
}

static bool is_one_of(const char *key, const char *a, const char *b, const char *c) {
    return strcmp(key, a) == 0 || strcmp(key, b) == 0 || strcmp(key, c) == 0;
}

static bool read_variant_line(Reader *reader, const char *key, char *rest) {
    Variant *variant = &reader->variant;
    char found[40];
    if (reader->is_first_format && is_one_of(key, "signature", "when", "avoid"))
        return migrate_line(reader, key, rest);
    if (!reader->is_first_format) {
        variant->is_guess |= strcmp(key, "guess") == 0;
        if (strcmp(key, "trigger") == 0 || strcmp(key, "guess") == 0)
            return read_trigger(reader, rest);
        if (strcmp(key, "checked") == 0)
            return read_check(reader, rest);
        if (strcmp(key, "status") == 0)
            return (variant->is_fixed = strcasecmp(rest, "fixed") == 0) ||
                   REFUSE(reader, "expected 'status fixed', or no such line");
        if (strcmp(key, "fails") == 0) {
            add_words(&variant->ways, rest);
            return true;
        }
    }
    string_copy_plain(found, sizeof found, key);
    return REFUSE(
        reader, "expected title, driver, version, %s, replay or the bug's program, found '%s'",
        reader->is_first_format ? "signature, when, avoid" : "severity, fails, trigger, status",
        found);
}

static bool read_line(Reader *reader, KnownBug *bug, const char *key, char *rest) {
    if (strcmp(key, "fencepost") == 0)
        return read_program(reader, bug, rest);
    if (!*rest)
        return REFUSE(reader, "expected a key and its value");
    if (strcmp(key, "title") == 0)
        return read_once(reader, &bug->title, key, rest);
    if (strcmp(key, "severity") == 0)
        return read_once(reader, &bug->severity, key, rest);
    if (strcmp(key, "driver") == 0)
        return read_driver(reader, bug, rest);
    if (strcmp(key, "replay") == 0)
        return read_replay(reader, bug, rest);
    if (strcmp(key, "version") != 0)
        return read_variant_line(reader, key, rest);
    add_words(&bug->versions, rest);
    return true;
}

static bool is_whole(Reader *reader, const KnownBug *bug) {
    const Variant *next = &reader->variant;
    bool is_begun =
        next->ways.count || next->triggers.count || next->is_fixed || next->check.status;
    return !bug || (bug->variants.count && !is_begun) ||
           REFUSE(reader, "the bug '%s' has no program%s", bug->name,
                  bug->variants.count ? " after the lines of its last variant" : "");
}

static bool read_list(Reader *reader, KnownList *list) {
    uint64_t format = 0;
    KnownBug *bug = NULL;
    if (!lines_header(&reader->lines, "fencepost-known", KNOWN_FORMAT, &format, reader->error))
        return false;
    reader->is_first_format = format == 1;
    for (char *rest; (rest = lines_next(&reader->lines));) {
        const char *key = lines_cut_word(&rest);
        bool opens = strcmp(key, "bug") == 0;
        if (!opens && bug && !(reader->is_first_format && bug->variants.count)) {
            if (!read_line(reader, bug, key, rest))
                return false;
            continue;
        }
        const char *name = lines_cut_word(&rest);
        if (!is_whole(reader, bug))
            return false;
        if (!opens || !*name || *rest || strlen(name) >= sizeof((Finding *)0)->known_as ||
            name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-")])
            return REFUSE(reader,
                          "expected 'bug NAME', with a name of letters, digits, '.', '_' and '-'");
        if (known_named(list, name))
            return REFUSE(reader, "there is already a bug named '%.80s'", name);
        bug = memory_zeroed(1, sizeof *bug);
        bug->name = memory_copy_string(name);
        LIST_ADD(*list, bug);
    }
    return is_whole(reader, bug);
}

bool known_parse(const void *bytes, size_t size, KnownList *list, Error *error) {
    Reader reader = {.error = error};
    KnownList own = {0};
    lines_open(&reader.lines, bytes, size);
    bool read = read_list(&reader, &own) && lines_intact(&reader.lines, error);
    lines_close(&reader.lines);
    variant_free(&reader.variant);
    for (size_t i = 0; i < own.count; i++) {
        KnownBug *earlier = known_named(list, own.items[i]->name);
        if (!earlier) {
            LIST_ADD(*list, own.items[i]);
            continue;
        }
        KnownBug replaced = *earlier;
        *earlier = *own.items[i];
        *own.items[i] = replaced;
        known_free_bug(own.items[i]);
    }
    free(own.items);
    return read;
}

static bool load_file(const char *path, KnownList *list) {
    Text text = {0};
    Error error;
    bool loaded = file_read(path, MAX_TEXT_SIZE, &text, &error) &&
                  known_parse(text_string(&text), text.size, list, &error);
    if (!loaded)
        error_report(&error, path);
    text_free(&text);
    return loaded;
}

static int is_list(const struct dirent *entry) {
    return fnmatch("*.known", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static bool load_folder(const char *folder, KnownList *list) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_list, alphasort);
    bool loaded = count > 0;
    if (!loaded) {
        Error error;
        error_set(&error, 0, "%s",
                  count < 0
                      ? strerror(errno)
                      : "this folder has no known list, which is a file NAME.known; to use no "
                        "list, give 'none'");
        error_report(&error, folder);
    }
    for (int i = 0; i < count; i++) {
        char *path = string_format("%s/%s", folder, entries[i]->d_name);
        loaded = loaded && load_file(path, list);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return loaded;
}

static bool load_choice(const char *choice, KnownList *list) {
    if (strcmp(choice, "shipped") != 0)
        return strcmp(choice, "none") == 0 ||
               (file_is_folder(choice) ? load_folder : load_file)(choice, list);
    char *folder = file_find_shipped("corpus/known");
    bool loaded = !folder || load_folder(folder, list);
    free(folder);
    return loaded;
}

bool known_load(const char *const *choices, size_t count, KnownList *list) {
    bool loaded = count || load_choice("shipped", list);
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load_choice(choices[i], list);
    /* Those were checks of another build. */
    for (size_t i = 0; i < list->count; i++)
        for (size_t j = 0; j < list->items[i]->variants.count; j++)
            list->items[i]->variants.items[j].check = (Check){0};
    return loaded;
}
