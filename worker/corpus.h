/* A worker's view of the corpus: which programs are worth keeping, and which files have yet to run.
 * libFuzzer keeps an input for the features that it is shown, so this decides what it is shown. */
#pragma once

#include "base/random.h"
#include "base/text.h"
#include "runner/ipc/tasks.h"

/* Whether it has as many programs as it should. Further files are not read as parents, and a new
 * program is kept only for a finding or for an instrumented driver's code. */
bool corpus_is_full(void);
/* These two take a program's features, as in features.h. The first is for one of the folder. */
void corpus_note_file(const uint8_t *features);
/* Notes a new program if it is worth keeping, and otherwise returns false. */
bool corpus_admit(const uint8_t *features);

/* Whether this campaign has run the input, in this worker or one that it has replaced. */
bool corpus_has_run(const FuzzTask *task, const uint8_t *data, size_t size);
void corpus_note_run(FuzzTask *task, const uint8_t *data, size_t size);
/* Keeps a copy of a file until its turn comes. */
void corpus_defer(FuzzTask *task, const uint8_t *data, size_t size);
/* One of those, of which there must be any. It lasts until the next call. */
const Text *corpus_take_deferred(FuzzTask *task, Random *random);
size_t corpus_count_deferred(void);
