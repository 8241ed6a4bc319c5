#include "program/cursor.h"

const Step *cursor_next(Cursor *cursor) {
    while (cursor->next < cursor->program->step_count) {
        const Step *step = &cursor->program->steps[cursor->next++];
        if (step->action == ACTION_REPEAT) {
            cursor->blocks[cursor->depth].first = cursor->next;
            cursor->blocks[cursor->depth].rounds_left = step->amount;
            cursor->blocks[cursor->depth++].outer_round = cursor->round;
            cursor->round *= step->amount;
        } else if (step->action != ACTION_DONE) {
            cursor->index = cursor->next - 1;
            return step;
        } else if (--cursor->blocks[cursor->depth - 1].rounds_left) {
            cursor->next = cursor->blocks[cursor->depth - 1].first;
            cursor->round++;
        } else {
            cursor->round = cursor->blocks[--cursor->depth].outer_round;
        }
    }
    return NULL;
}
