#include "oracle/explain/explain.h"

#include "base/memory.h"
#include "oracle/explain/reorder.h"
#include "oracle/model/contents.h"
#include "oracle/model/fast_forward.h"
#include "oracle/model/pattern.h"
#include "program/queues.h"
#include "program/shader_inputs.h"
#include "program/surface.h"
#include "program/validate.h"

#include <stdlib.h>
#include <string.h>

const char *const cause_names[CAUSE_COUNT] = {"stale",     "early",      "torn",   "misplaced",
                                              "bystander", "off-by-one", "garbage"};

enum {
    MIN_GUESSES = 4,
    MAX_HYPOTHESES = 1024,
    MAX_REORDERINGS = 2048,
    /* Fewer bytes than this turn up in any large object by chance. */
    MIN_MISPLACED = 4,
};
/* About a second of modelling, however large the program. */
#define SEARCH_BUDGET_BYTES ((uint64_t)4 << 30)

/* One way to go wrong: `reader` saw `object` as it was just before `writer`, if that is earlier, or
 * just after it, if it is later. With no reader, `writer` did nothing. */
typedef struct {
    uint32_t reader, writer, object;
    HypothesisFit fit;
} Hypothesis;

typedef struct {
    const Plan *plan;
    uint64_t salt;
    const Observation *seen;
    size_t size, first, wrong_count;
    uint8_t *expected, *predicted;
    uint64_t tries_left, reorderings;
    Hypothesis best;
} Search;

static void run_model(const Search *search, uint32_t until, const Hypothesis *guess,
                      const Contents *view, Contents *contents) {
    contents_init(contents, search->plan->program, search->salt);
    uint32_t odd = !guess ? until : guess->reader != NO_STEP ? guess->reader : guess->writer;
    fast_forward_apply(contents, search->plan, 0, MIN(odd, until));
    if (odd >= until)
        return;
    if (guess->reader != NO_STEP)
        contents_apply(contents, &search->plan->operations[odd], view);
    fast_forward_apply(contents, search->plan, odd + 1, until);
}

/* What the observation would have been under the hypothesis, or, with none, on a right driver. */
static void predict(const Search *search, const Hypothesis *guess, uint8_t *packed) {
    const Observation *seen = search->seen;
    Contents then = {0};
    Contents now = {0};
    const Contents *view = NULL;
    if (guess && guess->reader != NO_STEP) {
        run_model(search, guess->writer + (guess->writer >= guess->reader), NULL, NULL, &then);
        view = &then;
    }
    if (!view || guess->reader != seen->time) {
        run_model(search, seen->time, guess, view, &now);
        view = &now;
    }
    contents_expect(view, observation_reading(seen), packed);
    contents_free(&then);
    contents_free(&now);
}

static void try_hypothesis(Search *search, Hypothesis guess) {
    if (!search->tries_left ||
        (search->best.fit.explained == search->wrong_count && !search->best.fit.contradicted))
        return;
    search->tries_left--;
    predict(search, &guess, search->predicted);
    guess.fit =
        hypothesis_measure(search->seen->bytes, search->expected, search->predicted, search->size);
    if (hypothesis_fits_better(guess.fit, search->best.fit))
        search->best = guess;
}

static bool writes_into(const Operation *operation, Region region) {
    return action_writes(operation->step.action) && region_overlaps(operation->step.target, region);
}

static void try_reader_hypotheses(Search *search, uint32_t reader, Region source) {
    const Plan *plan = search->plan;
    for (uint32_t i = reader, tried = 0; i-- > 0 && tried < WRITES_BEFORE;) {
        if (writes_into(&plan->operations[i], source)) {
            try_hypothesis(search, (Hypothesis){reader, i, source.object});
            tried++;
        }
    }
    for (uint32_t i = reader + 1, tried = 0;
         !search->seen->serial && i < plan->count && tried < WRITES_AFTER; i++) {
        if (writes_into(&plan->operations[i], source)) {
            try_hypothesis(search, (Hypothesis){reader, i, source.object});
            tried++;
        }
    }
}

/* The last operation before `time` that wrote this byte, or NO_STEP. */
static uint32_t last_writer(const Plan *plan, uint32_t time, uint32_t object, size_t offset) {
    for (uint32_t i = time; i-- > 0;)
        if (plan_writes_byte(plan, i, object, offset))
            return i;
    return NO_STEP;
}

/* Follows the first wrong byte back through the copies and kernels that carried it. */
static void try_along_history(Search *search) {
    const Plan *plan = search->plan;
    uint32_t reader = search->seen->time;
    Region source = search->seen->region;
    size_t index = search->first;
    while (search->tries_left) {
        try_reader_hypotheses(search, reader, source);
        size_t offset = region_offset_of(plan->program, source, index);
        reader = last_writer(plan, reader, source.object, offset);
        if (reader == NO_STEP || (search->seen->serial && reader + 1 != search->seen->time))
            return;
        try_hypothesis(search, (Hypothesis){NO_STEP, reader, source.object});
        const Step *step = &plan->operations[reader].step;
        if (!step_has_source(step))
            return;
        index = step_source_index(plan->program, step,
                                  region_index_of(plan->program, step->target, offset));
        source = step->source;
    }
}

/* Names the two operations of the best hypothesis, and what stood between them. */
static void adopt_hypothesis(const Search *search, Explanation *explanation) {
    const Plan *plan = search->plan;
    const Hypothesis *guess = &search->best;
    bool read_by_step = guess->reader < plan->count && !plan->operations[guess->reader].witness &&
                        (guess->reader < search->seen->time || search->seen->logged);
    bool early = guess->reader != NO_STEP && guess->writer > guess->reader;
    explanation->cause = early ? CAUSE_EARLY : guess->fit.contradicted ? CAUSE_TORN : CAUSE_STALE;
    explanation->other = guess->writer;
    if (early) {
        explanation->blamed = guess->reader - plan->operations[guess->reader].witness;
        explanation->edge = plan_edge_between(plan, guess->object, guess->reader, guess->writer);
        return;
    }
    uint8_t writing = plan->operations[guess->writer].step.timeline;
    if (read_by_step &&
        !queue_keeps_order(plan->program, writing, plan->operations[guess->reader].step.timeline)) {
        explanation->blamed = guess->reader;
        explanation->edge = plan_edge_between(plan, guess->object, guess->writer, guess->reader);
        return;
    }
    /* The write was lost, or an earlier one from another timeline landed on top of it. */
    explanation->blamed = guess->writer;
    uint32_t object = search->seen->region.object;
    bool seen_there =
        last_writer(plan, search->seen->time, object, explanation->first_offset) == guess->writer;
    for (uint32_t i = guess->writer; i-- > 0;) {
        const Operation *earlier = &plan->operations[i];
        if (!queue_keeps_order(plan->program, earlier->step.timeline, writing) &&
            (!seen_there || plan_writes_byte(plan, i, object, explanation->first_offset)) &&
            writes_into(earlier, plan->operations[guess->writer].step.target)) {
            explanation->edge = plan_edge_between(plan, guess->object, i, guess->writer);
            return;
        }
    }
}

/* Several operations may have been out of place, or several waits lost, so a hypothesis need not
 * give every wrong byte: only far more of them than chance would. */
static bool is_beyond_chance(const Search *search, size_t explained) {
    return explained == search->wrong_count ||
           explained >= MIN_MISPLACED + search->wrong_count / 16;
}

static bool adopt_reordering(const Search *search, Explanation *explanation) {
    const Plan *plan = search->plan;
    Overtaking found =
        reorder_search(plan, search->salt, search->seen, search->expected, search->reorderings);
    /* Among so many hypotheses, one would give a single byte by luck. */
    if (found.fit.explained < 2 || !is_beyond_chance(search, found.fit.explained))
        return false;
    const Step *producer = &plan->operations[found.producer].step;
    bool early = !action_writes(producer->action) || producer->target.object != found.object;
    explanation->cause = early ? CAUSE_EARLY : CAUSE_STALE;
    explanation->blamed = early ? found.producer : found.consumer;
    explanation->other = early ? found.consumer : found.producer;
    explanation->edge = plan_edge_between(plan, found.object, found.producer, found.consumer);
    return true;
}

static bool is_poison(const Search *search) {
    const Operation *check = &search->plan->operations[search->seen->time];
    uint8_t *poison = memory_uninitialized(check->offset + search->size);
    pattern_poison(search->salt, check->step.timeline, poison, check->offset + search->size);
    bool all = true;
    for (size_t i = 0; i < search->size; i++)
        all &= search->seen->bytes[i] == search->expected[i] ||
               search->seen->bytes[i] == poison[check->offset + i];
    free(poison);
    return all;
}

/* Whether every wrong byte lies outside what the operation writes or hands over. */
static bool is_outside(const Search *search, uint32_t operation) {
    const Program *program = search->plan->program;
    const Step *step = &search->plan->operations[operation].step;
    if (!step_has_target(step) || step->target.object != search->seen->region.object)
        return true;
    for (size_t i = search->first; i < search->size; i++)
        if (search->seen->bytes[i] != search->expected[i] &&
            region_index_of(program, step->target,
                            region_offset_of(program, search->seen->region, i)) != SIZE_MAX)
            return false;
    return true;
}

static bool is_off_by_one(const Search *search, uint32_t blamed) {
    const Program *program = search->plan->program;
    Surface image = region_surface(program, search->seen->region);
    if (image.kind == KIND_BUFFER && blamed != NO_STEP &&
        step_has_source(&search->plan->operations[blamed].step))
        image = region_surface(program, search->plan->operations[blamed].step.source);
    if (image.kind != KIND_IMAGE || !format_rounds(image.format))
        return false;
    size_t width = formats[image.format].channel_size;
    size_t skew = region_offset_of(program, search->seen->region, 0) % width;
    bool any = false;
    for (size_t i = skew; i + width <= search->size; i += width) {
        int32_t expected = 0;
        int32_t actual = 0;
        memcpy(&expected, search->expected + i, width);
        memcpy(&actual, search->seen->bytes + i, width);
        int32_t sign = formats[image.format].type == CHANNEL_SNORM ? 1 << (8 * width - 1) : 0;
        if (abs((expected ^ sign) - (actual ^ sign)) > 1)
            return false;
        any |= expected != actual;
    }
    return any;
}

/* Looks for the wrong bytes at `index` in every object of one state of the model. */
static bool locate(const Search *search, const Contents *contents, size_t index, size_t length,
                   Explanation *explanation) {
    const Program *program = contents->program;
    const uint8_t *needle = search->seen->bytes + index;
    if (index + length > search->size || memcmp(needle, search->expected + index, length) == 0)
        return false;
    for (uint32_t i = 0; i < program->object_count; i++) {
        uint32_t object = (search->seen->region.object + i) % (uint32_t)program->object_count;
        const uint8_t *found = memmem(contents->objects[object],
                                      object_size(&program->objects[object]), needle, length);
        if (found) {
            size_t offset = (size_t)(found - contents->objects[object]);
            explanation->from_object = object;
            explanation->from_offset = offset - MIN(offset, index - search->first);
            return true;
        }
    }
    return false;
}

static bool is_misplaced(const Search *search, Explanation *explanation) {
    bool found = false;
    uint32_t times[] = {search->seen->time, MIN(explanation->blamed, search->seen->time)};
    for (size_t t = 0; t < COUNT_OF(times) && !found && search->wrong_count >= MIN_MISPLACED; t++) {
        Contents contents;
        run_model(search, times[t], NULL, NULL, &contents);
        /* A shifted write leaves a few stale bytes first, so look a little further on too. */
        for (size_t length = 16; length >= MIN_MISPLACED && !found; length /= 2)
            for (size_t skip = 0; skip <= MAX_TEXEL_SIZE && !found; skip = skip ? 2 * skip : 1)
                found = locate(search, &contents, search->first + skip, length, explanation);
        contents_free(&contents);
    }
    return found;
}

static Cause classify(Search *search, Explanation *explanation) {
    const Observation *seen = search->seen;
    if (seen->logged && is_poison(search)) {
        explanation->blamed = explanation->other = seen->time;
        return search->wrong_count > search->size * 3 / 4 ? CAUSE_STALE : CAUSE_TORN;
    }
    /* The one operation that can be at fault, if there is one: its check, or the last to run. */
    uint32_t suspect = !seen->serial ? NO_STEP : seen->logged ? seen->time : seen->time - 1;
    bool witnessed = seen->logged && !seen->serial && search->plan->operations[seen->time].witness;
    if (seen->serial && !seen->logged && suspect != NO_STEP && is_outside(search, suspect)) {
        explanation->blamed = suspect;
        return CAUSE_BYSTANDER;
    }
    try_along_history(search);
    if (search->best.fit.explained * 4 > search->wrong_count * 3) {
        adopt_hypothesis(search, explanation);
        if (seen->serial) {
            explanation->blamed = suspect;
            explanation->edge = NO_STEP;
        }
        return explanation->cause;
    }
    if (!seen->serial && adopt_reordering(search, explanation))
        return explanation->cause;
    if (witnessed && is_outside(search, seen->time - 1)) {
        explanation->blamed = seen->time - 1;
        return CAUSE_BYSTANDER;
    }
    explanation->blamed = seen->serial ? suspect
                                       : last_writer(search->plan, seen->time, seen->region.object,
                                                     explanation->first_offset);
    if (is_off_by_one(search, explanation->blamed))
        return CAUSE_OFF_BY_ONE;
    return is_misplaced(search, explanation) ? CAUSE_MISPLACED : CAUSE_GARBAGE;
}

Explanation explain(const Plan *plan, uint64_t salt, const Observation *observation) {
    const Program *program = plan->program;
    Cost cost = validate_cost(program);
    uint64_t guess_bytes = 2 * (cost.traffic + cost.memory + cost.steps * sizeof(Operation)) + 1;
    Search search = {
        .plan = plan,
        .salt = salt,
        .seen = observation,
        .size = region_size(program, observation->region),
        .tries_left = MAX(MIN_GUESSES, MIN(MAX_HYPOTHESES, SEARCH_BUDGET_BYTES / guess_bytes)),
        .reorderings = MIN(MAX_REORDERINGS, SEARCH_BUDGET_BYTES / guess_bytes),
    };
    search.expected = memory_uninitialized(search.size);
    search.predicted = memory_uninitialized(search.size);
    predict(&search, NULL, search.expected);
    bool only_zeros = true;
    for (size_t i = search.size; i-- > 0;) {
        if (observation->bytes[i] != search.expected[i]) {
            search.first = i;
            search.wrong_count++;
            only_zeros &= !observation->bytes[i];
        }
    }
    Explanation explanation = {
        .other = NO_STEP,
        .edge = NO_STEP,
        .region = observation->region,
        .time = observation->time,
        .logged = observation->logged,
        .wrong_count = search.wrong_count,
        .only_zeros = only_zeros,
        .first_offset = region_offset_of(program, observation->region, search.first),
        .window_size = MIN(WINDOW_SIZE, search.size - search.first),
    };
    memcpy(explanation.expected, search.expected + search.first, explanation.window_size);
    memcpy(explanation.actual, observation->bytes + search.first, explanation.window_size);
    evidence_take(&explanation.evidence, program, observation->region, search.expected,
                  observation->bytes);
    explanation.cause = classify(&search, &explanation);
    free(search.expected);
    free(search.predicted);
    return explanation;
}
