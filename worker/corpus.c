#include "worker/corpus.h"

#include "base/memory.h"

#include <string.h>
#include <xxhash.h>

/* Nearly every program of a young campaign has some new feature. The mutator steers by the counts
 * of all features, and takes from a parent only its declarations and a few steps, so few are
 * needed. Reading the most takes about half a second, whenever a worker starts. */
enum { MOST_NEEDED_FEATURES = 32, MOST_PROGRAMS = 2048 };

/* A small corpus asks for fewer, since a campaign with a narrow aim has few features in all. */
enum { PROGRAMS_PER_NEEDED_FEATURE = 8 };

static uint8_t kept_features[FEATURE_COUNT];
static size_t kept_count;
static LIST(Text) deferred;

bool corpus_is_full(void) {
    return kept_count >= MOST_PROGRAMS;
}

void corpus_note_file(const uint8_t *features) {
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        kept_features[i] |= features[i];
    kept_count++;
}

bool corpus_admit(const uint8_t *features) {
    uint32_t new_features = 0;
    if (corpus_is_full())
        return false;
    for (size_t start = 0; start < FEATURE_COUNT; start += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, features + start, sizeof word);
        for (size_t i = start; word && i < start + sizeof word; i++)
            new_features += features[i] > kept_features[i];
    }
    bool is_kept =
        new_features >= MIN(1 + kept_count / PROGRAMS_PER_NEEDED_FEATURE, MOST_NEEDED_FEATURES);
    if (is_kept)
        corpus_note_file(features);
    return is_kept;
}

static size_t bit_of(const uint8_t *data, size_t size) {
    return XXH64(data, size, 0) % INPUT_BITS;
}

bool corpus_has_run(const FuzzTask *task, const uint8_t *data, size_t size) {
    size_t bit = bit_of(data, size);
    return task->inputs_run[bit / 8] >> bit % 8 & 1U;
}

void corpus_note_run(FuzzTask *task, const uint8_t *data, size_t size) {
    size_t bit = bit_of(data, size);
    task->inputs_run[bit / 8] |= (uint8_t)(1U << bit % 8);
}

void corpus_defer(FuzzTask *task, const uint8_t *data, size_t size) {
    Text copy = {0};
    text_append(&copy, (const char *)data, size);
    LIST_ADD(deferred, copy);
    task->deferred_files = deferred.count;
}

/* In any order, so that short campaigns do not all run the same ones. */
const Text *corpus_take_deferred(FuzzTask *task, Random *random) {
    static Text taken;
    Text *chosen = &deferred.items[random_below(random, deferred.count)];
    text_free(&taken);
    taken = *chosen;
    *chosen = deferred.items[--deferred.count];
    task->deferred_files = deferred.count;
    return &taken;
}

size_t corpus_count_deferred(void) {
    return deferred.count;
}
