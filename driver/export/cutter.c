#include "driver/export/cutter.h"

#include "program/queues.h"

bool cutter_any_has(const Cutter *cutter, const char *pieces) {
    for (size_t i = 0; i < cutter->all.count; i++)
        if (has(at(cutter, i), pieces))
            return true;
    return false;
}

size_t statement_first_variable(const Statement *statement) {
    const char *text = statement->text;
    return symbols_next(&text);
}

bool statement_uses_any(const Statement *statement, const bool *variables) {
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        if (variables[index])
            return true;
    return false;
}

void statement_note_variables(const Statement *statement, bool *variables) {
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        variables[index] = true;
}

bool *cutter_no_variables(const Cutter *cutter) {
    return memory_zeroed(cutter->recorder->symbols.count, sizeof(bool));
}

void cutter_cut_all_with(const Cutter *cutter, Phase first, Phase last, const char *pieces) {
    for (size_t i = 0; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        if (statement->place.phase >= first && statement->place.phase <= last &&
            has(statement, pieces))
            cut(statement);
    }
}

bool cutter_is_only_gl(const Cutter *cutter) {
    return !(program_bridges(cutter->program) & ~ONLY(GL_GL)) &&
           program_used_apis(cutter->program) >> FIRST_DRIVER_API ==
               1U << API_GL >> FIRST_DRIVER_API;
}

static bool has_sibling(const Program *program) {
    for (size_t i = 0; i < program->object_count; i++)
        if (program->objects[i].egl_image)
            return true;
    return false;
}

bool cutter_has_one_timeline(const Cutter *cutter) {
    const Program *program = cutter->program;
    uint32_t used = program_used_timelines(program) & ~(1U << HOST_TIMELINE);
    return !(program_bridges(program) & ~ONLY(GL_GL)) && !has_sibling(program) &&
           !plan_is_threaded(cutter->recorder->plan) && __builtin_popcount(used) == 1 &&
           !queue_is_out_of_order(program, (uint8_t)__builtin_ctz(used));
}
