/* Draws a program as SVG: its timelines side by side, with the edges that order them. */
#pragma once

#include "program/program.h"

/* Steps as a finding names them: from 1, and 0 for none. */
typedef struct {
    uint64_t failing, other, wait;
    bool witness; /* of the failing step is to blame, and not the step itself */
} Marks;

/* The program is legal. A long one is drawn with only the steps that bear on the marked ones. */
void timelines_draw(Text *page, const Program *program, Marks marks);
