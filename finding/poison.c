#include "finding/poison.h"

#include <string.h>

#define KEY "driver"
#define NOTE "seen with " POISON_VARIABLE "=" POISON_VALUE

bool poison_is_noted(const Program *program) {
    for (size_t i = 0; i < program->note_count; i++)
        if (strcmp(program->notes[i], KEY " " NOTE) == 0)
            return true;
    return false;
}

void poison_note(Program *program) {
    if (!poison_is_noted(program))
        program_add_note(program, KEY, NOTE);
}

void poison_clear_other_notes(Program *program) {
    bool is_noted = poison_is_noted(program);
    program_clear_notes(program);
    if (is_noted)
        poison_note(program);
}
