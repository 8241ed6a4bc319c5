/* Drivers that convert texels in their own way: some as the specifications allow, and some not.
 * Preload build/tests/conversion-faults.so. */
#include "tests/faults/faults.h"

#include <epoxy/gl.h>
#include <math.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { MOST_FLOATS = 4096 };

static const void *without_fragile_values(const void *floats, size_t count) {
    static _Thread_local float kept[MOST_FLOATS];
    if (count > MOST_FLOATS)
        return floats;
    memcpy(kept, floats, count * sizeof *kept);
    for (size_t i = 0; i < count; i++)
        kept[i] = isnormal(kept[i]) ? kept[i] : 0;
    return kept;
}

/* Whether it lies a quarter of a step above an 8-bit value. */
static bool is_a_quarter_above(float value) {
    return value > 0 && value < 1 && (int)(value * 255 * 4 + 0.5F) % 4 == 1;
}

static cl_channel_type type_of(cl_mem image) {
    cl_image_format format = {0};
    REAL(clGetImageInfo)(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    return format.image_channel_data_type;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                           const size_t *origin, const size_t *extent, size_t row_pitch,
                           size_t slice_pitch, const void *bytes, cl_uint count,
                           const cl_event *list, cl_event *event) {
    if (fault_is("cl-upload-flushes") && type_of(image) == CL_FLOAT) {
        bytes = without_fragile_values(bytes, 4 * extent[0] * extent[1]);
        blocks = CL_TRUE;
    }
    return REAL(clEnqueueWriteImage)(queue, image, blocks, origin, extent, row_pitch, slice_pitch,
                                     bytes, count, list, event);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *extent, cl_uint count,
                          const cl_event *list, cl_event *event) {
    float raised[4];
    if (fault_is("cl-clear-rounds-up") && type_of(image) == CL_UNORM_INT8) {
        memcpy(raised, color, sizeof raised);
        for (size_t i = 0; i < 4; i++)
            raised[i] += 0.8F / 255 * (float)is_a_quarter_above(raised[i]);
        color = raised;
    }
    return REAL(clEnqueueFillImage)(queue, image, color, origin, extent, count, list, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void upload_flushed(GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                           GLsizei height, GLenum format, GLenum type, const void *pixels) {
    GLint buffer = 0;
    GLint texture = 0;
    (void)target;
    glGetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &buffer);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &texture);
    if (type == GL_FLOAT && !buffer)
        pixels = without_fragile_values(pixels, (size_t)4 * width * height);
    glTextureSubImage2D((GLuint)texture, level, x, y, width, height, format, type, pixels);
}

static void clear_raised(GLenum buffer, GLint index, const GLfloat *color) {
    GLint framebuffer = 0;
    GLfloat raised[4];
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    float steps = fault_is("gl-clear-rounds-up") ? 0.75F : 1.75F;
    for (size_t i = 0; i < 4; i++)
        raised[i] = color[i] + steps / 255 * (float)is_a_quarter_above(color[i]);
    glClearNamedFramebufferfv((GLuint)framebuffer, buffer, index, raised);
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("gl-upload-flushes"))
        glTexSubImage2D = upload_flushed;
    if (fault_is("gl-clear-rounds-up") || fault_is("gl-clear-is-two-up"))
        glClearBufferfv = clear_raised;
}
