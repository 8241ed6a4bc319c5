#include "campaign/findings_db.h"

#include "base/dir.h"
#include "finding/way.h"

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

Entry *findings_db_find(const FindingsDb *findings_db, const char *id) {
    for (size_t i = 0; i < findings_db->count; i++)
        if (strcmp(findings_db->entries[i].id, id) == 0)
            return &findings_db->entries[i];
    return NULL;
}

Entry *findings_db_find_bug(const FindingsDb *findings_db, const KnownBug *bug) {
    for (size_t i = 0; i < findings_db->count; i++)
        if (findings_db->entries[i].bug == bug)
            return &findings_db->entries[i];
    return NULL;
}

/* Each GPU fault has its own, since nothing says which of its programs matter. */
static Entry *find_by_looks(const FindingsDb *findings_db, const Finding *finding,
                            bool is_pending) {
    for (size_t i = 0; i < findings_db->count && !finding_is_gpu_fault(finding); i++) {
        Entry *entry = &findings_db->entries[i];
        if (!entry->bug && entry->hits && entry->is_pending == is_pending &&
            finding_looks_like(&entry->finding, finding))
            return entry;
    }
    return NULL;
}

bool findings_db_has(const FindingsDb *findings_db, const Finding *finding) {
    for (size_t i = 0; i < findings_db->count; i++)
        if (findings_db->entries[i].hits &&
            finding_has_key_of(&findings_db->entries[i].finding, finding))
            return true;
    return false;
}

/* A folder with no trigger that looks the same. Its name says nothing sure. */
static bool find_folder(const FindingsDb *findings_db, Entry *entry, Finding *stored) {
    char *findings = findings_db_folder(findings_db, "");
    Names names = dir_list(findings, "*");
    bool found = false;
    for (size_t i = 0; i < names.count && !found; i++) {
        const char *id = names.items[i];
        char *folder = findings_db_folder(findings_db, id);
        found = !string_starts_with(id, KNOWN_PREFIX) && strlen(id) < sizeof entry->id &&
                identify(findings_db, id, stored) && finding_has_key_of(stored, &entry->finding) &&
                !(finding_has_own_program(&entry->finding) && finding_store_has_bug(folder));
        if (found)
            snprintf(entry->id, sizeof entry->id, "%s", id);
        free(folder);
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

static void name_after_bug(Entry *entry) {
    if (entry->bug->folder)
        snprintf(entry->id, sizeof entry->id, "%s", entry->bug->folder);
    else
        snprintf(entry->id, sizeof entry->id, KNOWN_PREFIX "%.100s", entry->bug->name);
}

/* Gives the entry its id, and says whether that folder is there. */
static bool place(const FindingsDb *findings_db, Entry *entry) {
    Finding stored = {0};
    if (entry->bug) {
        name_after_bug(entry);
        return identify(findings_db, entry->id, &stored);
    }
    if (!entry->is_pending && !finding_is_gpu_fault(&entry->finding) &&
        find_folder(findings_db, entry, &stored))
        return true;
    name_new_folder(findings_db, entry, &stored);
    return false;
}

static bool write_folder(const FindingsDb *findings_db, const Entry *entry, const Worker *worker,
                         Error *error) {
    char *draft = string_format("%s/" DRAFT, findings_db->workspace->path);
    char *folder = findings_db_folder(findings_db, entry->id);
    Filing filing = {&entry->finding, entry_known(entry), findings_db->description};
    bool written = finding_store_write(draft, &filing, worker, findings_db->disk_is_full, error) &&
                   finding_store_publish(draft, folder, error);
    dir_remove(findings_db->workspace->path, DRAFT);
    free(folder);
    free(draft);
    return written;
}

static Entry *enter(FindingsDb *findings_db, const Entry *entry) {
    RESERVE(findings_db->entries, findings_db->capacity, findings_db->count + 1);
    findings_db->entries[findings_db->count] = *entry;
    return &findings_db->entries[findings_db->count++];
}

Entry *findings_db_recall(FindingsDb *findings_db, const char *id) {
    Entry entry = {0};
    snprintf(entry.id, sizeof entry.id, "%s", id);
    return identify(findings_db, id, &entry.finding) ? enter(findings_db, &entry) : NULL;
}

void findings_db_forget(FindingsDb *findings_db, Entry *entry) {
    const Entry *end = findings_db->entries + --findings_db->count;
    memmove(entry, entry + 1, (size_t)(end - entry) * sizeof *entry);
}

/* A failure that would not recur may in its next program. Each try takes seconds, so they thin out
 * to a few each time that its hits double. */
static bool deserves_another_try(const FindingsDb *findings_db, const Entry *entry) {
    enum { TRIES = 4 };
    uint64_t gap = ((uint64_t)1 << (63 - __builtin_clzll(entry->hits))) / TRIES;
    return findings_db->learns && finding_has_own_program(&entry->finding) &&
           entry->hits % MAX(gap, 1) == 0;
}

static Entry *recall(const FindingsDb *findings_db, const Finding *finding, const KnownBug *bug) {
    if (bug)
        return findings_db_find_bug(findings_db, bug);
    Entry *pending = find_by_looks(findings_db, finding, true);
    Entry *settled = find_by_looks(findings_db, finding, false);
    return pending || !settled || deserves_another_try(findings_db, settled) ? pending : settled;
}

static Entry *count_hit(FindingsDb *findings_db, const Finding *finding, KnownBug *bug,
                        const Worker *worker, Error *error) {
    Entry *entry = recall(findings_db, finding, bug);
    if (entry) {
        entry->hits++;
        return entry;
    }
    Entry hit = {.finding = *finding,
                 .bug = bug,
                 .hits = 1,
                 .is_pending = !bug && findings_db->learns && finding_has_own_program(finding)};
    int lock = dir_lock(findings_db->workspace->out);
    hit.is_first = !place(findings_db, &hit);
    hit.saved_hits = hit.is_first;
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

Entry *findings_db_add(FindingsDb *findings_db, const Finding *finding, KnownBug *bug,
                       const Worker *worker, Error *error) {
    Entry *entry = count_hit(findings_db, finding, bug, worker, error);
    if (!entry || entry->bug || !is_new_signature(entry, finding->signature))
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
    bool written = finding_store_improve(folder, finding, entry_known(entry),
                                         findings_db->description, program, minimized, error);
    if (written && (!minimized || minimized->after.failures))
        entry->finding = *finding;
    free(folder);
    return written;
}

static bool move_folder(const FindingsDb *findings_db, const char *id, const char *new_id,
                        Error *error) {
    char *from = findings_db_folder(findings_db, id);
    char *to = findings_db_folder(findings_db, new_id);
    bool moved = finding_store_publish(from, to, error);
    free(from);
    free(to);
    return moved;
}

bool findings_db_name_anew(FindingsDb *findings_db, Entry *entry, Error *error) {
    Entry named = *entry;
    Finding stored = {0};
    if (!entry->is_first || entry->is_announced)
        return true;
    int lock = dir_lock(findings_db->workspace->out);
    name_new_folder(findings_db, &named, &stored);
    /* Up to the hash, which only tells folders of one name apart. */
    bool stays = strncmp(named.id, entry->id, (size_t)(strrchr(named.id, '-') + 1 - named.id)) == 0;
    bool moved = stays || move_folder(findings_db, entry->id, named.id, error);
    dir_unlock(lock);
    if (!stays && moved)
        *entry = named;
    return moved;
}

/* The entry goes, with its folder. */
static void give_hits_to(FindingsDb *findings_db, Entry *entry, Entry *heir) {
    char *findings = findings_db_folder(findings_db, "");
    heir->hits += entry->hits;
    dir_remove(findings, entry->id);
    findings_db_forget(findings_db, entry);
    free(findings);
}

Entry *findings_db_merge(FindingsDb *findings_db, Entry *entry, KnownBug *bug, Error *error) {
    Entry heir = *entry;
    Finding stored = {0};
    bool moved = true;
    heir.bug = bug;
    heir.is_pending = false;
    name_after_bug(&heir);
    int lock = dir_lock(findings_db->workspace->out);
    bool is_there = identify(findings_db, heir.id, &stored);
    if (!is_there || strcmp(heir.id, entry->id) == 0) {
        moved = is_there || move_folder(findings_db, entry->id, heir.id, error);
        *entry = moved ? heir : *entry;
    } else {
        size_t index = (size_t)(entry - findings_db->entries);
        Entry *found = findings_db_find(findings_db, heir.id);
        found = found ? found : findings_db_recall(findings_db, heir.id);
        found->bug = bug;
        give_hits_to(findings_db, &findings_db->entries[index], found);
    }
    dir_unlock(lock);
    /* Another campaign has learnt the same folder, and it had an entry for that. */
    for (size_t i = findings_db->count; i-- > 0;)
        if (findings_db->entries[i].bug == bug && !findings_db->entries[i].hits)
            findings_db_forget(findings_db, &findings_db->entries[i]);
    return moved ? findings_db_find(findings_db, heir.id) : NULL;
}

Entry *findings_db_keep_beside(FindingsDb *findings_db, Entry *entry, Entry *heir) {
    char *from = findings_db_folder(findings_db, entry->id);
    char *to = findings_db_folder(findings_db, heir->id);
    if (finding_store_keep_beside(from, to, NULL)) {
        give_hits_to(findings_db, entry, heir);
        entry = heir - (heir > entry);
    }
    free(from);
    free(to);
    return entry;
}

Entry *findings_db_give_up(FindingsDb *findings_db, Entry *entry) {
    Entry *alike = find_by_looks(findings_db, &entry->finding, false);
    entry->is_pending = false;
    if (!entry->hits) {
        findings_db_forget(findings_db, entry);
        return NULL;
    }
    return alike ? findings_db_keep_beside(findings_db, entry, alike) : entry;
}

bool findings_db_is_retry(const FindingsDb *findings_db, const Entry *entry) {
    return entry->is_pending && find_by_looks(findings_db, &entry->finding, false);
}

bool findings_db_save_bug(FindingsDb *findings_db, const KnownBug *bug, const char *extent,
                          Error *error) {
    const Entry *entry = findings_db_find_bug(findings_db, bug);
    char *folder = entry ? findings_db_folder(findings_db, entry->id) : NULL;
    bool saved = !folder || finding_store_describe_bug(folder, bug, extent, error);
    free(folder);
    return saved;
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
        count += entry_counts(&findings_db->entries[i]) && !entry_known(&findings_db->entries[i]);
    return count;
}

size_t findings_db_count_known(const FindingsDb *findings_db) {
    size_t count = 0;
    for (size_t i = 0; i < findings_db->count; i++)
        count += entry_known(&findings_db->entries[i]) != NULL;
    return count;
}

void findings_db_free(FindingsDb *findings_db) {
    free(findings_db->entries);
}
