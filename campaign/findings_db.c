#include "campaign/findings_db.h"

#include "base/dir.h"
#include "finding/dedup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define KNOWN_PREFIX "known-"
#define DRAFT "draft"

char *findings_db_folder(const FindingsDb *findings_db, const char *id) {
    return string_format("%s/findings/%s", findings_db->workspace->out, id);
}

static bool identify(const FindingsDb *findings_db, const char *id, Finding *stored) {
    char *folder = findings_db_folder(findings_db, id);
    bool found = finding_store_identify(folder, stored);
    free(folder);
    return found;
}

static bool have_one_key(const Finding *a, const Finding *b) {
    return strcmp(finding_bug_key(a->signature).text, finding_bug_key(b->signature).text) == 0;
}

/* A known bug is one finding whatever its signature, and never shares a folder with a new one.
 * Each GPU fault has its own, since nothing says which of its programs matter. */
static Entry *recall(const FindingsDb *findings_db, const Finding *finding, const KnownBug *known) {
    for (size_t i = 0; i < findings_db->count && !finding_is_gpu_fault(finding); i++) {
        Entry *entry = &findings_db->entries[i];
        if (entry->known == known && (known || have_one_key(&entry->finding, finding)))
            return entry;
    }
    return NULL;
}

bool findings_db_has(const FindingsDb *findings_db, const Finding *finding) {
    return recall(findings_db, finding,
                  known_match(findings_db->known, finding, findings_db->description));
}

/* A folder's name says nothing sure: an earlier release made it, or its finding was replaced. */
static bool find_folder(const FindingsDb *findings_db, Entry *entry, Finding *stored) {
    char *findings = findings_db_folder(findings_db, "");
    Names names = dir_list(findings, "*");
    bool found = false;
    /* That two leaks are of one resource is no reason to file them together. */
    for (int loosely = 0; loosely < (entry->finding.kind == FINDING_LEAK ? 1 : 2); loosely++) {
        for (size_t i = 0; i < names.count && !found; i++) {
            const char *id = names.items[i];
            found = !string_starts_with(id, KNOWN_PREFIX) && strlen(id) < sizeof entry->id &&
                    identify(findings_db, id, stored) &&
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
static void name_new_folder(const FindingsDb *findings_db, Entry *entry, Finding *stored) {
    BugKey key = finding_bug_key(entry->finding.signature);
    const char *class = strrchr(key.text, ':');
    uint32_t seed = 0;
    do {
        snprintf(entry->id, sizeof entry->id, "%.*s-%08x",
                 class ? (int)MIN(class - key.text, 80) : 0, key.text,
                 XXH32(key.text, strlen(key.text), seed++));
        for (char *mark = entry->id; (mark = strpbrk(mark, ":/."));)
            *mark = '-';
    } while (identify(findings_db, entry->id, stored));
}

/* Gives the entry its id, and says whether that folder needs no program from this hit. */
static bool place(const FindingsDb *findings_db, Entry *entry) {
    Finding *stored = memory_zeroed(1, sizeof *stored);
    bool found = false;
    if (entry->known) {
        snprintf(entry->id, sizeof entry->id, KNOWN_PREFIX "%.80s", entry->known->name);
        found = identify(findings_db, entry->id, stored);
    } else if (!finding_is_gpu_fault(&entry->finding) && find_folder(findings_db, entry, stored)) {
        found = finding_is_certain(stored) || !entry->is_certain;
        entry->is_certain |= finding_is_certain(stored);
    } else {
        name_new_folder(findings_db, entry, stored);
    }
    free(stored);
    return found;
}

static bool write_folder(const FindingsDb *findings_db, const Entry *entry, const Worker *worker,
                         Error *error) {
    char *draft = string_format("%s/" DRAFT, findings_db->workspace->path);
    char *folder = findings_db_folder(findings_db, entry->id);
    Filing filing = {&entry->finding, entry->known, findings_db->description};
    bool written = finding_store_write(draft, &filing, worker, findings_db->disk_is_full, error) &&
                   finding_store_publish(draft, folder, error);
    dir_remove(findings_db->workspace->path, DRAFT);
    free(folder);
    free(draft);
    return written;
}

static Entry *enter(FindingsDb *findings_db, const Entry *hit) {
    size_t index = 0;
    while (index < findings_db->count && strcmp(findings_db->entries[index].id, hit->id) != 0)
        index++;
    if (index == findings_db->count) {
        RESERVE(findings_db->entries, findings_db->capacity, findings_db->count + 1);
        findings_db->entries[findings_db->count++] = *hit;
    }
    Entry *entry = &findings_db->entries[index];
    entry->hits++;
    entry->is_certain = hit->is_certain;
    if (hit->is_first) {
        entry->finding = hit->finding;
        entry->is_first = true;
        entry->minimize_attempted = false;
        entry->saved_hits++;
    }
    return entry;
}

/* One bug shows in several ways, and chance decides which comes first. The commonest holds across
 * runs, so it takes the folder over, unless work has gone into that. Each time it takes more. */
static bool is_outvoted(Entry *entry, const Finding *finding) {
    enum { MARGIN = 3, MOST_REPLACEMENTS = 4 };
    if (!entry->is_first || entry->minimize_attempted || !finding_is_certain(finding) ||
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

static Entry *count_hit(FindingsDb *findings_db, const Finding *finding, const Worker *worker,
                        Error *error) {
    const KnownBug *known = known_match(findings_db->known, finding, findings_db->description);
    Entry *entry = recall(findings_db, finding, known);
    bool outvoted = entry && !known && is_outvoted(entry, finding);
    if (entry && !outvoted && (known || entry->is_certain || !finding_is_certain(finding))) {
        entry->hits++;
        return entry;
    }
    Entry hit = {.finding = *finding, .known = known, .is_certain = finding_is_certain(finding)};
    int lock = dir_lock(findings_db->workspace->out);
    if (outvoted)
        memcpy(hit.id, entry->id, sizeof hit.id);
    hit.is_first = outvoted || !place(findings_db, &hit);
    bool saved = !hit.is_first || write_folder(findings_db, &hit, worker, error);
    dir_unlock(lock);
    return saved ? enter(findings_db, &hit) : NULL;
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

Entry *findings_db_add(FindingsDb *findings_db, const Finding *finding, const Worker *worker,
                       Error *error) {
    Entry *entry = count_hit(findings_db, finding, worker, error);
    if (!entry || entry->known || !is_new_signature(entry, finding->signature))
        return entry;
    /* The hit is counted, and a disk that has no room for this stops the next save. */
    char *folder = findings_db_folder(findings_db, entry->id);
    finding_store_add_variant(folder, &(Filing){finding, NULL, findings_db->description}, worker,
                              NULL);
    free(folder);
    return entry;
}

bool findings_db_improve(FindingsDb *findings_db, Entry *entry, const Finding *finding,
                         Program *program, const Minimized *minimized, Error *error) {
    char *folder = findings_db_folder(findings_db, entry->id);
    bool written = finding_store_improve(folder, finding, entry->known, findings_db->description,
                                         program, minimized, error);
    if (written && (!minimized || minimized->after.failures)) {
        entry->finding = *finding;
        entry->is_certain = finding_is_certain(finding);
    }
    free(folder);
    return written;
}

bool findings_db_save_hits(FindingsDb *findings_db, Error *error) {
    bool saved = true;
    for (size_t i = 0; saved && i < findings_db->count; i++) {
        Entry *entry = &findings_db->entries[i];
        if (entry->hits == entry->saved_hits)
            continue;
        char *folder = findings_db_folder(findings_db, entry->id);
        saved = finding_store_add_hits(folder, entry->hits - entry->saved_hits, error);
        if (saved)
            entry->saved_hits = entry->hits;
        free(folder);
    }
    return saved;
}

size_t findings_db_count_new(const FindingsDb *findings_db) {
    size_t count = 0;
    for (size_t i = 0; i < findings_db->count; i++)
        count += !findings_db->entries[i].known;
    return count;
}

void findings_db_free(FindingsDb *findings_db) {
    free(findings_db->entries);
}
