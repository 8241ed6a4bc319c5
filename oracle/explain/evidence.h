/* What a mismatch looked like, as plain data of a fixed size: the bytes around the first wrong one,
 * and a coarse map of where all the wrong ones are. */
#pragma once

#include "program/program.h"

enum { EVIDENCE_BYTES = 8192, EVIDENCE_MAP_SIDE = 64 };

/* All zeros when there is none. */
typedef struct {
    char name[MAX_NAME_SIZE]; /* of the object */
    Kind kind;
    Format format;
    Region compared;
    Region window; /* the part of that which is kept, packed */
    uint8_t expected[EVIDENCE_BYTES], actual[EVIDENCE_BYTES];
    /* `compared` cut into equal cells. A row has a bit for each cell that holds a wrong byte. */
    uint32_t map_width, map_height;
    uint64_t map[EVIDENCE_MAP_SIDE];
} Evidence;

/* `expected` and `actual` are all of `compared`, packed, and differ. */
void evidence_take(Evidence *evidence, const Program *program, Region compared,
                   const uint8_t *expected, const uint8_t *actual);
