/* What can be asked of known bugs without running anything. */
#include "finding/known.h"

#include "program/print.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const DeviceInfo *device_of(Api api, const Description *description) {
    return &description->drivers[api].device;
}

/* The first word that starts with a digit and has a dot, after the driver's own name if that is
 * there: a GL version string begins with the version of the API. */
static char *version_of(const DeviceInfo *device) {
    char *copy = memory_copy_string(device->version);
    const char *chosen = "*";
    for (char *rest = copy, *word; (word = strsep(&rest, " ()+-~,"));)
        if (isdigit((unsigned char)*word) && strchr(word, '.') && !strpbrk(word, "#*?[\\") &&
            (*chosen == '*' || strlen(word) > strlen(chosen)))
            chosen = word;
    char *version = memory_copy_string(chosen);
    free(copy);
    return version;
}

/* A vendor's driver serves many devices. Mesa's for the CPU are told apart only by name. */
static char *driver_of(const DeviceInfo *device) {
    bool is_named = device->software && strstr(device->version, "Mesa");
    const char *text = is_named ? device->name : device->vendor;
    size_t length = strcspn(text, is_named ? " #" : "#");
    return length ? string_format("%.*s", (int)length, text) : memory_copy_string("?");
}

KnownBug *known_new(const char *name, const Finding *finding, const Description *description) {
    const DeviceInfo *device = device_of(finding->api, description);
    KnownBug *bug = memory_zeroed(1, sizeof *bug);
    Text title = {0};
    finding_print_title(finding, NULL, &title);
    *bug = (KnownBug){memory_copy_string(name), text_take(&title),
                      memory_copy_string(severity_names[finding_severity(finding)]),
                      driver_of(device), finding->api};
    for (char *letter = bug->name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? (char)tolower((unsigned char)*letter) : '-';
    LIST_ADD(bug->versions, version_of(device));
    return bug;
}

void known_retitle(KnownBug *bug, const Finding *finding) {
    const Variant *variant = bug->variants.items;
    Text title = {0};
    finding_print_title(finding, variant->triggers.count ? variant->triggers.items : NULL, &title);
    free(bug->title);
    bug->title = text_take(&title);
}

void variant_free(Variant *variant) {
    names_free(&variant->ways);
    free(variant->triggers.items);
    program_free(&variant->program);
}

void known_free_bug(KnownBug *bug) {
    for (size_t i = 0; i < bug->variants.count; i++)
        variant_free(&bug->variants.items[i]);
    free(bug->variants.items);
    names_free(&bug->versions);
    free(bug->name);
    free(bug->title);
    free(bug->severity);
    free(bug->driver);
    free(bug->folder);
    free(bug);
}

void known_free(KnownList *list) {
    for (size_t i = 0; i < list->count; i++)
        known_free_bug(list->items[i]);
    free(list->items);
    *list = (KnownList){0};
}

KnownBug *known_named(const KnownList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i]->folder && strcmp(list->items[i]->name, name) == 0)
            return list->items[i];
    return NULL;
}

const KnownBug *known_of(const KnownList *list, const Finding *finding) {
    return known_named(list, finding->known_as);
}

/* The caller frees the result. */
static char *print_bare(Program program) {
    Text text = {0};
    program.note_count = 0;
    program.has_salt = false;
    print_program(&program, &text);
    return text_take(&text);
}

Variant *known_variant_of(const KnownBug *bug, const Program *program) {
    char *given = print_bare(*program);
    Variant *found = NULL;
    for (size_t i = 0; i < bug->variants.count && !found; i++) {
        char *own = print_bare(bug->variants.items[i].program);
        found = strcmp(own, given) == 0 ? &bug->variants.items[i] : NULL;
        free(own);
    }
    free(given);
    return found;
}

CheckStatus known_status(const KnownBug *bug) {
    CheckStatus most = CHECK_NOT_MADE;
    CheckStatus open = CHECK_GONE;
    for (size_t i = 0; i < bug->variants.count; i++) {
        CheckStatus status = bug->variants.items[i].check.status;
        most = MAX(most, status);
        open = MIN(open, status);
    }
    return most == CHECK_GONE && open != CHECK_GONE ? CHECK_UNDECIDED : most;
}

bool known_is_for(const KnownBug *bug, const Description *description) {
    const DeviceInfo *device = device_of(bug->api, description);
    return description->capabilities.apis[bug->api].usable &&
           (strcasestr(device->name, bug->driver) || strcasestr(device->vendor, bug->driver));
}

static bool any_matches(const Names *patterns, const char *word) {
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], word, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Versions match whole words, so that 3.1 is not taken for 3.10, and does match 3.1+debian. */
bool known_lists_version(const KnownBug *bug, const Description *description) {
    char *copy = memory_copy_string(device_of(bug->api, description)->version);
    bool found = any_matches(&bug->versions, copy);
    for (char *rest = copy, *word; !found && (word = strsep(&rest, " ()+-~,"));)
        found = any_matches(&bug->versions, word);
    free(copy);
    return found;
}

void known_add_version(KnownBug *bug, const Description *description) {
    char *version = version_of(device_of(bug->api, description));
    /* A driver with no version number must not make an entry apply to every version. */
    if (strcmp(version, "*") != 0 && !known_lists_version(bug, description))
        LIST_ADD(bug->versions, version);
    else
        free(version);
}

static uint64_t hash_text(const char *text, uint64_t hash) {
    return XXH64(text, strlen(text), hash);
}

/* A library with no build id is known by the driver's version. */
char *known_build_folder(const char *out, const Description *description) {
    static const DriverInfo none;
    uint64_t hash = 0;
    for (Api api = 0; api < API_COUNT; api++) {
        const DriverInfo *driver =
            api >= FIRST_DRIVER_API && description->capabilities.apis[api].usable
                ? &description->drivers[api]
                : &none;
        hash = hash_text(driver->device.version, hash_text(driver->device.name, hash));
        for (size_t i = 0; i < driver->library_count; i++)
            hash = hash_text(driver->libraries[i].build_id, hash);
    }
    return string_format("%s/" BUILDS_FOLDER "/%016llx", out, (unsigned long long)hash);
}

bool known_is_missing_check(const KnownBug *bug) {
    const Variant *first = bug->variants.items;
    return first->triggers.count && trigger_has_breach(first->triggers.items);
}

bool variant_is_in_force(const KnownBug *bug, const Variant *variant,
                         const Description *description) {
    return known_is_for(bug, description) && !variant->is_fixed &&
           variant->check.status != CHECK_GONE &&
           (!bug->is_harmful || known_lists_version(bug, description));
}

static bool names_a_call(const char *way) {
    return strchr(way, ':') != strrchr(way, ':');
}

bool variant_has_own_program(const Variant *variant) {
    for (size_t i = 0; i < variant->ways.count; i++)
        if (!names_a_call(variant->ways.items[i]))
            return true;
    return false;
}

bool variant_has_way(const Variant *variant, const Finding *finding) {
    FailureWay way = finding_way(finding);
    for (size_t i = 0; i < variant->ways.count && !finding_is_gpu_fault(finding); i++) {
        const char *pattern = variant->ways.items[i];
        if (names_a_call(pattern) != finding_has_own_program(finding) &&
            fnmatch(pattern, way.text, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

bool variant_only_fails(const Variant *variant, const char *way) {
    for (size_t i = 0; i < variant->ways.count; i++)
        if (strncasecmp(variant->ways.items[i], way, strlen(way)) != 0)
            return false;
    return true;
}

bool variant_is_cheap(const KnownBug *bug, const Variant *variant) {
    bool has_breach = false;
    for (size_t i = 0; i < variant->triggers.count; i++)
        has_breach |= trigger_has_breach(&variant->triggers.items[i]);
    return !bug->is_harmful && !variant->is_guess && !has_breach &&
           (variant_only_fails(variant, "mismatch:data") ||
            (variant_only_fails(variant, "error:") && !apis[bug->api].errors_are_sticky));
}

/* The steps that lead to a misread do no wrong, and can still be checked by the second read. */
static void add_trigger(const Variant *variant, Trigger trigger, Triggers *triggers) {
    if (variant_only_fails(variant, "mismatch:" MISREAD))
        trigger.steps->absent = attribute_set_with(trigger.steps->absent, ATTRIBUTE_EXCUSED);
    triggers_add(triggers, &trigger);
}

size_t known_add_triggers(const KnownList *list, const Description *description,
                          Triggers *triggers) {
    size_t costly = 0;
    for (int cheap = 0; cheap < 2; cheap++) {
        costly = triggers->count;
        for (size_t i = 0; i < list->count; i++) {
            const KnownBug *bug = list->items[i];
            for (const Variant *variant = bug->variants.items;
                 variant < bug->variants.items + bug->variants.count; variant++)
                if (variant_is_in_force(bug, variant, description) &&
                    variant_is_cheap(bug, variant) == cheap)
                    for (size_t j = 0; j < variant->triggers.count; j++)
                        add_trigger(variant, variant->triggers.items[j], triggers);
        }
    }
    return triggers->count - costly;
}

Triggers *known_triggers(const KnownList *list, const Description *description) {
    Triggers *triggers = memory_uninitialized(sizeof *triggers);
    triggers->count = 0;
    known_add_triggers(list, description, triggers);
    return triggers;
}

bool variant_shares_way(const Variant *old, const Variant *variant) {
    for (size_t i = 0; i < variant->ways.count; i++)
        for (size_t j = 0; j < old->ways.count; j++)
            if (strcmp(old->ways.items[j], variant->ways.items[i]) == 0 ||
                fnmatch(old->ways.items[j], variant->ways.items[i], FNM_CASEFOLD) == 0)
                return true;
    return false;
}

bool variant_covers(const Variant *old, const Variant *variant) {
    bool has_way = variant_shares_way(old, variant);
    if (!variant_has_own_program(variant))
        return has_way && !variant_has_own_program(old);
    for (size_t i = 0; has_way && i < old->triggers.count; i++)
        if (trigger_is_in(&old->triggers.items[i], &variant->program))
            return true;
    return false;
}

bool known_covers(const KnownList *list, const Variant *variant, const Description *description) {
    for (size_t i = 0; i < list->count; i++) {
        const KnownBug *bug = list->items[i];
        const Variant *twin = bug->folder ? NULL : known_variant_of(bug, &variant->program);
        if (twin && twin->check.status == CHECK_GONE && !twin->is_fixed &&
            variant_shares_way(twin, variant))
            return true;
        for (size_t j = 0; j < bug->variants.count && !bug->folder; j++)
            if (variant_is_in_force(bug, &bug->variants.items[j], description) &&
                variant_covers(&bug->variants.items[j], variant))
                return true;
    }
    return false;
}

const KnownBug *known_find_fatal(const KnownList *list, const Program *program,
                                 const Description *description) {
    Plan plan;
    const KnownBug *found = NULL;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < list->count && !found; i++) {
        const KnownBug *bug = list->items[i];
        for (const Variant *variant = bug->variants.items;
             variant < bug->variants.items + bug->variants.count; variant++) {
            if (!variant_is_in_force(bug, variant, description) ||
                (variant_only_fails(variant, "mismatch:") && !bug->is_harmful))
                continue;
            for (size_t j = 0; j < variant->triggers.count; j++)
                if (trigger_find(&variant->triggers.items[j], rows, step_attributes_count(&plan),
                                 NULL))
                    found = bug;
        }
    }
    free(rows);
    plan_free(&plan);
    return found;
}
