#include "kernels/sources.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" file "\"\n"          \
            ".byte 0\n.popsection")

EMBED(source_common_glsl, "kernels/common.glsl");
EMBED(source_buffer_comp, "kernels/buffer.comp");
EMBED(source_image_comp, "kernels/image.comp");
EMBED(source_read_comp, "kernels/read.comp");
EMBED(source_draw_vert, "kernels/draw.vert");
EMBED(source_draw_frag, "kernels/draw.frag");
EMBED(source_frame_frag, "kernels/frame.frag");
EMBED(source_slow_frag, "kernels/slow.frag");
EMBED(source_common_cl, "kernels/common.cl");
EMBED(source_launch_cl, "kernels/launch.cl");
EMBED(source_typed_cl, "kernels/typed.cl");
EMBED(source_read_write_cl, "kernels/read_write.cl");
EMBED(source_launch_ptx, "build/launch.ptx");
