#include "triage/ledger.h"

#include "base/file.h"
#include "base/memory.h"
#include "program/print.h"
#include "triage/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { KEPT_OUTPUT_SIZE = 16 << 10 };

/* A known bug is one finding whatever its signature, and never shares a folder with a new one. */
static void name_entry(Entry *entry) {
    const Finding *finding = &entry->finding;
    if (entry->known) {
        snprintf(entry->id, sizeof entry->id, "known-%.80s", entry->known->name);
        return;
    }
    /* The signature up to its cause, and a hash of all of it. */
    const char *signature = finding->signature;
    const char *cause = strrchr(signature, ':');
    snprintf(entry->id, sizeof entry->id, "%.*s-%08x", cause ? (int)MIN(cause - signature, 80) : 0,
             signature, XXH32(signature, strlen(signature), 0));
    for (char *mark = entry->id; (mark = strpbrk(mark, ":/."));)
        *mark = '-';
}

static char *path_of(const Ledger *ledger, const Entry *entry, const char *name) {
    return string_format("%s/findings/%s/%s", ledger->out, entry->id, name);
}

static bool write_in(const Ledger *ledger, const Entry *entry, const char *name,
                     const char *contents, Problem *problem) {
    char *path = path_of(ledger, entry, name);
    char *slash = strrchr(path, '/');
    Problem cause;
    *slash = '\0';
    bool written = file_make_folder(path, &cause);
    *slash = '/';
    written = (written && file_write(path, contents, &cause)) ||
              refuse(problem, 0, "%s: %s", path, cause.message);
    free(path);
    return written;
}

static bool write_json(const Ledger *ledger, const Entry *entry, json_t *value, Problem *problem) {
    char *text = json_take_text(value);
    bool written = write_in(ledger, entry, "finding.json", text, problem);
    free(text);
    return written;
}

static json_t *read_json(const Ledger *ledger, const Entry *entry) {
    char *path = path_of(ledger, entry, "finding.json");
    json_t *value = json_load_file(path, 0, NULL);
    free(path);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

static json_t *describe(const Ledger *ledger, const Entry *entry) {
    json_t *value = json_from_finding(&entry->finding, entry->known, entry->hits);
    json_object_set_new(value, "drivers", json_from_drivers(ledger->description));
    return value;
}

static bool write_program(const Ledger *ledger, const Entry *entry, Program *program,
                          Problem *problem) {
    Text text = {0};
    finding_annotate(&entry->finding, ledger->description, program);
    print_numbered_program(program, &text);
    bool written = write_in(ledger, entry, "program.fp", text.bytes, problem);
    text_free(&text);
    return written;
}

static bool write_programs(const Ledger *ledger, const Entry *entry, const Exchange *exchange,
                           Problem *problem) {
    bool written = true;
    Program program;
    for (uint32_t lane = 0; written && exchange_get_program(exchange, lane, &program); lane++) {
        Text text = {0};
        if (exchange->batch_count > 1) {
            char name[32];
            snprintf(name, sizeof name, "batch/lane-%03u.fp", lane);
            print_program(&program, &text);
            written = write_in(ledger, entry, name, text.bytes, problem);
        }
        if (written && lane == entry->finding.lane)
            written = write_program(ledger, entry, &program, problem);
        text_free(&text);
        program_free(&program);
    }
    return written;
}

/* finding.json goes last, so a folder that has one is complete. */
static bool write_folder(const Ledger *ledger, Entry *entry, const Worker *worker,
                         Problem *problem) {
    json_t *earlier = read_json(ledger, entry);
    if (earlier) {
        json_decref(earlier);
        return true;
    }
    Text output = {0};
    worker_output(worker, KEPT_OUTPUT_SIZE, &output);
    bool written = write_programs(ledger, entry, worker->exchange, problem) &&
                   (!output.size || write_in(ledger, entry, "output.txt", output.bytes, problem)) &&
                   write_json(ledger, entry, describe(ledger, entry), problem);
    text_free(&output);
    entry->saved_hits = entry->hits;
    entry->is_first = true;
    return written;
}

Entry *ledger_add(Ledger *ledger, const Finding *finding, const Worker *worker, Problem *problem) {
    Entry entry = {.finding = *finding,
                   .known = known_match(ledger->known, finding, ledger->description),
                   .hits = 1};
    name_entry(&entry);
    for (size_t i = 0; i < ledger->count; i++) {
        if (strcmp(ledger->entries[i].id, entry.id) == 0) {
            ledger->entries[i].hits++;
            return &ledger->entries[i];
        }
    }
    if (!write_folder(ledger, &entry, worker, problem))
        return NULL;
    RESERVE(ledger->entries, ledger->capacity, ledger->count + 1);
    ledger->entries[ledger->count] = entry;
    return &ledger->entries[ledger->count++];
}

bool ledger_improve(Ledger *ledger, Entry *entry, const Finding *finding, Program *program,
                    Problem *problem) {
    char *path = path_of(ledger, entry, "program.fp");
    Text original = {0};
    entry->finding = *finding;
    bool written = file_read(path, MAX_TEXT_SIZE, &original, problem) &&
                   write_in(ledger, entry, "original.fp", text_string(&original), problem) &&
                   write_program(ledger, entry, program, problem) &&
                   write_json(ledger, entry, describe(ledger, entry), problem);
    text_free(&original);
    free(path);
    return written;
}

bool ledger_save_hits(Ledger *ledger, Problem *problem) {
    for (size_t i = 0; i < ledger->count; i++) {
        Entry *entry = &ledger->entries[i];
        json_t *value = entry->hits > entry->saved_hits ? read_json(ledger, entry) : NULL;
        if (!value)
            continue;
        json_int_t hits = json_integer_value(json_object_get(value, "hits"));
        json_object_set_new(value, "hits",
                            json_integer(hits + (json_int_t)(entry->hits - entry->saved_hits)));
        if (!write_json(ledger, entry, value, problem))
            return false;
        entry->saved_hits = entry->hits;
    }
    return true;
}

size_t ledger_count_new(const Ledger *ledger) {
    size_t count = 0;
    for (size_t i = 0; i < ledger->count; i++)
        count += !ledger->entries[i].known;
    return count;
}

void ledger_free(Ledger *ledger) {
    free(ledger->entries);
}
