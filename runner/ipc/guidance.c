#include "runner/ipc/guidance.h"

#include "base/memory.h"

#include <string.h>

/* Few programs have the trigger that is left in, and the supervisor limits the time. */
enum { WATCH_ONE_IN = 8 };

void guidance_post(Guidance *guidance, const Triggers *triggers, size_t cheap_count) {
    guidance->edition++;
    memcpy(guidance->triggers.items, triggers->items, triggers->count * sizeof *triggers->items);
    guidance->triggers.count = triggers->count;
    guidance->cheap_count = cheap_count;
    guidance->edition++;
}

/* The worker's own copy. */
static struct {
    Triggers triggers;
    uint64_t edition;
    size_t count, cheap_count, kept_out_count;
} own;

/* A dying driver may have written anything in the shared state, so counts are not trusted. */
static void copy(const Guidance *guidance, const Program *origin) {
    size_t count = MIN(guidance->triggers.count, MAX_TRIGGERS);
    own.triggers.count = own.cheap_count = 0;
    own.kept_out_count = MIN(guidance->kept_out.count, MAX_TERMS);
    for (size_t i = 0; i < own.kept_out_count; i++)
        triggers_add(&own.triggers, &(Trigger){1, {guidance->kept_out.items[i]}});
    for (size_t i = 0; i < count; i++) {
        Trigger trigger = guidance->triggers.items[i];
        if (trigger.count > MAX_TRIGGER_STEPS || (origin && trigger_is_in(&trigger, origin)))
            continue;
        triggers_add(&own.triggers, &trigger);
        own.cheap_count += count - i <= guidance->cheap_count;
    }
    own.count = own.triggers.count;
}

const Triggers *guidance_avoided(const Guidance *guidance, const Program *origin, Random *random) {
    while (own.edition != guidance->edition || own.edition % 2 ||
           own.kept_out_count != MIN(guidance->kept_out.count, MAX_TERMS)) {
        own.edition = guidance->edition;
        copy(guidance, origin);
    }
    own.triggers.count = own.count;
    if (random && guidance->watches && own.cheap_count && random_one_in(random, WATCH_ONE_IN)) {
        Trigger *last = &own.triggers.items[--own.triggers.count];
        Trigger *kept = last - random_below(random, own.cheap_count);
        Trigger swapped = *kept;
        *kept = *last;
        *last = swapped;
    }
    return &own.triggers;
}
