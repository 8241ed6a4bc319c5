#include "triage/baseline/gather.h"

#include <stdlib.h>
#include <string.h>

static bool have_way_in_common(const Variant *a, const Variant *b) {
    return variant_shares_way(a, b) || variant_shares_way(b, a);
}

Variant *gather_find_twin(const KnownBug *bug, const Variant *variant) {
    Variant *twin = known_variant_of(bug, &variant->program);
    return twin && have_way_in_common(twin, variant) ? twin : NULL;
}

typedef enum { MATCH_NONE, MATCH_TRIGGER, MATCH_PROGRAM, MATCH_NAME_TOO } Match;

static Match match(const KnownBug *entry, const KnownBug *bug) {
    bool has_name = strcmp(entry->name, bug->name) == 0;
    Match best = MATCH_NONE;
    if (entry->api != bug->api || strcasecmp(entry->driver, bug->driver) != 0)
        return MATCH_NONE;
    for (const Variant *variant = bug->variants.items;
         variant < bug->variants.items + bug->variants.count; variant++) {
        if (gather_find_twin(entry, variant))
            return has_name ? MATCH_NAME_TOO : MATCH_PROGRAM;
        /* People have kept the entries of a list apart, whatever their triggers say. */
        for (size_t i = 0; i < entry->variants.count && (bug->folder || has_name); i++)
            if (entry->variants.items[i].check.status != CHECK_GONE &&
                variant_covers(&entry->variants.items[i], variant))
                best = MATCH_TRIGGER;
    }
    return best;
}

KnownBug *gather_find(const KnownList *list, const KnownBug *bug) {
    KnownBug *found = NULL;
    Match best = MATCH_NONE;
    for (size_t i = 0; i < list->count; i++) {
        Match next = match(list->items[i], bug);
        if (next > best) {
            best = next;
            found = list->items[i];
        }
    }
    return found;
}

char *gather_free_name(const KnownList *list, const char *name) {
    char *chosen = memory_copy_string(name);
    for (size_t i = 0, number = 2; i < list->count;) {
        if (strcmp(list->items[i++]->name, chosen) != 0)
            continue;
        free(chosen);
        chosen = string_format("%.100s-%zu", name, number++);
        i = 0;
    }
    return chosen;
}

static void add_missing(Names *names, const Names *more) {
    for (size_t i = 0; i < more->count; i++)
        names_add_once(names, more->items[i]);
}

static void take_trigger(Variant *own, const Variant *variant) {
    names_free(&own->ways);
    own->ways = (Names){0};
    add_missing(&own->ways, &variant->ways);
    own->triggers.count = 0;
    for (size_t i = 0; i < variant->triggers.count; i++)
        LIST_ADD(own->triggers, variant->triggers.items[i]);
    own->is_guess = variant->is_guess;
}

/* Each folder finds a bug with a program of its own. One that says no more than a variant which
 * still fails would only make the list grow every night. */
static Variant *find_equal(const KnownBug *entry, const Variant *variant) {
    for (Variant *own = entry->variants.items; own < entry->variants.items + entry->variants.count;
         own++) {
        bool fails =
            own->check.status == CHECK_OCCURS || (own->check.status < CHECK_GONE && !own->is_fixed);
        if (fails && (!own->is_guess || variant->is_guess) && variant_covers(own, variant) &&
            variant_covers(variant, own))
            return own;
    }
    return NULL;
}

static void add_variant(KnownBug *entry, const KnownBug *bug, const Variant *variant, bool accepts,
                        bool was_listed) {
    CheckStatus status = variant->check.status;
    Variant *own = gather_find_twin(entry, variant);
    if (own && own->is_guess && !variant->is_guess)
        take_trigger(own, variant);
    if (!own && (bug->folder || was_listed) && status == CHECK_OCCURS)
        own = find_equal(entry, variant);
    if (!own) {
        LIST_ADD(entry->variants, (Variant){.is_fixed = variant->is_fixed});
        own = &entry->variants.items[entry->variants.count - 1];
        program_copy(&own->program, &variant->program);
        take_trigger(own, variant);
    }
    if (status >= CHECK_GONE)
        own->check = variant->check;
    if (accepts && status == CHECK_GONE)
        own->is_fixed = true;
    else if (accepts && status == CHECK_OCCURS)
        own->is_fixed &= variant->is_fixed;
    else if (!accepts && !bug->folder)
        own->is_fixed = variant->is_fixed;
}

static void fill_in(char **field, const char *value) {
    if (!*field && value)
        *field = memory_copy_string(value);
}

KnownBug *gather_add(KnownList *list, const KnownBug *bug, const Description *drivers,
                     bool accepts) {
    KnownBug *entry = gather_find(list, bug);
    bool was_listed = entry;
    bool occurs = false;
    if (!entry) {
        entry = memory_zeroed(1, sizeof *entry);
        *entry = (KnownBug){gather_free_name(list, bug->name), .api = bug->api};
        LIST_ADD(*list, entry);
    }
    fill_in(&entry->title, bug->title);
    fill_in(&entry->severity, bug->severity);
    fill_in(&entry->driver, bug->driver);
    fill_in(&entry->folder, bug->folder);
    add_missing(&entry->versions, &bug->versions);
    entry->is_harmful |= bug->is_harmful;
    for (const Variant *variant = bug->variants.items;
         variant < bug->variants.items + bug->variants.count; variant++) {
        add_variant(entry, bug, variant, accepts, was_listed);
        occurs |= variant->check.status == CHECK_OCCURS && !variant->is_fixed;
    }
    if (occurs && known_is_for(entry, drivers))
        known_add_version(entry, drivers);
    return entry;
}
