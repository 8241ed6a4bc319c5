/* cc dma_buf_image_unit.c -lepoxy -lgbm
 * A compute shader stores 1 in an ordinary texture, and then 2 in a texture over a dma-buf, which
 * must hold 2. llvmpipe stores the 2 in the first texture, and does so even if that has been
 * deleted, which corrupts memory. */
#include "dma_buf.h"

static void store(GLuint texture, GLuint value) {
    static const GLubyte zeros[4];
    glTextureSubImage2D(texture, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, zeros);
    glUniform1f(0, (float)value / 255);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
}

static GLubyte read_texel(GLuint texture) {
    GLubyte texel[4] = {0};
    glGetTextureImage(texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, sizeof texel, texel);
    return texel[0];
}

int main(void) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(rgba8, binding = 0) writeonly uniform image2D image;\n"
                         "layout(location = 0) uniform float value;\n"
                         "void main() { imageStore(image, ivec2(0), vec4(value)); }\n";
    GLuint ordinary = 0;
    enter_gbm_context();
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glCreateTextures(GL_TEXTURE_2D, 1, &ordinary);
    glTextureStorage2D(ordinary, 1, GL_RGBA8, 1, 1);
    GLuint shared = new_dma_buf_texture(1, 1);
    store(ordinary, 1);
    store(shared, 2);
    printf("the ordinary texture holds %d\n", read_texel(ordinary));
    return verdict(2, read_texel(shared));
}
