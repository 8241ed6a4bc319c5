#include "oracle/legality/legality.h"

#include "program/cursor.h"
#include "program/parse.h"
#include "program/print.h"
#include "program/surface.h"

bool legality_check(const Program *program, Violation *violation, uint32_t *round) {
    Checker *checker = checker_new(program);
    Cursor cursor = {.program = program};
    const Step *step = cursor_next(&cursor);
    while (step && checker_step(checker, step, cursor.index, violation))
        step = cursor_next(&cursor);
    checker_free(checker);
    if (round)
        *round = cursor.round;
    return !step;
}

bool legality_holds(const Program *program) {
    Violation violation;
    return legality_check(program, &violation, NULL);
}

static void quote_step(const Program *program, uint32_t index, Text *text) {
    text_format(text, "\n  line %u: ", program->steps[index].line);
    print_step(program, &program->steps[index], text);
}

static void quote_rule(Rule rule, Text *text) {
    text_format(text, "\n  rule %s%s: %s", rules[rule].id, rules[rule].policy ? " (policy)" : "",
                rules[rule].text);
}

static bool share_a_byte(const Program *program, Region a, Region b) {
    Rows first = region_rows(program, a);
    Rows second = region_rows(program, b);
    for (size_t i = 0, j = 0; a.object == b.object && i < first.count && j < second.count;) {
        if (rows_start(first, i) + first.size <= rows_start(second, j))
            i++;
        else if (rows_start(second, j) + second.size <= rows_start(first, i))
            j++;
        else
            return true;
    }
    return false;
}

static bool writes_an_operand_of(const Program *program, const Step *writer, const Step *other) {
    return step_has_target(writer) &&
           ((step_has_source(other) && share_a_byte(program, writer->target, other->source)) ||
            (step_has_target(other) && share_a_byte(program, writer->target, other->target)));
}

/* Whether two accesses race only because one claims more of the object than it uses. */
static bool races_on_disjoint_regions(const Program *program, const Violation *violation) {
    if (violation->need != NEED_ORDER || violation->other == NO_STEP ||
        violation->rule == RULE_GL_11)
        return false;
    const Step *a = &program->steps[violation->other];
    const Step *b = &program->steps[violation->step];
    return step_conflicts(a, b) && !writes_an_operand_of(program, a, b) &&
           !writes_an_operand_of(program, b, a);
}

bool legality_explain(const Program *program, Error *error) {
    Violation violation;
    uint32_t round = 0;
    if (legality_check(program, &violation, &round))
        return true;
    Text text = {0};
    text_format(&text, "this step %s", violation.why);
    if (round)
        text_format(&text, " (in round %u)", round + 1);
    if (violation.other != NO_STEP)
        quote_step(program, violation.other, &text);
    quote_step(program, violation.step, &text);
    quote_rule(violation.rule, &text);
    if (races_on_disjoint_regions(program, &violation))
        quote_rule(RULE_MOD_2, &text);
    if (violation.need == NEED_BARRIER || violation.need == NEED_PUBLISH)
        text_format(&text, "\n  it needs 'barrier %s'", use_names[violation.use]);
    error_set(error, program->steps[violation.step].line, "%s", text_string(&text));
    text_free(&text);
    return false;
}

bool legality_parse(const void *bytes, size_t size, Program *program, Error *error) {
    if (parse_program(bytes, size, program, error) && legality_explain(program, error))
        return true;
    program_free(program);
    return false;
}
