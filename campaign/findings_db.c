#include "campaign/findings_db.h"

#include "base/dir.h"
#include "finding/dedup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define KNOWN_PREFIX "known-"
#define DRAFT "draft"

char *ledger_folder(const Ledger *ledger, const char *id) {
    return string_format("%s/findings/%s", ledger->workspace->out, id);
}

static bool identify(const Ledger *ledger, const char *id, Finding *stored) {
    char *folder = ledger_folder(ledger, id);
    bool found = finding_folder_identify(folder, stored);
    free(folder);
    return found;
}

static bool have_one_key(const Finding *a, const Finding *b) {
    return strcmp(finding_bug_key(a->signature).text, finding_bug_key(b->signature).text) == 0;
}

/* A known bug is one finding whatever its signature, and never shares a folder with a new one.
 * Each GPU fault has its own, since nothing says which of its programs matter. */
static Entry *recall(const Ledger *ledger, const Finding *finding, const KnownBug *known) {
    for (size_t i = 0; i < ledger->count && !finding_is_gpu_fault(finding); i++) {
        Entry *entry = &ledger->entries[i];
        if (entry->known == known && (known || have_one_key(&entry->finding, finding)))
            return entry;
    }
    return NULL;
}

bool ledger_has(const Ledger *ledger, const Finding *finding) {
    return recall(ledger, finding, known_match(ledger->known, finding, ledger->description));
}

/* A folder's name says nothing sure: an earlier release made it, or its finding was replaced. */
static bool find_folder(const Ledger *ledger, Entry *entry, Finding *stored) {
    char *findings = ledger_folder(ledger, "");
    Names names = folder_list(findings, "*");
    bool found = false;
    /* That two leaks are of one resource is no reason to file them together. */
    for (int loosely = 0; loosely < (entry->finding.kind == FINDING_LEAK ? 1 : 2); loosely++) {
        for (size_t i = 0; i < names.count && !found; i++) {
            const char *id = names.items[i];
            found = !string_starts_with(id, KNOWN_PREFIX) && strlen(id) < sizeof entry->id &&
                    identify(ledger, id, stored) &&
                    (loosely ? finding_same_bug : have_one_key)(stored, &entry->finding);
            if (found)
                snprintf(entry->id, sizeof entry->id, "%s", id);
        }
    }
    names_free(&names);
    free(findings);
    return found;
}

/* The key up to its class, and a hash of all of it. */
static void name_new_folder(const Ledger *ledger, Entry *entry, Finding *stored) {
    BugKey key = finding_bug_key(entry->finding.signature);
    const char *class = strrchr(key.text, ':');
    uint32_t seed = 0;
    do {
        snprintf(entry->id, sizeof entry->id, "%.*s-%08x",
                 class ? (int)MIN(class - key.text, 80) : 0, key.text,
                 XXH32(key.text, strlen(key.text), seed++));
        for (char *mark = entry->id; (mark = strpbrk(mark, ":/."));)
            *mark = '-';
    } while (identify(ledger, entry->id, stored));
}

/* Gives the entry its id, and says whether that folder needs no program from this hit. */
static bool place(const Ledger *ledger, Entry *entry) {
    Finding *stored = memory_zeroed(1, sizeof *stored);
    bool found = false;
    if (entry->known) {
        snprintf(entry->id, sizeof entry->id, KNOWN_PREFIX "%.80s", entry->known->name);
        found = identify(ledger, entry->id, stored);
    } else if (!finding_is_gpu_fault(&entry->finding) && find_folder(ledger, entry, stored)) {
        found = finding_is_certain(stored) || !entry->is_certain;
        entry->is_certain |= finding_is_certain(stored);
    } else {
        name_new_folder(ledger, entry, stored);
    }
    free(stored);
    return found;
}

static bool write_folder(const Ledger *ledger, const Entry *entry, const Worker *worker,
                         Problem *problem) {
    char *draft = string_format("%s/" DRAFT, ledger->workspace->path);
    char *folder = ledger_folder(ledger, entry->id);
    Filing filing = {&entry->finding, entry->known, ledger->description};
    bool written = finding_folder_write(draft, &filing, worker, ledger->lean, problem) &&
                   finding_folder_publish(draft, folder, problem);
    folder_remove(ledger->workspace->path, DRAFT);
    free(folder);
    free(draft);
    return written;
}

static Entry *enter(Ledger *ledger, const Entry *hit) {
    size_t index = 0;
    while (index < ledger->count && strcmp(ledger->entries[index].id, hit->id) != 0)
        index++;
    if (index == ledger->count) {
        RESERVE(ledger->entries, ledger->capacity, ledger->count + 1);
        ledger->entries[ledger->count++] = *hit;
    }
    Entry *entry = &ledger->entries[index];
    entry->hits++;
    entry->is_certain = hit->is_certain;
    if (hit->is_first) {
        entry->finding = hit->finding;
        entry->is_first = true;
        entry->is_tidied = false;
        entry->saved_hits++;
    }
    return entry;
}

/* One bug shows in several ways, and chance decides which comes first. The commonest holds across
 * runs, so it takes the folder over, unless work has gone into that. Each time it takes more. */
static bool is_outvoted(Entry *entry, const Finding *finding) {
    enum { MARGIN = 3, MOST_REPLACEMENTS = 4 };
    if (!entry->is_first || entry->is_tidied || !finding_is_certain(finding) ||
        entry->replacements == MOST_REPLACEMENTS)
        return false;
    bool agrees = strcmp(entry->finding.signature, finding->signature) == 0;
    entry->lead = agrees ? MIN(entry->lead, INT_MAX - 1) + 1 : entry->lead - 1;
    if (entry->lead > -(MARGIN << entry->replacements))
        return false;
    entry->lead = 0;
    entry->replacements++;
    return true;
}

static Entry *count_hit(Ledger *ledger, const Finding *finding, const Worker *worker,
                        Problem *problem) {
    const KnownBug *known = known_match(ledger->known, finding, ledger->description);
    Entry *entry = recall(ledger, finding, known);
    bool outvoted = entry && !known && is_outvoted(entry, finding);
    if (entry && !outvoted && (known || entry->is_certain || !finding_is_certain(finding))) {
        entry->hits++;
        return entry;
    }
    Entry hit = {.finding = *finding, .known = known, .is_certain = finding_is_certain(finding)};
    int lock = folder_lock(ledger->workspace->out);
    if (outvoted)
        memcpy(hit.id, entry->id, sizeof hit.id);
    hit.is_first = outvoted || !place(ledger, &hit);
    bool saved = !hit.is_first || write_folder(ledger, &hit, worker, problem);
    folder_unlock(lock);
    return saved ? enter(ledger, &hit) : NULL;
}

static bool is_new_signature(Entry *entry, const char *signature) {
    uint32_t hash = XXH32(signature, strlen(signature), 0);
    for (size_t i = 0; i < entry->signature_count; i++)
        if (entry->signatures[i] == hash)
            return false;
    if (entry->signature_count == COUNT_OF(entry->signatures))
        return false;
    entry->signatures[entry->signature_count++] = hash;
    return true;
}

Entry *ledger_add(Ledger *ledger, const Finding *finding, const Worker *worker, Problem *problem) {
    Entry *entry = count_hit(ledger, finding, worker, problem);
    if (!entry || entry->known || !is_new_signature(entry, finding->signature))
        return entry;
    /* The hit is counted, and a disk that has no room for this stops the next save. */
    char *folder = ledger_folder(ledger, entry->id);
    finding_folder_add_variant(folder, &(Filing){finding, NULL, ledger->description}, worker, NULL);
    free(folder);
    return entry;
}

bool ledger_improve(Ledger *ledger, Entry *entry, const Finding *finding, Program *program,
                    const Minimized *minimized, Problem *problem) {
    char *folder = ledger_folder(ledger, entry->id);
    bool written = finding_folder_improve(folder, finding, entry->known, ledger->description,
                                          program, minimized, problem);
    if (written && (!minimized || minimized->after.failures)) {
        entry->finding = *finding;
        entry->is_certain = finding_is_certain(finding);
    }
    free(folder);
    return written;
}

bool ledger_save_hits(Ledger *ledger, Problem *problem) {
    bool saved = true;
    for (size_t i = 0; saved && i < ledger->count; i++) {
        Entry *entry = &ledger->entries[i];
        if (entry->hits == entry->saved_hits)
            continue;
        char *folder = ledger_folder(ledger, entry->id);
        saved = finding_folder_add_hits(folder, entry->hits - entry->saved_hits, problem);
        if (saved)
            entry->saved_hits = entry->hits;
        free(folder);
    }
    return saved;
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
