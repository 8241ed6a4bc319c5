#include "finding/failure_rate.h"

#include "base/lines.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOTE_START "symptom failed in "
#define TAIL ((1 - RATE_CONFIDENCE) / 2)
#define MISS_CHANCE 1e-3
/* Fewer than a JSON integer holds, and more than anyone can make. */
#define MOST_RUNS 1e18

/* The chance of `least` or more failures in `runs`, where fewer are expected. The terms then fall
 * from the first, and soon stop counting. */
static double upper_tail(uint64_t least, uint64_t runs, double rate) {
    double k = (double)least;
    double n = (double)runs;
    double term = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(rate) +
                      (n - k) * log1p(-rate));
    double sum = 0;
    for (uint64_t i = least; i <= runs && term > sum * 1e-12; i++) {
        sum += term;
        term *= (double)(runs - i) / (double)(i + 1) * rate / (1 - rate);
    }
    return sum;
}

double rate_low(Rate rate) {
    enum { HALVINGS = 48 };
    double low = 0;
    double high = rate_value(rate);
    for (int i = 0; i < HALVINGS && rate.failures; i++) {
        double middle = (low + high) / 2;
        *(upper_tail(rate.failures, rate.runs, middle) < TAIL ? &low : &high) = middle;
    }
    return low;
}

double rate_high(Rate rate) {
    return 1 - rate_low((Rate){rate.runs - rate.failures, rate.runs});
}

double rate_ruled_out(uint64_t runs) {
    return runs ? -expm1(log(1 - RATE_CONFIDENCE) / (double)runs) : 1;
}

static uint64_t runs_to_see(double rate, double miss_chance) {
    return (uint64_t)fmin(fmax(ceil(log(miss_chance) / log1p(-rate)), 1), MOST_RUNS);
}

uint64_t rate_runs_to_rule_out(double rate) {
    return runs_to_see(rate, 1 - RATE_CONFIDENCE);
}

uint64_t rate_runs_to_show(Rate rate) {
    return rate.failures ? runs_to_see(rate_low(rate), MISS_CHANCE) : 0;
}

void rate_print_value(double rate, Text *text) {
    if (rate > 0 && rate < 1e-3)
        text_format(text, "1 in %.0f", 1 / rate);
    else if (rate > 0.99 && rate < 1)
        text_format(text, "%.1f%%", floor(rate * 1000) / 10);
    else
        text_format(text, rate < 0.1 ? "%.2g%%" : "%.0f%%", rate * 100);
}

void rate_print(Rate rate, Text *text) {
    text_format(text, "%llu of %llu runs: ", (unsigned long long)rate.failures,
                (unsigned long long)rate.runs);
    rate_print_value(rate_value(rate), text);
    text_format(text, " (%.0f%% confidence: ", RATE_CONFIDENCE * 100);
    rate_print_value(rate_low(rate), text);
    text_add(text, " to ");
    rate_print_value(rate_high(rate), text);
    text_add(text, ")");
}

json_t *rate_to_json(Rate rate) {
    return json_pack("{sI sI sf sf sf sf}", "failures", (json_int_t)rate.failures, "runs",
                     (json_int_t)rate.runs, "estimate", rate_value(rate), "low", rate_low(rate),
                     "high", rate_high(rate), "confidence", RATE_CONFIDENCE);
}

/* The numbers come from a file. */
static Rate if_possible(Rate rate) {
    const uint64_t most_runs = 1000000000000;
    return rate.failures <= rate.runs && rate.runs <= most_runs ? rate : (Rate){0};
}

Rate rate_from_json(const json_t *value) {
    return if_possible((Rate){(uint64_t)json_integer_value(json_object_get(value, "failures")),
                              (uint64_t)json_integer_value(json_object_get(value, "runs"))});
}

static bool is_rate_note(const char *note) {
    return string_starts_with(note, NOTE_START);
}

void rate_annotate(Rate rate, Program *program) {
    size_t kept = 0;
    for (size_t i = 0; i < program->note_count; i++) {
        if (is_rate_note(program->notes[i]))
            free(program->notes[i]);
        else
            program->notes[kept++] = program->notes[i];
    }
    program->note_count = kept;
    if (!rate.runs)
        return;
    char *note = string_format("failed in %llu of %llu runs", (unsigned long long)rate.failures,
                               (unsigned long long)rate.runs);
    program_add_note(program, "symptom", note);
    free(note);
}

Rate rate_of_program(const Program *program) {
    Rate rate = {0};
    for (size_t i = 0; i < program->note_count && !rate.runs; i++) {
        if (!is_rate_note(program->notes[i]))
            continue;
        char *copy = memory_copy_string(program->notes[i] + strlen(NOTE_START));
        char *rest = copy;
        bool whole = lines_number(lines_cut_word(&rest), &rate.failures) &&
                     strcmp(lines_cut_word(&rest), "of") == 0 &&
                     lines_number(lines_cut_word(&rest), &rate.runs);
        rate = whole ? if_possible(rate) : (Rate){0};
        free(copy);
    }
    return rate;
}
