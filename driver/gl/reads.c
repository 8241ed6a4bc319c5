/* Reads objects and logs back, each by two paths. OpenGL ES has neither glGetBufferSubData nor
 * glGetTexImage, so its paths are others. */
#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <string.h>

/* OpenGL ES 3.1 promises textures this large, and storage blocks of 16 bytes for each texel. */
enum { BAND_SIDE = 2048, READ_GROUP = 8 };
enum { LARGE_READ = 64 << 10 };

static bool reads_in_own_layout(Dispatch *dispatch, Format format) {
    GlFormat own = gl_format(format);
    GLint64 layout = 0;
    GLint64 type = 0;
    if (formats[format].channels == 4 &&
        formats[format].channel_size == (formats[format].type == CHANNEL_UNORM ? 1 : 4))
        return true;
    call_glGetInteger64v(dispatch, GL_IMPLEMENTATION_COLOR_READ_FORMAT, &layout);
    call_glGetInteger64v(dispatch, GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
    return layout == own.format && type == own.type;
}

static GLuint new_attachment(Dispatch *dispatch, GLenum internal, GLsizei width, GLsizei height) {
    GLuint texture = gl_new_texture(dispatch);
    call_glTexStorage2D(dispatch, GL_TEXTURE_2D, 1, internal, width, height);
    gl_attach_texture(dispatch, GL_READ_FRAMEBUFFER, texture);
    return texture;
}

static bool is_readable(Dispatch *dispatch, Profile profile, Format format) {
    if (profile == PROFILE_ES && !format_in_es(format))
        return false;
    /* OpenGL 4.5 requires every other format for framebuffers. */
    if (profile == PROFILE_CORE && formats[format].type != CHANNEL_SNORM)
        return true;
    GLuint texture = new_attachment(dispatch, gl_format(format).internal, 4, 4);
    bool readable =
        call_glCheckFramebufferStatus(dispatch, GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE &&
        (profile == PROFILE_CORE || reads_in_own_layout(dispatch, format));
    call_glDeleteTextures(dispatch, 1, &texture);
    return readable;
}

FormatSet gl_readable_formats(Dispatch *dispatch, Profile profile) {
    FormatSet set = 0;
    for (Format format = 0; format < (Format)FORMAT_COUNT; format++)
        set |= (FormatSet)is_readable(dispatch, profile, format) << format;
    return set;
}

static void read_mapped(Dispatch *dispatch, GLenum binding, GLintptr offset, GLsizeiptr size,
                        uint8_t *bytes) {
    const void *mapped = call_glMapBufferRange(dispatch, binding, offset, size, GL_MAP_READ_BIT);
    if (mapped)
        dispatch_copy(dispatch, bytes, mapped, (size_t)size);
    call_glUnmapBuffer(dispatch, binding);
}

static void read_copied(Dispatch *dispatch, GLintptr offset, GLsizeiptr size,
                        const uint8_t *initial, uint8_t *bytes) {
    GLuint copy = gl_new_buffer(dispatch);
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, size, initial, GL_STREAM_READ);
    call_glCopyBufferSubData(dispatch, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset, 0, size);
    read_mapped(dispatch, GL_COPY_WRITE_BUFFER, 0, size, bytes);
    call_glDeleteBuffers(dispatch, 1, &copy);
}

static void read_unpacked(Dispatch *dispatch, GLuint buffer, size_t size, uint8_t *bytes) {
    uint8_t texels[BAND_SIDE][4] = {{0}};
    GLuint texture = new_attachment(dispatch, GL_R8, BAND_SIDE, 1);
    call_glBindBuffer(dispatch, GL_PIXEL_UNPACK_BUFFER, buffer);
    for (size_t offset = 0; offset < size; offset += BAND_SIDE) {
        GLsizei width = (GLsizei)MIN(size - offset, BAND_SIDE);
        call_glTexSubImage2D(dispatch, GL_TEXTURE_2D, 0, 0, 0, width, 1, GL_RED, GL_UNSIGNED_BYTE,
                             (const void *)offset);
        call_glReadPixels(dispatch, 0, 0, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        for (GLsizei i = 0; i < width; i++)
            bytes[offset + i] = texels[i][0];
    }
    call_glBindBuffer(dispatch, GL_PIXEL_UNPACK_BUFFER, 0);
    call_glDeleteTextures(dispatch, 1, &texture);
}

static void read_buffer(const Lane *lane, GLuint buffer, GLintptr offset, GLsizeiptr size, int path,
                        uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    call_glBindBuffer(dispatch, GL_COPY_READ_BUFFER, buffer);
    if (path)
        read_copied(dispatch, offset, size, bytes, bytes);
    else if (lane->program->profile == PROFILE_ES)
        read_mapped(dispatch, GL_COPY_READ_BUFFER, offset, size, bytes);
    else
        call_glGetBufferSubData(dispatch, GL_COPY_READ_BUFFER, offset, size, bytes);
}

void gl_read_log(Lane *lane, uint8_t timeline, size_t offset, size_t size, int path,
                 uint8_t *bytes) {
    gl_enter(lane, timeline);
    read_buffer(lane, lane->gl->logs[timeline], (GLintptr)offset, (GLsizeiptr)size, path, bytes);
    host_log_add(&lane->gl->host_logs[timeline], lane, offset, size, path, bytes);
    call_glGetError(lane->dispatch);
}

static void read_buffer_object(const Lane *lane, uint32_t index, GLuint name, int path,
                               uint8_t *bytes) {
    const Object *object = &lane->program->objects[index];
    bool es = lane->program->profile == PROFILE_ES;
    /* A cl-host buffer is mapped already, and an imported one never can be. */
    if (es && object_has(object, BRIDGE_CL_HOST) && !path) {
        if (lane->hosted[index])
            dispatch_copy(lane->dispatch, bytes, lane->hosted[index], object->width);
    } else if (es && object_has(object, BRIDGE_OPAQUE_FD) && path) {
        read_unpacked(lane->dispatch, name, object->width, bytes);
    } else if (es && object_has(object, BRIDGE_OPAQUE_FD)) {
        call_glBindBuffer(lane->dispatch, GL_COPY_READ_BUFFER, name);
        read_copied(lane->dispatch, 0, object->width, NULL, bytes);
    } else {
        read_buffer(lane, name, 0, object->width, path, bytes);
    }
}

/* Reads the 2D texture that is bound. */
static void read_fetched(const Lane *lane, Surface surface, uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    const FormatInfo *info = &formats[surface.format];
    uint32_t band = MIN(BAND_SIDE * BAND_SIDE / surface.width, surface.height);
    GLsizeiptr size = (GLsizeiptr)(sizeof(Color) * band * surface.width);
    GLuint buffer = gl_new_buffer(dispatch);
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, size, NULL, GL_STREAM_READ);
    call_glBindBufferBase(dispatch, GL_SHADER_STORAGE_BUFFER, 0, buffer);
    for (uint32_t row = 0; row < surface.height; row += band) {
        uint32_t height = MIN(band, surface.height - row);
        gl_use_read_shader(lane->device, surface.format, row, surface.width, height);
        call_glDispatchCompute(dispatch, groups_for(surface.width, READ_GROUP),
                               groups_for(height, READ_GROUP), 1);
        call_glMemoryBarrier(dispatch, GL_BUFFER_UPDATE_BARRIER_BIT);
        const uint8_t *colors =
            call_glMapBufferRange(dispatch, GL_COPY_WRITE_BUFFER, 0, size, GL_MAP_READ_BIT);
        for (size_t channel = 0; colors && channel < info->channels; channel++)
            dispatch_copy_rows(dispatch, bytes + channel * info->channel_size, surface.texel,
                               colors + channel * sizeof(uint32_t), sizeof(Color),
                               info->channel_size, (size_t)surface.width * height);
        bytes += (size_t)surface.width * height * surface.texel;
        call_glUnmapBuffer(dispatch, GL_COPY_WRITE_BUFFER);
    }
    call_glDeleteBuffers(dispatch, 1, &buffer);
}

static void read_copies(const Lane *lane, uint32_t index, uint8_t *bytes) {
    for (size_t offset = 0; offset < object_size(&lane->program->objects[index]);) {
        Region region = region_around(lane->program, index, offset);
        GlImage copy = gl_copy_to_staging(lane, region);
        read_fetched(lane, lane_surface(lane, region), bytes + offset);
        call_glDeleteTextures(lane->dispatch, 1, &copy.name);
        offset += region_size(lane->program, region);
    }
}

/* NVIDIA's glReadPixels gives 12 MB/s here. A small texture is still read that way first, since a
 * driver can get just that read wrong. */
static bool is_fetched_first(const Lane *lane, const Object *object) {
    return lane->program->profile == PROFILE_ES && object_has(object, BRIDGE_CUDA_EGL) &&
           object_size(object) >= LARGE_READ;
}

static void read_image(const Lane *lane, uint32_t index, GLuint name, int path, uint8_t *bytes) {
    const Object *object = &lane->program->objects[index];
    bool es = lane->program->profile == PROFILE_ES;
    if (path ==
        (is_fetched_first(lane, object) || !(es || object->layout.shape == SHAPE_RENDERBUFFER))) {
        gl_read_attached(lane, index, bytes);
    } else if (es && object_is_shaped(object)) {
        read_copies(lane, index, bytes);
    } else if (es) {
        call_glBindTexture(lane->dispatch, GL_TEXTURE_2D, name);
        read_fetched(lane, lane_surface(lane, region_whole(lane->program, index)), bytes);
    } else {
        gl_read_levels(lane, index, bytes);
    }
}

void gl_read_object(Lane *lane, uint32_t index, int path, uint8_t *bytes) {
    const Object *object = &lane->program->objects[index];
    GLuint name = gl_enter_home(lane, index);
    if (object->kind == KIND_BUFFER)
        read_buffer_object(lane, index, name, path, bytes);
    else
        read_image(lane, index, name, path, bytes);
    call_glGetError(lane->dispatch);
}

const char *gl_read_call(const Lane *lane, const Object *object) {
    bool image = object && object->kind == KIND_IMAGE;
    if (lane->program->profile != PROFILE_ES &&
        !(image && object->layout.shape == SHAPE_RENDERBUFFER))
        return image ? "glGetTexImage" : "glGetBufferSubData";
    if (image)
        return is_fetched_first(lane, object) ? "glDispatchCompute" : "glReadPixels";
    return object && object_has(object, BRIDGE_OPAQUE_FD) ? "glCopyBufferSubData"
                                                          : "glMapBufferRange";
}
