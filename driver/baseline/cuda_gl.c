/* The plain loops of cuda-gl. They launch the kernels that programs do. */
#include "driver/baseline/loops.h"

#if HAVE_CUDA
#include "driver/cuda/state.h"
#include "driver/device/library.h"
#include "driver/gl/state.h"

#include <math.h>
#include <stdlib.h>

enum { BUFFER_BLOCK = 256, IMAGE_BLOCK = 16 };

static CUresult pass_buffer(const CudaContext *context, uint32_t size, PlainTurn *turn,
                            PlainResult *result) {
    int32_t count = (int32_t)(size / 4);
    LaunchArguments launch = {
        .source_x = count, .width = count, .constant = 1, .mask = UINT32_MAX, .operand_size = 4};
    CUgraphicsResource resource = NULL;
    GLuint name = 0;
    void *zeros = memory_zeroed(2, size);
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    glBufferData(GL_COPY_WRITE_BUFFER, 2 * (GLsizeiptr)size, zeros, GL_DYNAMIC_COPY);
    free(zeros);
    CUresult status = DIRECT(cuGraphicsGLRegisterBuffer)(&resource, name, 0);
    for (bool goes_on = true; goes_on && !status; goes_on = turn(), result->trips++) {
        CUdeviceptr pointer = 0;
        size_t mapped = 0;
        void *arguments[] = {&pointer, &pointer, &launch};
        glCopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER, 0, size, size);
        status = DIRECT(cuGraphicsMapResources)(1, &resource, NULL);
        status = status ?: DIRECT(cuGraphicsResourceGetMappedPointer)(&pointer, &mapped, resource);
        status =
            status
                ?: DIRECT(cuLaunchKernel)(context->on_buffer, groups_for(size / 4, BUFFER_BLOCK), 1,
                                          1, BUFFER_BLOCK, 1, 1, 0, NULL, arguments, NULL);
        status = status ?: DIRECT(cuGraphicsUnmapResources)(1, &resource, NULL);
    }
    const uint32_t *first = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, 4, GL_MAP_READ_BIT);
    result->element = first ? *first : 0;
    return status;
}

static CUresult share_texture(GLsizei side, GLuint *name, CUgraphicsResource *resource) {
    void *zeros = memory_zeroed((size_t)side * side, 4);
    glGenTextures(1, name);
    glBindTexture(GL_TEXTURE_2D, *name);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, side, side);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, zeros);
    free(zeros);
    return DIRECT(cuGraphicsGLRegisterImage)(resource, *name, GL_TEXTURE_2D,
                                             CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
}

/* A surface is made again only if a map gives another array. */
static CUresult find_surface(CUgraphicsResource resource, CUarray *last, LaunchImage *image) {
    CUDA_RESOURCE_DESC over = {.resType = CU_RESOURCE_TYPE_ARRAY};
    CUsurfObject surface = 0;
    CUresult status =
        DIRECT(cuGraphicsSubResourceGetMappedArray)(&over.res.array.hArray, resource, 0, 0);
    if (status || over.res.array.hArray == *last)
        return status;
    if (*last) {
        DIRECT(cuStreamSynchronize)(NULL);
        DIRECT(cuSurfObjectDestroy)(image->surface);
    }
    *last = over.res.array.hArray;
    status = DIRECT(cuSurfObjectCreate)(&surface, &over);
    image->surface = surface;
    return status;
}

static CUresult pass_images(const CudaContext *context, uint32_t size, PlainTurn *turn,
                            PlainResult *result) {
    GLsizei side = (GLsizei)sqrt(size / 4.0);
    unsigned blocks = groups_for((uint32_t)side, IMAGE_BLOCK);
    LaunchArguments launch = {.width = side,
                              .height = side,
                              .constant = 1,
                              .mask = UINT8_MAX,
                              .operand_size = 1,
                              .texel_size = 4};
    GLuint names[2] = {0};
    CUgraphicsResource resources[2] = {0};
    CUarray arrays[2] = {0};
    LaunchImage images[2] = {0};
    void *arguments[] = {&images[1], &images[0], &launch};
    CUresult status = share_texture(side, &names[0], &resources[0]);
    status = status ?: share_texture(side, &names[1], &resources[1]);
    for (bool goes_on = true; goes_on && !status; goes_on = turn(), result->trips++) {
        glCopyImageSubData(names[0], GL_TEXTURE_2D, 0, 0, 0, 0, names[1], GL_TEXTURE_2D, 0, 0, 0, 0,
                           side, side, 1);
        status = DIRECT(cuGraphicsMapResources)(2, resources, NULL);
        for (size_t i = 0; i < 2; i++)
            status = status ?: find_surface(resources[i], &arrays[i], &images[i]);
        status = status
                     ?: DIRECT(cuLaunchKernel)(context->on_image, blocks, blocks, 1, IMAGE_BLOCK,
                                               IMAGE_BLOCK, 1, 0, NULL, arguments, NULL);
        status = status ?: DIRECT(cuGraphicsUnmapResources)(2, resources, NULL);
    }
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, names[0], 0);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &result->element);
    return status;
}

bool plain_cuda_gl(Device *device, PlainLoop loop, PlainTurn *turn, PlainResult *result,
                   Error *error) {
    CUresult status = (loop.images ? pass_images : pass_buffer)(cuda_enter_context(device, 0),
                                                                loop.size, turn, result);
    return !status || error_set(error, 0, "the plain loop got %s", cuda_error(NULL, (int)status));
}
#else
bool plain_cuda_gl(Device *device __attribute__((unused)), PlainLoop loop __attribute__((unused)),
                   PlainTurn *turn __attribute__((unused)),
                   PlainResult *result __attribute__((unused)), Error *error) {
    return error_set(error, 0, "Fencepost was built without the CUDA Toolkit");
}
#endif
