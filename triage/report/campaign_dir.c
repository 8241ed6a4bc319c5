#include "triage/report/campaign_dir.h"

#include "base/file.h"
#include "finding/evidence_json.h"
#include "finding/json.h"
#include "finding/way.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { OPTIONAL, REQUIRED } Presence;

static bool read_file(const char *folder, const char *name, Presence presence, Text *text,
                      Gaps *gaps) {
    char *path = string_format("%s/%s", folder, name);
    struct stat status;
    Error error;
    bool exists = stat(path, &status) == 0;
    bool absent = !exists && errno == ENOENT;
    bool read = exists && !S_ISREG(status.st_mode) ? error_set(&error, 0, "is not a plain file")
                                                   : file_read(path, MAX_TEXT_SIZE, text, &error);
    if (!read && (!absent || presence == REQUIRED))
        LIST_ADD(*gaps, string_format("%s %s.", name, absent ? "is missing" : error.message));
    if (!read)
        text_clear(text);
    free(path);
    return read;
}

/* `needed` is a field without which the file is of no use. */
static json_t *parse_json(const Text *text, const char *name, const char *needed, Gaps *gaps) {
    json_error_t error;
    json_t *value = json_from_saved(text, &error);
    if (!value)
        LIST_ADD(*gaps,
                 string_format("%s is damaged at line %d: %s.", name, error.line, error.text));
    if (value && !json_object_get(value, needed)) {
        LIST_ADD(*gaps, string_format("%s is damaged: it has no \"%s\".", name, needed));
        json_decref(value);
        return NULL;
    }
    if (field_count(value, "format") > JSON_FORMAT)
        LIST_ADD(*gaps,
                 string_format("%s is from a later Fencepost, and may be shown in part.", name));
    return value;
}

static json_t *read_json(const char *folder, const char *name, Presence presence,
                         const char *needed, Gaps *gaps) {
    Text text = {0};
    json_t *value = read_file(folder, name, presence, &text, gaps)
                        ? parse_json(&text, name, needed, gaps)
                        : NULL;
    text_free(&text);
    return value;
}

static json_t *read_history(CampaignDir *folder, const char *name, const char *needed) {
    Text text = {0};
    Text combinations = {0};
    json_t *history = NULL;
    if (read_file(folder->path, name, OPTIONAL, &text, &folder->gaps)) {
        history_counts_split(&text, &combinations);
        history = parse_json(&text, name, needed, &folder->gaps);
    }
    if (history)
        history_counts_take(folder->tried, history, &combinations);
    text_free(&combinations);
    text_free(&text);
    return history;
}

/* So that what follows a NUL byte is still shown. */
static void spell_out_nuls(Text *text) {
    Text spelt = {0};
    for (size_t at = 0; at < text->size; at += strlen(text->bytes + at) + 1)
        text_format(&spelt, "%s%s", at ? "\\x00" : "", text->bytes + at);
    text_free(text);
    *text = spelt;
}

static void load_program(const char *path, SavedFinding *saved) {
    Error error;
    if (!read_file(path, "program.fp", REQUIRED, &saved->listing, &saved->gaps))
        return;
    saved->has_program =
        parse_program(text_string(&saved->listing), saved->listing.size, &saved->program, &error);
    saved->is_legal = saved->has_program && legality_explain(&saved->program, &error);
    if (!saved->is_legal)
        LIST_ADD(saved->gaps,
                 string_format("program.fp is %s at line %u, so no timelines are drawn: %s",
                               saved->has_program ? "not legal" : "damaged", error.line,
                               error.message));
    spell_out_nuls(&saved->listing);
}

static void load_evidence(const char *path, SavedFinding *saved) {
    size_t gaps = saved->gaps.count;
    json_t *value = read_json(path, EVIDENCE_FILE, OPTIONAL, "window", &saved->gaps);
    Evidence evidence;
    if (value && evidence_from_json(value, &evidence)) {
        saved->evidence = memory_copy(&evidence, sizeof evidence);
        saved->stale_evidence = saved->json && strcmp(field_text(value, "symptom"),
                                                      field_text(saved->json, "symptom")) != 0;
    } else if (value) {
        LIST_ADD(saved->gaps, string_format(EVIDENCE_FILE " is damaged: its parts do not fit."));
    } else if (gaps == saved->gaps.count &&
               strcmp(field_text(saved->json, "kind"), "mismatch") == 0) {
        LIST_ADD(
            saved->gaps,
            string_format(EVIDENCE_FILE " is missing, so only the first wrong bytes are shown."));
    }
    json_decref(value);
}

static void add_up_hits(const CampaignDir *folder, SavedFinding *saved) {
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *entry =
            field_find(json_object_get(campaign, "finding_list"), "id", saved->id);
        saved->avoided |= field_find(json_object_get(campaign, "avoided"), "id", saved->id) != NULL;
        saved->recorded_hits += field_count(entry, "hits");
        saved->recorded_programs += entry ? field_count(campaign, "programs") : 0;
    }
}

/* A release before titles stored none, nor whose driver it is. */
static void name_finding(SavedFinding *saved) {
    const json_t *drivers = json_object_get(saved->json, "drivers");
    Finding *finding = saved->finding = memory_uninitialized(sizeof *finding);
    Text title = {0};
    json_to_finding(saved->json, finding);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT && finding->api == API_HOST; api++)
        if (program_used_apis(&saved->program) >> api & 1U)
            finding->api = api;
    text_add(&title, saved->json ? field_text(saved->json, "title") : saved->id);
    if (!title.size)
        finding_print_title(finding, NULL, &title);
    saved->title = text_take(&title);
    /* An earlier release named vkMapMemory for wrong bytes that were GL's doing. */
    bool is_vulkan = string_starts_with(finding->call, "vk") && finding->kind != FINDING_MISMATCH;
    const json_t *driver =
        field_find(drivers, "api", is_vulkan ? EXPORTER_NAME : apis[finding->api].name);
    saved->driver = !driver
                        ? memory_copy_string("Not recorded")
                        : string_format("%s, %s (%s), version %s",
                                        is_vulkan ? "Vulkan" : apis[finding->api].title,
                                        field_text(driver, "name"), field_text(driver, "vendor"),
                                        field_text(driver, "version"));
}

SavedFinding saved_load(const char *path) {
    SavedFinding saved = {memory_copy_string(strrchr(path, '/') ? strrchr(path, '/') + 1 : path)};
    program_init(&saved.program);
    saved.json = read_json(path, "finding.json", REQUIRED, "signature", &saved.gaps);
    saved.known = json_is_true(json_object_get(saved.json, "known"));
    load_program(path, &saved);
    load_evidence(path, &saved);
    read_file(path, "output.txt", OPTIONAL, &saved.output, &saved.gaps);
    spell_out_nuls(&saved.output);
    name_finding(&saved);
    return saved;
}

void saved_free(SavedFinding *saved) {
    free(saved->id);
    free(saved->finding);
    free(saved->title);
    free(saved->driver);
    free(saved->accepted_as);
    json_decref(saved->json);
    text_free(&saved->listing);
    program_free(&saved->program);
    free(saved->evidence);
    text_free(&saved->output);
    names_free(&saved->gaps);
}

static void load_finding(CampaignDir *folder, const char *id) {
    char *path = string_format("%s/findings/%s", folder->path, id);
    if (file_is_folder(path)) {
        LIST_ADD(folder->findings, saved_load(path));
        add_up_hits(folder, &folder->findings.items[folder->findings.count - 1]);
    }
    free(path);
}

/* Adds FOLDER/NAME.json to a list, which is thus in the order of the names. */
static void load_record(CampaignDir *folder, const char *inner, const char *name,
                        const char *needed, json_t *list) {
    const char *ending = strrchr(name, '.');
    if (!ending || strcmp(ending, ".json") != 0)
        return;
    char *path = string_format("%s/%s", inner, name);
    json_t *record = list == folder->histories
                         ? read_history(folder, path, needed)
                         : read_json(folder->path, path, OPTIONAL, needed, &folder->gaps);
    if (record) {
        json_object_set_new(record, "name", json_stringn_nocheck(name, (size_t)(ending - name)));
        json_array_append_new(list, record);
    }
    free(path);
}

/* Loads the records of one inner folder into `list`, or with no list the findings. False if there
 * is no such folder. Hidden names are those of work in progress. */
static bool load_all(CampaignDir *folder, const char *name, const char *needed, json_t *list) {
    char *path = string_format("%s/%s", folder->path, name);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    bool exists = count >= 0 || errno != ENOENT;
    if (count < 0 && exists)
        LIST_ADD(folder->gaps, string_format("%s/ cannot be read: %s.", name, strerror(errno)));
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (*entry != '.' && list)
            load_record(folder, name, entry, needed, list);
        else if (*entry != '.')
            load_finding(folder, entry);
        free(entries[i]);
    }
    free(entries);
    free(path);
    return exists;
}

static int rank_of(const SavedFinding *saved) {
    return saved->known ? 3 : saved_is_settled(saved) ? 2 : !saved->json;
}

static int part_of(const SavedFinding *saved) {
    return 2 * rank_of(saved) + (!rank_of(saved) && saved->is_earlier);
}

static int compare_findings(const void *left, const void *right) {
    const SavedFinding *a = left;
    const SavedFinding *b = right;
    uint64_t a_hits = field_count(a->json, "hits");
    uint64_t b_hits = field_count(b->json, "hits");
    const int orders[] = {part_of(a) - part_of(b),
                          (int)a->driver_worst - (int)b->driver_worst,
                          strcmp(a->driver, b->driver),
                          (int)finding_severity(a->finding) - (int)finding_severity(b->finding),
                          saved_is_confirmed(b) - saved_is_confirmed(a),
                          (a_hits < b_hits) - (a_hits > b_hits)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->id, b->id);
}

void saved_sort(SavedFinding *findings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SavedFinding *saved = &findings[i];
        saved->driver_worst = SEVERITY_COUNT;
        for (const SavedFinding *other = findings; other < findings + count; other++)
            if (part_of(other) == part_of(saved) && strcmp(other->driver, saved->driver) == 0)
                saved->driver_worst = MIN(saved->driver_worst, finding_severity(other->finding));
    }
    if (count)
        qsort(findings, count, sizeof *findings, compare_findings);
}

void campaign_dir_sort(CampaignDir *folder) {
    size_t *counts[] = {&folder->new_count, &folder->damaged_count, &folder->settled_count,
                        &folder->known_count};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = 0;
    for (size_t i = 0; i < folder->findings.count; i++)
        ++*counts[rank_of(&folder->findings.items[i])];
    saved_sort(folder->findings.items, folder->findings.count);
}

/* A finding that a campaign counted must not vanish from the report with its folder. */
static void note_lost_findings(CampaignDir *folder) {
    const json_t *list = json_object_get(folder->summary, "finding_list");
    FOR_EACH_ITEM (entry, list) {
        size_t at = 0;
        while (at < folder->findings.count &&
               strcmp(folder->findings.items[at].id, field_text(entry, "id")) != 0)
            at++;
        if (at == folder->findings.count)
            LIST_ADD(folder->gaps,
                     string_format("summary.json lists %s, but findings/%s is missing.",
                                   field_text(entry, "signature"), field_text(entry, "id")));
    }
}

static void note_lost_histories(CampaignDir *folder) {
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        const char *name = field_text(json_array_get(folder->campaigns, i), "name");
        if (!field_find(folder->histories, "name", name))
            LIST_ADD(folder->gaps,
                     string_format("The campaign %s has no history, so the plots and the lists of "
                                   "what was tried leave it out.",
                                   name));
    }
}

static void note_lost_series(CampaignDir *folder) {
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const char *name = field_text(campaign, "name");
        if (json_object_get(campaign, "soak") && !field_find(folder->series, "name", name))
            LIST_ADD(folder->gaps,
                     string_format("The soak %s has no time series, so it has no plots.", name));
    }
}

bool campaign_dir_load(const char *path, CampaignDir *folder, Error *error) {
    *folder = (CampaignDir){path, .campaigns = json_array(), .histories = json_array(),
                            .series = json_array(), .tried = history_counts_new()};
    DIR *readable = opendir(path);
    if (!readable)
        return error_set(error, 0, "cannot be opened as a folder: %s", strerror(errno));
    closedir(readable);
    folder->summary = read_json(path, "summary.json", REQUIRED, "programs", &folder->gaps);
    size_t gaps = folder->gaps.count;
    load_all(folder, "campaigns", "programs", folder->campaigns);
    folder->lacks_records = folder->gaps.count > gaps;
    /* A kill can come between writing summary.json and the campaign's own file. */
    if (folder->summary &&
        !field_find(folder->campaigns, "name", field_text(folder->summary, "name")))
        json_array_append(folder->campaigns, folder->summary);
    load_all(folder, "series", "samples", folder->series);
    bool has_history = load_all(folder, "history", "samples", folder->histories);
    gaps = folder->gaps.count;
    bool has_findings = load_all(folder, "findings", NULL, NULL);
    folder->lacks_records |= folder->gaps.count > gaps;
    if (!has_findings && !has_history && !folder->summary)
        return error_set(error, 0,
                         "is not a campaign's folder, as it has no findings/ and no summary.json: "
                         "name the --out folder of `fencepost fuzz`");
    if (!json_array_size(folder->histories))
        LIST_ADD(folder->gaps,
                 string_format("history/ has no record of any campaign, so there are no plots and "
                               "no list of what was tried."));
    else
        note_lost_histories(folder);
    note_lost_series(folder);
    note_lost_findings(folder);
    campaign_dir_sort(folder);
    return true;
}

void campaign_dir_free(CampaignDir *folder) {
    for (size_t i = 0; i < folder->findings.count; i++)
        saved_free(&folder->findings.items[i]);
    free(folder->findings.items);
    json_decref(folder->summary);
    json_decref(folder->campaigns);
    json_decref(folder->histories);
    history_counts_free(folder->tried);
    json_decref(folder->series);
    names_free(&folder->gaps);
}

const char *campaign_dir_trouble(const json_t *campaign) {
    if (*field_text(campaign, "problem"))
        return field_text(campaign, "problem");
    return field_count(campaign, "own_failures") ? "a worker was lost with no driver to blame"
                                                 : NULL;
}

uint64_t campaign_dir_programs_with(const json_t *campaign, Bridge bridge) {
    return field_count(
        field_find(json_object_get(campaign, "bridges"), "name", bridges[bridge].name), "programs");
}

BridgeSet campaign_dir_bridges_of(const SavedFinding *saved) {
    BridgeSet named = 0;
    return bridge_set_parse(field_text(saved->json, "bridge"), &named, 0, NULL)
               ? named
               : program_bridges(&saved->program);
}

bool saved_is_confirmed(const SavedFinding *saved) {
    const json_t *confirmed = json_object_get(saved->json, "confirmed");
    return confirmed ? json_is_true(confirmed)
                     : field_count(json_object_get(saved->json, "rate"), "failures") > 0;
}

bool saved_is_settled(const SavedFinding *saved) {
    return saved->accepted_as || saved->state == BUG_FIXED;
}

/* A start-up trial's finding has a trigger that is null. */
bool saved_has_own_program(const SavedFinding *saved) {
    return finding_has_own_program(saved->finding) &&
           !json_is_null(json_object_get(json_object_get(saved->json, "trigger"), "matters"));
}

bool saved_is_unconfirmed(const SavedFinding *saved) {
    return json_object_get(saved->json, "rate") && !saved_is_confirmed(saved);
}

bool saved_awaits_trigger(const SavedFinding *saved) {
    return saved->json && !json_is_object(json_object_get(saved->json, "trigger")) &&
           !finding_is_gpu_fault(saved->finding) && !saved_is_unconfirmed(saved);
}

const char *saved_why_no_trigger(const SavedFinding *saved) {
    if (saved_awaits_trigger(saved))
        return "it has no trigger yet: `fencepost minimize` learns one, and so does the folder's "
               "next campaign";
    if (finding_is_gpu_fault(saved->finding))
        return "it is a GPU fault, which no experiment may repeat";
    return saved_is_unconfirmed(saved) ? "it is unconfirmed: its program did not fail again"
                                       : "its files are missing or damaged";
}

double campaign_dir_total(const CampaignDir *folder, const char *key) {
    double total = 0;
    FOR_EACH_ITEM (campaign, folder->campaigns)
        total += field_number(campaign, key);
    return MIN(total, 1e18);
}

const json_t *campaign_dir_known_bugs(const CampaignDir *folder) {
    const json_t *list = json_object_get(folder->summary, "known_bugs");
    for (size_t i = json_array_size(folder->campaigns); i-- > 0 && !json_array_size(list);)
        list = json_object_get(json_array_get(folder->campaigns, i), "known_bugs");
    return list;
}
