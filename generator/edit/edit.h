/* The edits that shrinking tries. Each keeps every index in the program right, and may leave it
 * invalid or illegal. */
#pragma once

#include "program/program.h"

/* With fewer bytes, wrong ones could be right by chance, and could not be told from garbage. */
enum { LEAST_BYTES = 16 };

/* Removes the steps that other edits have made invalid or illegal. False if that takes too long. */
bool edit_remove_broken_steps(Program *program);
/* Removes an object, or all planes of its frame, with the steps that use it. */
void edit_remove_object(Program *program, uint32_t object);
void edit_remove_unused_objects(Program *program);
/* Extends a set of objects, a flag for each, to the whole of their chains: the objects that steps
 * use together with them, and so on. */
void edit_mark_chains(const Program *program, bool *marked);
void edit_remove_unused_timelines(Program *program);
/* Leaves an object to one of its APIs, with no bridge. */
void edit_unshare(Program *program, uint32_t object, Api api);
/* Gives all that one timeline does and creates to another of its API. */
void edit_merge_timeline(Program *program, uint8_t from, uint8_t to);
/* Has a timeline of another API make the accesses of one, with its own calls, and drops the other
 * steps of that one. */
void edit_translate_timeline(Program *program, uint8_t from, uint8_t to);
/* Moves a thread's steps to thread 0. */
void edit_merge_thread(Program *program, uint8_t thread);
/* Leaves one round of the block that starts at this step, without its marks. */
void edit_remove_block(Program *program, size_t index);

typedef enum {
    TRIM_ALL,   /* to the least size, at the objects' origins */
    TRIM_LEAST, /* to the least size */
    TRIM_LEFT,  /* to this half */
    TRIM_RIGHT,
    TRIM_TOP,
    TRIM_BOTTOM,
    TRIM_FRONT, /* of the layers */
    TRIM_BACK,
    TRIM_SOURCE_OFFSET,
    TRIM_TARGET_OFFSET,
    TRIM_SOURCE_LAYER,
    TRIM_TARGET_LAYER,
    TRIM_COLUMNS,      /* to the left edge of both */
    TRIM_PADDING,      /* between a buffer's rows and layers */
    TRIM_MOST_PADDING, /* but for one row between its layers */
    TRIM_COUNT
} Trim;

/* Makes an access's regions smaller or moves them, if the step stays valid. */
void edit_trim_regions(Program *program, size_t index, Trim trim);

typedef enum {
    CROP_AROUND, /* to the part that steps use */
    CROP_END,    /* the same, with no offset changed */
    CROP_MARGIN, /* the same, with room for an overrun */
    CROP_HALF,   /* by half of what no step uses at its end */
    CROP_COUNT
} Crop;

void edit_crop_object(Program *program, uint32_t object, Crop crop);

/* Makes one call of each series of acquires or releases that can be one. */
void edit_join_transfers(Program *program);
