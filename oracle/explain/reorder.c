#include "oracle/explain/reorder.h"

#include "base/memory.h"
#include "oracle/model/contents.h"
#include "program/queues.h"

#include <stdlib.h>

/* How many accesses the slow timeline may lag by, and the others run on by; and how far after a
 * logged check an operation can still have got there first. */
enum { MAX_LAG = 6, MAX_LEAD = 6, HORIZON = 32 };

/* The operations of `timeline` from `first` to `last` took effect after the others up to `last`.
 * Those from `spared` on did not, where an out-of-order queue overtook itself. */
typedef struct {
    uint8_t timeline;
    uint32_t first, last, spared;
} Delay;

typedef struct {
    const Plan *plan;
    uint64_t salt, tries_left;
    const Observation *seen;
    const uint8_t *expected;
    uint8_t *predicted;
    Overtaking best;
} Search;

static const Step *step_at(const Search *search, uint32_t operation) {
    return &search->plan->operations[operation].step;
}

/* True when the operation is the check that was observed. */
static bool apply(const Search *search, Contents *contents, uint32_t operation) {
    if (search->seen->logged && operation == search->seen->time)
        return true;
    contents_apply(contents, &search->plan->operations[operation], NULL);
    return false;
}

static bool is_delayed(const Search *search, Delay delay, uint32_t operation) {
    return operation >= delay.first && operation < delay.spared &&
           step_at(search, operation)->timeline == delay.timeline;
}

static void predict(const Search *search, Delay delay) {
    Contents contents;
    bool observed = false;
    contents_init(&contents, search->plan->program, search->salt);
    for (uint32_t i = 0; i <= delay.last && !observed; i++)
        if (!is_delayed(search, delay, i))
            observed = apply(search, &contents, i);
    for (uint32_t i = delay.first; i < search->plan->count && !observed; i++)
        if (i > delay.last || is_delayed(search, delay, i))
            observed = apply(search, &contents, i);
    contents_expect(&contents, observation_reading(search->seen), search->predicted);
    contents_free(&contents);
}

static void try_delay(Search *search, Overtaking guess, Delay delay) {
    search->tries_left--;
    predict(search, delay);
    guess.fit = hypothesis_measure(search->seen->bytes, search->expected, search->predicted,
                                   region_size(search->plan->program, search->seen->region));
    if (hypothesis_fits_better(guess.fit, search->best.fit))
        search->best = guess;
}

static void try_leads(Search *search, Overtaking guess, Delay delay) {
    for (int lead = 0; delay.last < search->plan->count && lead < MAX_LEAD && search->tries_left;
         delay.last++) {
        const Step *step = step_at(search, delay.last);
        if (!is_delayed(search, delay, delay.last) && action_is_access(step->action)) {
            try_delay(search, guess, delay);
            lead++;
        }
    }
}

static void try_consumer(Search *search, uint32_t consumer, uint32_t object) {
    const Program *program = search->plan->program;
    const Step *later = step_at(search, consumer);
    bool writes = action_writes(later->action) && later->target.object == object;
    uint32_t producer = consumer;
    while (producer-- > 0) {
        const Step *step = step_at(search, producer);
        if (action_writes(step->action) && step->target.object == object)
            break;
        if (writes && action_is_access(step->action) && step_touches(step, object) &&
            !queue_keeps_order(program, step->timeline, later->timeline))
            break;
    }
    if (producer == NO_STEP || later->trails ||
        queue_keeps_order(program, step_at(search, producer)->timeline, later->timeline))
        return;
    uint8_t slow = step_at(search, producer)->timeline;
    uint32_t spared =
        slow == later->timeline ? producer + 1 + step_at(search, producer + 1)->trails : NO_STEP;
    for (uint32_t first = producer + 1, lag = 0; first-- > 0 && lag < MAX_LAG;) {
        if (step_at(search, first)->timeline == slow &&
            action_is_access(step_at(search, first)->action)) {
            try_leads(search, (Overtaking){producer, consumer, object},
                      (Delay){slow, first, consumer, spared});
            lag++;
        }
    }
}

Overtaking reorder_search(const Plan *plan, uint64_t salt, const Observation *seen,
                          const uint8_t *expected, uint64_t tries) {
    Search search = {plan,     salt,
                     tries,    seen,
                     expected, memory_uninitialized(region_size(plan->program, seen->region))};
    for (uint32_t i = (uint32_t)MIN(plan->count, seen->time + HORIZON);
         i-- > 0 && search.tries_left;) {
        const Step *step = step_at(&search, i);
        if (!action_is_access(step->action))
            continue;
        if (step_has_source(step))
            try_consumer(&search, i, step->source.object);
        if (step_has_target(step) &&
            !(step_has_source(step) && step->source.object == step->target.object))
            try_consumer(&search, i, step->target.object);
    }
    free(search.predicted);
    return search.best;
}
