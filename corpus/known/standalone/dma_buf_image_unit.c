/* A compute shader stores to an image unit that holds a texture over a dma-buf. The texel must be
 * 255 afterwards; llvmpipe crashes in glDispatchCompute. With any argument the texture is an
 * ordinary one, and all is well.
 *     cc dma_buf_image_unit.c -lepoxy -lgbm */
#include "dma_buf.h"

static const char *const source = "#version 450\n"
    "layout(local_size_x = 1) in;\n"
    "layout(rgba8, binding = 0) writeonly uniform image2D target;\n"
    "void main() { imageStore(target, ivec2(0), vec4(1)); }\n";

int main(int argc, char **argv __attribute__((unused))) {
    GLubyte texel[4] = {0};
    struct gbm_bo *bo = NULL;
    GLuint texture = 0;
    enter_gbm_context();
    if (argc > 1) {
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    } else {
        texture = new_dma_buf_texture(1, 1, &bo);
    }
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    require(glGetError() == GL_NO_ERROR, "setting up the shader");
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    return verdict(255, texel[0]);
}
