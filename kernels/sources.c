#include "kernels/sources.h"

#include "base/embed.h"
#include "base/memory.h"

EMBED(source_common_glsl, "kernels/common.glsl");
EMBED(source_buffer_comp, "kernels/buffer.comp");
EMBED(source_image_comp, "kernels/image.comp");
EMBED(source_read_comp, "kernels/read.comp");
EMBED(source_draw_vert, "kernels/draw.vert");
EMBED(source_draw_frag, "kernels/draw.frag");
EMBED(source_frame_frag, "kernels/frame.frag");
EMBED(source_slow_frag, "kernels/slow.frag");
EMBED(source_sample_frag, "kernels/sample.frag");
EMBED(source_points_vert, "kernels/points.vert");
EMBED(source_points_frag, "kernels/points.frag");
EMBED(source_indices_vert, "kernels/indices.vert");
EMBED(source_indices_geom, "kernels/indices.geom");
EMBED(source_uniforms_frag, "kernels/uniforms.frag");
EMBED(source_sampled_cl, "kernels/sampled.cl");
EMBED(source_common_cl, "kernels/common.cl");
EMBED(source_launch_cl, "kernels/launch.cl");
EMBED(source_typed_cl, "kernels/typed.cl");
EMBED(source_shaped_cl, "kernels/shaped.cl");
EMBED(source_read_write_cl, "kernels/read_write.cl");
EMBED(source_launch_ptx, "build/launch.ptx");
EMBED(source_launch_cu, "kernels/launch.cu");

const char *source_name(const char *source) {
    // clang-format off
#define SOURCE(name) {source_##name, #name}
    // clang-format on
    static const struct {
        const char *source, *name;
    } sources[] = {SOURCE(common_glsl),  SOURCE(buffer_comp),   SOURCE(image_comp),
                   SOURCE(read_comp),    SOURCE(draw_vert),     SOURCE(draw_frag),
                   SOURCE(frame_frag),   SOURCE(slow_frag),     SOURCE(common_cl),
                   SOURCE(launch_cl),    SOURCE(typed_cl),      SOURCE(read_write_cl),
                   SOURCE(shaped_cl),    SOURCE(launch_ptx),    SOURCE(sample_frag),
                   SOURCE(points_vert),  SOURCE(points_frag),   SOURCE(indices_vert),
                   SOURCE(indices_geom), SOURCE(uniforms_frag), SOURCE(sampled_cl)};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i].source == source)
            return sources[i].name;
    return NULL;
}
