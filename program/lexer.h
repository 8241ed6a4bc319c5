/* One line of a program, split into plain words and key=value options. Private to the parser. */
#pragma once

#include "program/program.h"

enum { MAX_WORDS = 12, MAX_LINE_SIZE = 512 };

typedef struct {
    Program *program;
    Error *error;
    uint32_t line;
    char *plain[MAX_WORDS];
    size_t plain_count, plain_taken;
    struct {
        char *key, *value;
        bool taken;
    } options[MAX_WORDS];
    size_t option_count;
    char text[3 * MAX_LINE_SIZE];
} Words;

/* Each function that returns false, or NULL for a required word, has filled in the Error. */
#define WORDS_REFUSE(words, ...) error_set((words)->error, (words)->line, __VA_ARGS__)

bool words_split(Words *words, const char *line, uint32_t number);
/* The next plain word. `what` names it in the message when it is missing. */
char *words_take(Words *words, const char *what);
/* Takes the next plain word if it is this one. */
bool words_skip(Words *words, const char *word);
/* An option's value, or NULL when the line does not give it. */
char *words_option(Words *words, const char *key);
/* Refuses any word or option that nothing took. */
bool words_finish(Words *words);

bool words_number(Words *words, const char *word, const char *what, uint32_t *number);
bool words_choice(Words *words, const char *word, const char *what, const char *const *names,
                  size_t count, size_t *index);
/* Leaves the index alone if the line does not give the option. */
bool words_option_choice(Words *words, const char *key, const char *const *names, size_t count,
                         size_t *index);
bool words_name(Words *words, const char *word, char name[MAX_NAME_SIZE]);
bool words_is_timeline(const char *word);
/* Finds the timeline with this name, adding it on first use. */
bool words_timeline(Words *words, const char *word, uint8_t *timeline);
/* The index of the object with this name, or of the first plane of the frame with it, or else the
 * number of objects. */
uint32_t words_find_object(const Words *words, const char *name);

/* The same among views. */
size_t words_find_view(const Words *words, const char *name);

/* parse_region.c */
bool parse_object_name(Words *words, const char *name, uint32_t *object);
/* Reads the next word as an operand. With `whole` it must be an object or a frame, and no more. */
bool parse_region(Words *words, bool whole, Region *region, Kind *kind);

/* Reads the rest of a line that started with a timeline, and appends the step. */
bool parse_step(Words *words, uint8_t timeline);
/* These read the rest of a declaration. */
bool parse_object(Words *words, Kind kind);
bool parse_view(Words *words);
bool parse_stream(Words *words);
bool parse_frame(Words *words);
