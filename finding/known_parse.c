/* Reads known lists. */
#include "finding/known.h"

#include "base/file.h"
#include "base/memory.h"
#include "finding/facts.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_FORMAT = 1 };

typedef struct {
    Lines lines;
    Error *error;
} Reader;

#define REFUSE(reader, ...) error_set((reader)->error, (reader)->lines.number, __VA_ARGS__)

static void add_words(Names *words, char *line) {
    for (const char *word; *(word = lines_cut_word(&line));)
        LIST_ADD(*words, memory_copy_string(word));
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

static bool is_condition(const char *word) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < fact_key_count; i++)
        if (strlen(fact_keys[i]) == length && strncmp(word, fact_keys[i], length) == 0)
            return word[length] && word[length + 1];
    return false;
}

static bool read_conditions(Reader *reader, KnownBug *bug, char *rest) {
    size_t next = bug->conditions.count;
    add_words(&bug->conditions, rest);
    while (next < bug->conditions.count && is_condition(bug->conditions.items[next]))
        next++;
    if (next == bug->conditions.count)
        return true;
    Text keys = {0};
    for (size_t i = 0; i < fact_key_count; i++)
        text_format(&keys, "%s%s", i ? ", " : "", fact_keys[i]);
    REFUSE(reader, "a condition is KEY=A or KEY=A,B with no spaces, and the keys are %s",
           keys.bytes);
    text_free(&keys);
    return false;
}

static bool read_avoided(Reader *reader, KnownBug *bug, char *rest) {
    for (const char *text; (text = strsep(&rest, ","));) {
        Term term;
        Error error;
        if (!term_parse(text, &term, &error))
            return REFUSE(reader, "%s", error.message);
        LIST_ADD(bug->avoided, term);
        LIST_ADD(bug->avoided_texts, memory_copy_string(text + strspn(text, " ")));
    }
    return true;
}

static bool read_replay(Reader *reader, KnownBug *bug, char *rest) {
    bug->is_harmful = strcmp(lines_cut_word(&rest), "never") == 0 && !*rest;
    return bug->is_harmful || REFUSE(reader, "expected 'replay never', or no such line");
}

static bool read_program(Reader *reader, KnownBug *bug, const char *version) {
    uint64_t number = 0;
    const char *missing = !bug->driver             ? "driver"
                          : !bug->versions.count   ? "version"
                          : !bug->signatures.count ? "signature"
                                                   : NULL;
    if (missing)
        return REFUSE(reader, "the bug '%s' needs a '%s' line before its program", bug->name,
                      missing);
    if (!lines_number(version, &number) || !number || number > PROGRAM_FORMAT)
        return REFUSE(reader, "this Fencepost reads programs of format %d and earlier",
                      PROGRAM_FORMAT);
    return parse_program_body(&reader->lines, &bug->program, reader->error) &&
           legality_explain(&bug->program, reader->error);
}

static bool refuse_key(Reader *reader, const char *key) {
    char found[40];
    string_copy_plain(found, sizeof found, key);
    return REFUSE(
        reader,
        "expected title, driver, version, signature, when, avoid, replay or the bug's program, "
        "found '%s'",
        found);
}

static bool read_bug(Reader *reader, KnownBug *bug) {
    for (char *rest; (rest = lines_next(&reader->lines));) {
        const char *key = lines_cut_word(&rest);
        bool read = true;
        if (strcmp(key, "fencepost") == 0)
            return read_program(reader, bug, rest);
        if (strcmp(key, "bug") == 0)
            break;
        if (!*rest)
            return REFUSE(reader, "expected a key and its value");
        if (strcmp(key, "title") == 0)
            read = read_once(reader, &bug->title, key, rest);
        else if (strcmp(key, "driver") == 0)
            read = read_driver(reader, bug, rest);
        else if (strcmp(key, "version") == 0)
            add_words(&bug->versions, rest);
        else if (strcmp(key, "signature") == 0)
            add_words(&bug->signatures, rest);
        else if (strcmp(key, "when") == 0)
            read = read_conditions(reader, bug, rest);
        else if (strcmp(key, "avoid") == 0)
            read = read_avoided(reader, bug, rest);
        else if (strcmp(key, "replay") == 0)
            read = read_replay(reader, bug, rest);
        else
            return refuse_key(reader, key);
        if (!read)
            return false;
    }
    return REFUSE(reader, "the bug '%s' has no program", bug->name);
}

static bool read_list(Reader *reader, KnownList *list) {
    if (!lines_header(&reader->lines, "fencepost-known", KNOWN_FORMAT, reader->error))
        return false;
    for (char *rest; (rest = lines_next(&reader->lines));) {
        bool opens = strcmp(lines_cut_word(&rest), "bug") == 0;
        const char *name = lines_cut_word(&rest);
        if (!opens || !*name || *rest ||
            name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-")])
            return REFUSE(reader,
                          "expected 'bug NAME', with a name of letters, digits, '.', '_' and '-'");
        for (size_t i = 0; i < list->count; i++)
            if (strcmp(list->bugs[i].name, name) == 0)
                return REFUSE(reader, "there is already a bug named '%.80s'", name);
        RESERVE(list->bugs, list->capacity, list->count + 1);
        KnownBug *bug = &list->bugs[list->count++];
        *bug = (KnownBug){.name = memory_copy_string(name)};
        program_init(&bug->program);
        if (!read_bug(reader, bug))
            return false;
    }
    return true;
}

bool known_parse(const void *bytes, size_t size, KnownList *list, Error *error) {
    Reader reader = {.error = error};
    lines_open(&reader.lines, bytes, size);
    bool read = read_list(&reader, list) && lines_intact(&reader.lines, error);
    lines_close(&reader.lines);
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

bool known_load(const char *choice, KnownList *list) {
    if (choice)
        return strcmp(choice, "none") == 0 ||
               (file_is_folder(choice) ? load_folder : load_file)(choice, list);
    char *folder = file_find_shipped("corpus/known");
    bool loaded = !folder || load_folder(folder, list);
    free(folder);
    return loaded;
}

void known_free(KnownList *list) {
    for (size_t i = 0; i < list->count; i++) {
        KnownBug *bug = &list->bugs[i];
        free(bug->name);
        free(bug->title);
        free(bug->driver);
        names_free(&bug->versions);
        names_free(&bug->signatures);
        names_free(&bug->conditions);
        free(bug->avoided.items);
        names_free(&bug->avoided_texts);
        program_free(&bug->program);
    }
    free(list->bugs);
    *list = (KnownList){0};
}
