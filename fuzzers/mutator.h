/* What libFuzzer calls and reads, shared by the plain targets and the worker: the mutator and the
 * crossover, which write programs as text, and the counters that carry the model's feedback. */
#pragma once

#include "finding/input.h"
#include "runner/ipc/guidance.h"
#include "runner/ipc/time_shares.h"
#include "runner/runner.h"

// NOLINTBEGIN(readability-non-const-parameter): libFuzzer fixes these signatures.
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t max_size, unsigned seed);
// NOLINTEND(readability-non-const-parameter)

typedef struct {
    Share share;       /* a narrow program takes the place of one that cannot be made */
    const Text *input; /* of the corpus: to be given as it is, and taken for a file's */
    uint32_t width;    /* of a wide program */
    BridgeSet resting; /* to be left out, unless the campaign has a focus or an origin */
} MutatorOrder;

/* Each executable defines this. It may start the drivers. */
const Capabilities *mutator_capabilities(void);

/* From now on the mutator ignores the corpus, and generates every program afresh. */
void mutator_go_blind(void);
/* From now on programs keep to this aim, and are cured of the triggers that are posted there. */
void mutator_follow(Guidance *shared);
/* From now on this is asked what each input is to be. */
void mutator_take_orders(MutatorOrder (*choose)(void));
/* Whether the input last decoded is a wide program or a stalled loop that the mutator has made. */
bool mutator_input_has_chains(void);
/* Whether the input last decoded came straight from the mutator, and so not from a file. libFuzzer
 * reads files before it mutates, and again whenever it reloads its corpus. */
bool mutator_input_is_screened(void);
/* Whether that input, if it is a file's, would only set off a bug that is being avoided. */
bool mutator_avoid(const Plan *plan);
/* Keeps a program that has just run for the mutator, if it passed and reached new code in an
 * instrumented driver. */
void mutator_note_coverage(const TestCase *trial, bool passed);
/* False while libFuzzer is still reading its corpus. */
bool mutator_have_mutated(void);

/* An input that looks like text is parsed, and any other is decoded. NULL, with the reason, for a
 * program that is damaged, needs what the device lacks, or is outside the aim. */
TestCase *mutator_decode(const uint8_t *data, size_t size, Error *error);

/* The features that libFuzzer will take the input in hand to have, as in features.h. */
uint8_t *mutator_features(void);
/* Sets those to a plan's, and returns them. */
const uint8_t *mutator_show_features(const Plan *plan);
void mutator_hide_features(void);
/* For a plan that is about to run. Shows its features, counts them as run, and returns its number
 * of hand-offs. */
size_t mutator_credit(const Plan *plan);
/* A new finding is one more feature. A known one cancels them all: the program proved nothing past
 * the bug, and keeping it would only breed more of the same. */
void mutator_credit_finding(const Finding *finding, bool known);
/* Moves the count of each feature's runs, which steers the mutator, to an array of FEATURE_COUNT.
 */
void mutator_keep_hits_in(uint8_t *array);
