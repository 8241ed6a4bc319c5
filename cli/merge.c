/* fencepost merge */
#include "base/dir.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/common/options.h"
#include "finding/input.h"
#include "generator/coverage/features.h"
#include "program/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    char *path;
    LIST(uint32_t) features;
} Candidate;

typedef LIST(Candidate) Candidates;

typedef struct {
    char *corpus;
    uint8_t *features;
    size_t feature_count, added;
    Status status;
} Merger;

static void list_corpus(const char *corpus, Candidates *candidates) {
    Names names = dir_list(corpus, "*");
    for (size_t i = 0; i < names.count; i++) {
        char *path = string_format("%s/%s", corpus, names.items[i]);
        if (!file_is_folder(path))
            LIST_ADD(*candidates, (Candidate){path});
        else
            free(path);
    }
    names_free(&names);
}

static bool list_source(const char *folder, Candidates *candidates) {
    char *inner = string_format("%s/corpus", folder);
    char *summary = string_format("%s/summary.json", folder);
    const char *corpus = file_is_folder(inner) || access(summary, F_OK) == 0 ? inner : folder;
    size_t before = candidates->count;
    bool can_read = file_is_folder(corpus) && access(corpus, R_OK | X_OK) == 0;
    list_corpus(corpus, candidates);
    if (!can_read)
        complain(STATUS_BAD_INPUT, "%s is not a folder that can be read", corpus);
    else if (candidates->count == before)
        complain(STATUS_CLEAN, "%s has no programs", corpus);
    free(summary);
    free(inner);
    return can_read;
}

static void list_features(const Program *program, Candidate *candidate) {
    uint8_t *counters = memory_zeroed(FEATURE_COUNT, 1);
    Plan plan;
    plan_build(&plan, program, program->check);
    features_collect(&plan, counters);
    for (uint8_t *found = counters; (found = memchr(found, 1, counters + FEATURE_COUNT - found));
         found++)
        LIST_ADD(candidate->features, (uint32_t)(found - counters));
    plan_free(&plan);
    free(counters);
}

/* Returns how many are programs. A file that cannot be read is left with no features. */
static size_t read_candidates(Merger *merger, const Candidates *candidates) {
    size_t programs = 0;
    for (size_t i = 0; i < candidates->count && !interrupt_came(); i++) {
        Input input;
        if (!input_load(candidates->items[i].path, &input)) {
            merger->status = STATUS_BAD_INPUT;
        } else if (input.raw) {
            complain(STATUS_CLEAN, "%s: left out: it is raw bytes, and no program", input.path);
        } else {
            list_features(&input.program, &candidates->items[i]);
            programs++;
        }
        input_free(&input);
    }
    return programs;
}

static size_t count_new(const Merger *merger, const Candidate *candidate) {
    size_t count = 0;
    for (size_t i = 0; i < candidate->features.count; i++)
        count += !merger->features[candidate->features.items[i]];
    return count;
}

static void add_features(Merger *merger, const Candidate *candidate) {
    merger->feature_count += count_new(merger, candidate);
    for (size_t i = 0; i < candidate->features.count; i++)
        merger->features[candidate->features.items[i]] = 1;
}

static void copy_in(Merger *merger, const Program *program) {
    Error error;
    Text text = {0};
    print_program(program, &text);
    char *path = string_format("%s/%016llx", merger->corpus,
                               (unsigned long long)XXH64(text.bytes, text.size, 0));
    if (file_write(path, text.bytes, &error))
        merger->added++;
    else
        merger->status = complain(STATUS_OWN_FAILURE, "%s", error.message);
    text_free(&text);
    free(path);
}

/* The programs that add the most features go first, so that the fewest are kept. */
static void choose(Merger *merger, const Candidates *offered) {
    for (size_t least = FEATURE_COUNT; least; least = least * 3 / 4) {
        for (size_t i = 0; i < offered->count && merger->status != STATUS_OWN_FAILURE; i++) {
            Input input;
            if (interrupt_came() || count_new(merger, &offered->items[i]) < least)
                continue;
            if (input_load(offered->items[i].path, &input)) {
                add_features(merger, &offered->items[i]);
                copy_in(merger, &input.program);
            } else {
                merger->status = STATUS_BAD_INPUT;
                offered->items[i].features.count = 0;
            }
            input_free(&input);
        }
    }
}

static void free_candidates(Candidates *candidates) {
    for (size_t i = 0; i < candidates->count; i++) {
        free(candidates->items[i].path);
        free(candidates->items[i].features.items);
    }
    free(candidates->items);
}

static Status merge(const Options *options) {
    Merger merger = {string_format("%s/corpus", options->out), memory_zeroed(FEATURE_COUNT, 1)};
    Candidates present = {0};
    Candidates offered = {0};
    Error error;
    interrupt_watch();
    for (size_t i = 0; i < options->input_count; i++)
        if (!list_source(options->inputs[i], &offered))
            merger.status = STATUS_BAD_INPUT;
    if (!merger.status && !file_make_folder(merger.corpus, &error))
        merger.status = complain(STATUS_BAD_INPUT, "--out: %s: %s", merger.corpus, error.message);
    if (!merger.status) {
        list_corpus(merger.corpus, &present);
        read_candidates(&merger, &present);
        size_t programs = read_candidates(&merger, &offered);
        for (size_t i = 0; i < present.count; i++)
            add_features(&merger, &present.items[i]);
        choose(&merger, &offered);
        printf("Added %zu of %zu programs to the %zu in %s, which now has %zu features.\n",
               merger.added, offered.count, present.count, merger.corpus, merger.feature_count);
        if (interrupt_came())
            merger.status = complain(merger.status ? merger.status : STATUS_CUT_SHORT,
                                     "interrupted: merge again to add the rest");
        else if (!programs)
            merger.status = complain(STATUS_BAD_INPUT, "nothing to merge: no source has a program");
    }
    free_candidates(&present);
    free_candidates(&offered);
    free(merger.features);
    free(merger.corpus);
    return merger.status;
}

const Command merge_command = {
    .name = "merge",
    .summary =
        "Merge corpora, keeping only the programs that add a feature. Needs no driver.\n"
        "Each DIR is a campaign's folder or a folder of programs, and is left as it is. The "
        "result is\n"
        "the corpus of --out; with a new folder there, this prunes. Findings stay behind: to\n"
        "gather those, `fencepost accept` each folder with one -o.",
    .examples = "  fencepost merge monday tuesday --out week\n",
    .flags = FLAG(OUT),
    .min_inputs = 1,
    .max_inputs = SIZE_MAX,
    .takes_folder = true,
    .run = merge,
};
