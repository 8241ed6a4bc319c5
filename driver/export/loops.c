/* A dry run has every round of a block written out. This makes loops of them again, from the text
 * alone, so that a loop always does exactly what its statements did. */
#include "driver/export/c_text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Fewer rounds read as well without a loop. */
enum { LEAST_ROUNDS = 3, INDENT = 4 };

/* Short rounds come first, so that an inner block is a loop before its outer one is. The search for
 * a round of more lines takes too long. */
typedef struct {
    char counter;
    size_t longest_round;
} Pass;

static const Pass passes[] = {{'n', 6}, {'m', 24}, {'k', 96}, {'j', 400}};

typedef struct {
    const char *start, *end; /* which is after its newline */
    uint64_t shape;          /* a hash of all but its whole numbers */
    LIST(long long) numbers;
} Line;

/* Not a part of a float, and small enough to compute with. */
static bool is_number(const char *token, const char *end, long long *value) {
    char *stop = NULL;
    if (!isdigit((unsigned char)*token) || token[-1] == '.' || *end == '.' || token[-1] == '-' ||
        token[-1] == '+')
        return false;
    unsigned long long number = strtoull(token, &stop, 0);
    *value = (long long)number;
    return stop == end && number < 1ULL << 52;
}

static Line read_line(const char *start) {
    Line line = {start};
    const char *next = start;
    for (const char *end; *next && *next != '\n'; next = end) {
        long long value = 0;
        end = c_text_skip_token(next);
        bool is_whole = next > start && is_number(next, end, &value);
        if (is_whole)
            LIST_ADD(line.numbers, value);
        for (const char *byte = next; byte < (is_whole ? next + 1 : end); byte++)
            line.shape = (line.shape ^ (is_whole ? 1U : (uint8_t)*byte)) * 0x100000001b3U;
    }
    line.end = next + (*next == '\n');
    return line;
}

static bool continues_statement(const Line *line) {
    size_t indent = strspn(line->start, " ");
    return indent > INDENT || (indent == INDENT && line->start[indent] == '}');
}

/* Whether a line of this round has the numbers that the first two rounds lead to. */
static bool is_in_step(const Line *first, size_t period, size_t round) {
    const Line *line = first + round * period;
    if (line->shape != first->shape || line->numbers.count != first->numbers.count ||
        strspn(line->start, " ") < INDENT)
        return false;
    for (size_t i = 0; i < first->numbers.count; i++) {
        long long step = first[period].numbers.items[i] - first->numbers.items[i];
        if (step < 0 || line->numbers.items[i] != first->numbers.items[i] + step * (long long)round)
            return false;
    }
    return true;
}

static size_t count_rounds(const Line *lines, size_t count, size_t period) {
    size_t rounds = 1;
    for (; (rounds + 1) * period < count; rounds++) {
        size_t i = 0;
        while (i < period && is_in_step(&lines[i], period, rounds))
            i++;
        if (i < period || continues_statement(&lines[(rounds + 1) * period]))
            break;
    }
    return rounds;
}

static void add_line_of_loop(const Line *line, const Line *second, char counter, Text *text) {
    size_t index = 0;
    text_format(text, "%*s", INDENT, "");
    for (const char *next = line->start, *end; next < line->end; next = end) {
        long long value = 0;
        end = c_text_skip_token(next);
        bool is_whole = next > line->start && is_number(next, end, &value);
        long long step = is_whole ? second->numbers.items[index++] - value : 0;
        /* After a cast, or beside an operator that binds more tightly than a sum. */
        bool needs_brackets = step && (next[-1] == ')' || strchr("*/%", next[-2]) ||
                                       (*end == ' ' && strchr("*/%", end[1])));
        text_add(text, needs_brackets ? "(" : "");
        text_format(text, "%.*s%s", (int)(end - next), next, step ? " + " : "");
        if (step > 1)
            text_format(text, step > INT32_MAX ? "%#llx * " : "%lld * ", step);
        text_append(text, &counter, step > 0);
        text_add(text, needs_brackets ? ")" : "");
    }
}

/* Returns the lines that it has taken. */
static size_t add_loop_or_line(const Line *lines, size_t count, Pass pass, Text *text) {
    char counter = pass.counter;
    bool can_start = strspn(lines->start, " ") == INDENT && !continues_statement(lines);
    for (size_t period = 1; can_start && period <= pass.longest_round; period++) {
        size_t rounds = count_rounds(lines, count, period);
        if (rounds < LEAST_ROUNDS)
            continue;
        text_format(text, "    for (long %c = 0; %c < %zu; %c++)%s\n", counter, counter, rounds,
                    counter, period > 1 ? " {" : "");
        for (size_t i = 0; i < period; i++)
            add_line_of_loop(&lines[i], &lines[period + i], counter, text);
        text_add(text, period > 1 ? "    }\n" : "");
        return period * rounds;
    }
    text_append(text, lines->start, (size_t)(lines->end - lines->start));
    return 1;
}

void c_text_roll_loops(Text *code) {
    for (const Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
        LIST(Line) lines = {0};
        Text rolled = {0};
        for (const char *next = text_string(code); *next; next = lines.items[lines.count - 1].end)
            LIST_ADD(lines, read_line(next));
        for (size_t i = 0; i < lines.count;)
            i += add_loop_or_line(&lines.items[i], lines.count - i, *pass, &rolled);
        for (size_t i = 0; i < lines.count; i++)
            free(lines.items[i].numbers.items);
        free(lines.items);
        text_free(code);
        *code = rolled;
    }
}
