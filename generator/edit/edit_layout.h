/* The edits that shrinking tries on views, shapes, levels and layers. As with edit.h, each keeps
 * every index right, and may leave the program invalid. */
#pragma once

#include "program/program.h"

/* The view's steps then use the same bytes of its object, where they can. */
void edit_remove_view(Program *program, size_t index);
/* Ends a view in a buffer where its last use does. */
void edit_crop_view(Program *program, size_t index);
/* Halves the width or the height of an image whose surfaces cannot be cropped one by one. */
void edit_halve_image(Program *program, uint32_t object, bool in_width);

typedef enum {
    PLAIN_SURFACE, /* a 2D image like the first surface that a step uses */
    PLAIN_STORAGE,
    PLAIN_OFFSET,
    PLAIN_FIT,
    PLAIN_SHARE, /* its bridge's usual way, with no mapping and no EGLImage */
    PLAIN_FLAG,
    PLAIN_UNUSED_END, /* with no level or layer after the last that is used */
    PLAIN_COUNT
} Simplification;

void edit_simplify_layout(Program *program, uint32_t object, Simplification how);
