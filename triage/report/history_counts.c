#include "triage/report/history_counts.h"

#include "base/json_field.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MEMBER ",\"combinations\":"

/* The objects nest in this order, and a consumer's value is its count. */
enum { LEVEL_ROUTE, LEVEL_SYNC, LEVEL_PRODUCER, LEVEL_CONSUMER };
enum { MOST_DIGITS = 18 };

typedef struct {
    const char *at;
    HistoryCounts *counts; /* or NULL, only to check the text */
    Combination combination;
} Scanner;

HistoryCounts *history_counts_new(void) {
    HistoryCounts *counts = memory_zeroed(1, sizeof *counts);
    counts->calls = json_object();
    counts->parts = json_object();
    for (size_t action = 0; action < ACTION_COUNT; action++)
        json_object_set_new(counts->parts, combination_part_name((Action)action).text,
                            json_integer((json_int_t)action));
    return counts;
}

void history_counts_free(HistoryCounts *counts) {
    if (!counts)
        return;
    json_decref(counts->calls);
    json_decref(counts->parts);
    free(counts);
}

static bool take(Scanner *scanner, char mark) {
    bool is_next = *scanner->at == mark;
    scanner->at += is_next;
    return is_next;
}

/* False for a name that this release does not have. */
static bool note_name(Scanner *scanner, int level, const char *start, size_t length) {
    Combination *combination = &scanner->combination;
    PartName name;
    if (!scanner->counts || length >= sizeof name.text)
        return false;
    memcpy(name.text, start, length);
    name.text[length] = '\0';
    if (level == LEVEL_ROUTE) {
        for (combination->route = 0; combination->route < ROUTE_COUNT; combination->route++)
            if (strcmp(route_name(combination->route), name.text) == 0)
                return true;
        return false;
    }
    const json_t *action = json_object_get(scanner->counts->parts, name.text);
    *(level == LEVEL_SYNC       ? &combination->sync
      : level == LEVEL_PRODUCER ? &combination->producer
                                : &combination->consumer) = (Action)json_integer_value(action);
    return action;
}

static bool scan_count(Scanner *scanner, bool is_named) {
    const char *start = scanner->at;
    uint64_t count = 0;
    while (isdigit((unsigned char)*scanner->at) && scanner->at - start < MOST_DIGITS)
        count = 10 * count + (uint64_t)(*scanner->at++ - '0');
    if (is_named && combination_exists(scanner->combination))
        combinations_add(&scanner->counts->combinations, scanner->combination, count);
    return scanner->at > start;
}

/* Takes compact JSON with no escapes. `is_named` says that all the names above were understood. */
// NOLINTNEXTLINE(misc-no-recursion): it has four levels.
static bool scan_object(Scanner *scanner, int level, bool is_named) {
    if (!take(scanner, '{'))
        return false;
    if (take(scanner, '}'))
        return true;
    do {
        if (!take(scanner, '"'))
            return false;
        size_t length = strcspn(scanner->at, "\"\\");
        bool is_known = is_named && note_name(scanner, level, scanner->at, length);
        scanner->at += length;
        if (!take(scanner, '"') || !take(scanner, ':') ||
            !(level == LEVEL_CONSUMER ? scan_count(scanner, is_known)
                                      : scan_object(scanner, level + 1, is_known)))
            return false;
    } while (take(scanner, ','));
    return take(scanner, '}');
}

void history_counts_split(Text *history, Text *combinations) {
    char *member = history->size ? strstr(history->bytes, MEMBER "{") : NULL;
    if (!member)
        return;
    const char *start = member + strlen(MEMBER);
    Scanner scanner = {start};
    /* Only the last member of the whole is followed by just one brace. */
    if (!scan_object(&scanner, LEVEL_ROUTE, false) || *scanner.at != '}' ||
        scanner.at + 1 != history->bytes + history->size)
        return;
    text_append(combinations, start, (size_t)(scanner.at - start));
    member[0] = '}';
    member[1] = '\0';
    history->size = (size_t)(member + 1 - history->bytes);
}

void history_counts_take(HistoryCounts *counts, json_t *history, const Text *combinations) {
    json_t *calls = json_object_get(history, "calls");
    const char *name;
    json_t *count;
    json_object_foreach(calls, name, count) {
        uint64_t sum = field_count(counts->calls, name) + field_count(calls, name);
        json_object_set_new(counts->calls, name, json_integer((json_int_t)MIN(sum, INT64_MAX)));
    }
    /* Another tool may have laid the file out in its own way. */
    char *compact = json_dumps(json_object_get(history, "combinations"), JSON_COMPACT);
    scan_object(&(Scanner){compact ? compact : text_string(combinations), counts}, LEVEL_ROUTE,
                true);
    free(compact);
    json_object_del(history, "calls");
    json_object_del(history, "combinations");
}
