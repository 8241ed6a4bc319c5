/* The kernels' sources as strings, embedded at build time. */
#pragma once

extern const char source_common_glsl[], source_buffer_comp[], source_image_comp[];
extern const char source_draw_vert[], source_draw_frag[], source_frame_frag[], source_read_comp[];
extern const char source_slow_frag[], source_sample_frag[], source_points_vert[],
    source_points_frag[], source_indices_vert[], source_indices_geom[], source_uniforms_frag[];
extern const char source_common_cl[], source_launch_cl[], source_typed_cl[], source_read_write_cl[],
    source_shaped_cl[], source_sampled_cl[];
extern const char source_launch_cu[];
extern const char source_launch_ptx[]; /* empty when built without the CUDA Toolkit */

/* As in "draw_frag". NULL unless it is one of those. */
const char *source_name(const char *source);
