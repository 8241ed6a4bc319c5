/* A libFuzzer target for the code that reads users' files. Any bytes must be refused with a line
 * and a cause, or give a program that prints, reads back, and can be checked and modelled.
 *
 *     mkdir -p out/parser
 *     build/asan/fuzz-parser -dict=fuzzers/parser/parser.dict out/parser fuzzers/parser/seeds
 */
#include "fuzzers/parser/round_trip.h"
#include "oracle/legality/legality.h"
#include "oracle/model/contents.h"
#include "program/parse.h"
#include "program/validate.h"

#include <stdio.h>
#include <stdlib.h>

/* Larger programs reach no more code, and would make the fuzzer crawl. */
enum { MAX_FOLLOWED_STEPS = 2000, MAX_MODELLED_BYTES = 1 << 18 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool holds, const char *failure, const Error *error) {
    if (holds)
        return;
    fprintf(stderr, "%s (line %u: %s)\n", failure, error->line, error->message);
    abort();
}

static void run_model(const Program *program) {
    Plan plan;
    Contents contents;
    plan_build(&plan, program, program->check);
    contents_init(&contents, program, program->salt);
    for (size_t i = 0; i < plan.count; i++)
        contents_apply(&contents, &plan.operations[i], NULL);
    contents_free(&contents);
    plan_free(&plan);
}

static void follow(const Program *program) {
    Error error = {0};
    Cost cost = validate_cost(program);
    if (cost.steps > MAX_FOLLOWED_STEPS)
        return;
    if (!legality_explain(program, &error))
        require(error.line && error.message[0], "illegal with no line or cause", &error);
    else if (cost.memory + cost.traffic <= MAX_MODELLED_BYTES)
        run_model(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Program program;
    Error error = {0};
    bool text = parse_looks_like_text(bytes, size);
    if (!parse_program(bytes, size, &program, &error)) {
        require(error.message[0] && (error.line || size > MAX_TEXT_SIZE),
                "refused with no line or cause", &error);
        return 0;
    }
    require(text && parse_has_header(bytes, size), "a program was taken for raw bytes", &error);
    require(round_trip_holds(&program, &error), "a program did not read back", &error);
    follow(&program);
    program_free(&program);
    return 0;
}
