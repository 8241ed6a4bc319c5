/* What the table's faults do, and when. No effect lets a write leave its object, lets work outlive
 * the program's drain, or leaves a wait without its signal. Private to driver/faults/. */
#pragma once

#include "driver/faults/fault.h"

static inline bool injection_answer(Injection *injection, Word result) {
    injection->answered = true;
    injection->result = result;
    return true;
}

static inline const Object *injection_target(const Injection *injection) {
    return &injection->plan->program->objects[injection->step->target.object];
}

/* effects.c: for any API. A unit is a buffer's element, or a row or column of an image. */
Effect drop_call, repeat_call, end_a_unit_short, end_an_element_short, end_a_unit_late,
    end_an_element_late, start_a_unit_early, swap_red_and_blue, narrow_the_pitch;

/* conditions.c */
Condition size_is_odd, size_is_whole_pages, size_is_past_64_kib, height_is_86_to_170,
    format_is_rg16ui, target_is_sibling, source_was_just_cleared, follows_second_acquire,
    fence_follows_draw, call_is_joined, threads_overlap, timeline_has_moved, queue_is_any_order,
    legacy_follows_blocking, formats_differ, target_is_upper_level, target_is_sub_buffer,
    source_is_target, passes_edge_of_image, passes_edge_of_buffer_image, other_part_is_in_use,
    other_sub_buffer_is_in_use, sizes_differ, write_is_first, source_was_written_while_bound;

/* gl.c */
Effect gl_return_early, gl_only_flush;

/* cl.c */
Effect cl_ignore_wait_list, cl_return_early, cl_only_flush, cl_complete_early, cl_use_wrong_queue,
    cl_lose_command, cl_drop_last_row, cl_refuse, cl_accept_map, cl_keep_stale_line,
    cl_zero_first_byte;

/* cuda.c */
Effect cuda_use_wrong_stream, cuda_run_on_wrong_stream, cuda_run_unblocked,
    cuda_point_to_wrong_stream, cuda_drop_last_row, cuda_shift_left, cuda_swap_planes,
    cuda_swap_frames;
/* Before the call with which a drain waits for a stream, waits for the others of its context. */
void cuda_drain_wrong_streams(const Call *call);
