/* The edits that shrinking tries on views, shapes, levels and layers. As with cuts.h, each keeps
 * every index right, and may leave the program invalid. */
#pragma once

#include "program/program.h"

/* Its steps use the same bytes of its object, where they can. */
void cut_view(Program *program, size_t index);
/* Ends a view in a buffer where its last use does. */
void cut_view_size(Program *program, size_t index);
/* Halves the width or the height of an image whose surfaces cannot be cropped one by one. */
void cut_in_half(Program *program, uint32_t object, bool in_width);

typedef enum {
    PLAIN_SURFACE, /* a 2D image like the first surface that a step uses */
    PLAIN_STORAGE,
    PLAIN_OFFSET,
    PLAIN_FIT,
    PLAIN_FLAG,
    PLAIN_UNUSED_END, /* with no level or layer after the last that is used */
    PLAIN_COUNT
} Plainer;

void cut_layout(Program *program, uint32_t object, Plainer how);
