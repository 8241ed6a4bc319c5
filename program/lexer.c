#include "program/lexer.h"

#include "base/lines.h"

#include <ctype.h>
#include <string.h>

/* Copies a line so that spaces, and only spaces, separate words: "b0 [0 : 4]->b1 k = 1". */
static void respace(const char *line, char *out) {
    for (char previous = ' '; *line; line++) {
        if (line[0] == '-' && line[1] == '>') {
            out = stpcpy(out, " -> ");
            previous = ' ';
            line++;
        } else if (*line != ' ') {
            previous = *out++ = *line;
        } else if (line[1] != ' ' && !strchr(" [:,=@", previous) && !strchr("[]:,=@", line[1])) {
            previous = *out++ = ' ';
        }
    }
    *out = '\0';
}

bool words_split(Words *words, const char *line, uint32_t number) {
    words->line = number;
    words->plain_count = words->plain_taken = words->option_count = 0;
    if (strlen(line) >= MAX_LINE_SIZE)
        return WORDS_REFUSE(words, "the line is too long: the limit is %d characters",
                            MAX_LINE_SIZE - 1);
    respace(line, words->text);
    for (char *rest = words->text + strspn(words->text, " "); *rest;) {
        char *word = lines_cut_word(&rest);
        char *equals = strchr(word, '=');
        if (words->plain_count + words->option_count == MAX_WORDS)
            return WORDS_REFUSE(words, "the line has too many words");
        if (!equals) {
            words->plain[words->plain_count++] = word;
            continue;
        }
        *equals = '\0';
        for (size_t i = 0; i < words->option_count; i++)
            if (strcmp(words->options[i].key, word) == 0)
                return WORDS_REFUSE(words, "%.40s= is given twice", word);
        words->options[words->option_count].key = word;
        words->options[words->option_count].value = equals + 1;
        words->options[words->option_count++].taken = false;
    }
    return true;
}

char *words_take(Words *words, const char *what) {
    if (words->plain_taken < words->plain_count)
        return words->plain[words->plain_taken++];
    WORDS_REFUSE(words, "%s is missing", what);
    return NULL;
}

bool words_skip(Words *words, const char *word) {
    bool found = words->plain_taken < words->plain_count &&
                 strcmp(words->plain[words->plain_taken], word) == 0;
    words->plain_taken += found;
    return found;
}

char *words_option(Words *words, const char *key) {
    for (size_t i = 0; i < words->option_count; i++) {
        if (strcmp(words->options[i].key, key) == 0) {
            words->options[i].taken = true;
            return words->options[i].value;
        }
    }
    return NULL;
}

bool words_finish(Words *words) {
    if (words->plain_taken < words->plain_count)
        return WORDS_REFUSE(words, "unexpected '%.40s'", words->plain[words->plain_taken]);
    for (size_t i = 0; i < words->option_count; i++)
        if (!words->options[i].taken)
            return WORDS_REFUSE(words, "%.40s= does not apply here", words->options[i].key);
    return true;
}

bool words_number(Words *words, const char *word, const char *what, uint32_t *number) {
    uint64_t value = 0;
    if (!word)
        return false;
    bool read = lines_number(word, &value);
    if (read ? value > UINT32_MAX : *word && !word[strspn(word, "0123456789")])
        return WORDS_REFUSE(words, "%s, %.40s, is too large: it is over the limit", what, word);
    if (!read)
        return WORDS_REFUSE(words, "%s must be a whole number, not '%.40s'", what, word);
    *number = (uint32_t)value;
    return true;
}

bool words_choice(Words *words, const char *word, const char *what, const char *const *names,
                  size_t count, size_t *index) {
    if (!word)
        return false;
    for (*index = 0; *index < count; ++*index)
        if (strcmp(names[*index], word) == 0)
            return true;
    Text list = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&list, "%s%s", i ? ", " : "", names[i]);
    WORDS_REFUSE(words, "unknown %s '%.40s': use one of %s", what, word, text_string(&list));
    text_free(&list);
    return false;
}

bool words_option_choice(Words *words, const char *key, const char *const *names, size_t count,
                         size_t *index) {
    char what[MAX_NAME_SIZE];
    stpcpy(stpcpy(what, key), "=");
    const char *given = words_option(words, key);
    return !given || words_choice(words, given, what, names, count, index);
}

bool words_name(Words *words, const char *word, char name[MAX_NAME_SIZE]) {
    if (!word)
        return false;
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (word[length] || !isalpha((unsigned char)word[0]) || length >= MAX_NAME_SIZE)
        return WORDS_REFUSE(words,
                            "'%.40s' is not a name: use a letter, then up to %d letters, digits "
                            "or underscores",
                            word, MAX_NAME_SIZE - 2);
    memcpy(name, word, length + 1);
    return true;
}

static bool read_timeline_name(const char *word, Timeline *timeline) {
    *timeline = (Timeline){.api = API_HOST};
    if (strcmp(word, apis[API_HOST].prefix) == 0)
        return true;
    for (timeline->api = FIRST_DRIVER_API; timeline->api < API_COUNT; timeline->api++) {
        size_t length = strlen(apis[timeline->api].prefix);
        uint64_t number = 0;
        if (strncmp(word, apis[timeline->api].prefix, length) == 0 && strlen(word + length) <= 2 &&
            lines_number(word + length, &number)) {
            timeline->number = (uint8_t)number;
            return true;
        }
    }
    return false;
}

bool words_is_timeline(const char *word) {
    Timeline timeline;
    return read_timeline_name(word, &timeline);
}

bool words_timeline(Words *words, const char *word, uint8_t *timeline) {
    Program *program = words->program;
    Timeline named;
    if (!word)
        return false;
    if (!read_timeline_name(word, &named))
        return WORDS_REFUSE(words, "'%.40s' is not a timeline: use host, glN, clN or cuN", word);
    for (*timeline = 0; *timeline < program->timeline_count; ++*timeline)
        if (program->timelines[*timeline].api == named.api &&
            program->timelines[*timeline].number == named.number)
            return true;
    if (program->timeline_count == MAX_TIMELINES)
        return WORDS_REFUSE(words, "too many timelines: the limit is %d", MAX_TIMELINES - 1);
    named.line = words->line;
    *timeline = program_add_timeline(program, named);
    return true;
}

uint32_t words_find_object(const Words *words, const char *name) {
    uint32_t index = 0;
    while (index < words->program->object_count &&
           !object_is_named(&words->program->objects[index], name))
        index++;
    return index;
}

size_t words_find_view(const Words *words, const char *name) {
    size_t index = 0;
    while (index < words->program->view_count &&
           strcmp(words->program->views[index].name, name) != 0)
        index++;
    return index;
}
