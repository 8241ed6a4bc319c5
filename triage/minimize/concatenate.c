#include "triage/minimize/concatenate.h"

#include "generator/edit/join.h"
#include "oracle/legality/legality.h"
#include "program/print.h"

/* Takes it through the text form, which checks it and numbers its names as a worker will. */
static bool settle(Program *program, const Capabilities *capabilities) {
    Text text = {0};
    print_program(program, &text);
    program_free(program);
    bool legal = legality_parse(text.bytes, text.size, program, &(Error){0});
    text_free(&text);
    return legal && capabilities_suffice(capabilities, program, NULL, NULL);
}

Concatenated concatenate_programs(Program *program, const Program *earlier,
                                  const Capabilities *capabilities) {
    Joined joined;
    Program both;
    if (earlier->stream_count)
        return MERGE_IMPOSSIBLE;
    program_copy(&both, program);
    Concatenated merged = MERGE_FULL;
    if (program->step_count + earlier->step_count <= MAX_STEPS &&
        join_declarations(&both, earlier, &joined)) {
        for (size_t i = 0; i < earlier->step_count; i++)
            program_insert_step(&both, i, join_step(&joined, earlier->steps[i]));
        merged = settle(&both, capabilities) ? MERGE_DONE : MERGE_IMPOSSIBLE;
    }
    program_free(merged == MERGE_DONE ? program : &both);
    if (merged == MERGE_DONE)
        *program = both;
    return merged;
}
