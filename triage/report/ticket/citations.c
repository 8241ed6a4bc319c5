#include "triage/report/ticket/citations.h"

#include "base/memory.h"

#include <fnmatch.h>

/* As docs/rules.md has them, which ticket_test checks. */
static const char *const rule_sources[][2] = {
    {"MOD-2", "OpenCL 3.0, clCreateSubBuffer and OpenGL 4.6, section 6.2 allow more"},
    {"MOD-8", "OpenGL 4.6, section 2.3.1 allows GL_OUT_OF_MEMORY from any call"},
    {"FMT-6", "OpenGL 4.6, sections 2.3.5, 8.4.4.3"},
    {"FMT-5", "OpenGL 4.6, sections 2.3.4.2, 2.3.5.2; OpenCL C, \"Conversion Rules\""},
    {"FMT-14", "OpenCL 1.2 refers to the kernels' rules, and later versions give none"},
    {"FMT-7", "OpenGL 4.6, section 2.3.5.1; OpenCL C, \"Conversion Rules\""},
    {"FMT-8", "OpenGL 4.6, sections 11.1.3.2, 18.3.1; OpenCL C, \"Conversion Rules\""},
    {"FMT-9", "OpenGL 4.6, section 2.3.4; OpenCL C, \"Conversion Rules\""},
    {"VIEW-1", "OpenCL 3.0, clCreateSubBuffer and clCreateImage; OpenGL 4.6, sections 8.9, 8.18"},
    {"LIFE-1", "OpenGL 4.6, sections 5.1.2, 5.1.3"},
    {"LIFE-4", "OpenGL 4.6, sections 6.2, 8.5"},
    {"LIFE-5", "OpenCL 3.0, clCreateFromGLBuffer; CUDA does not say"},
    {"LIFE-8", "OpenCL 3.0, clReleaseMemObject; CUDA 13.0 driver API, cuMemFreeAsync"},
    {"LIFE-10", "EGL 1.5, section 3.9.1"},
    {"LIFE-11", "OpenCL 3.0, clReleaseMemObject; CUDA does not say"},
    {"LIFE-12", "OpenCL 3.0, clReleaseCommandQueue; CUDA 13.0 driver API, cuStreamDestroy, "
                "cuGraphExecDestroy; EGL 1.5, section 3.7.2"},
    {"LIFE-16", "no specification forbids a leak"},
    {"FMT-12",
     "OpenGL 4.6, sections 6.6, 18.3; OpenCL 3.0, copy commands; cudaMemcpy2D in the CUDA runtime"},
    {"GL-1", "OpenGL 4.6, section 9.3"},
    {"GL-3", "OpenGL 4.6, section 4.1.2"},
    {"GL-4", "OpenGL 4.6, section 7.13.2"},
    {"GL-5", "OpenGL 4.6, section 7.13.2 has no bit for other APIs"},
    {"GL-6", "OpenGL 4.6, section 7.13.1"},
    {"GL-8", "OpenGL 4.6, section 5.3.1"},
    {"GL-9", "OpenGL 4.6, section 5.3.3"},
    {"GL-11", "OpenGL 4.6, sections 5.3, 6.3"},
    {"GL-12", "OpenGL 4.6, section 6.2"},
    {"GL-13", "OpenGL 4.6, sections 6.2, 7.13.2"},
    {"GL-14", "OpenGL 4.6, section 6.2"},
    {"GL-15", "OpenGL 4.6, section 5.3 speaks only of whole objects"},
    {"GL-16", "OpenGL 4.6, section 6.3"},
    {"SYNC-1", "EGL 1.5, section 3.8.1"},
    {"SYNC-3", "EGL_ANDROID_native_fence_sync"},
    {"IMG-4", "EGL_KHR_image_base, section 2.5.2"},
    {"CL-1", "OpenCL 3.0, \"Out-of-Order Execution of Kernels and Memory Object Commands\", "
             "clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList"},
    {"CL-2", "OpenCL 3.0, \"Flush and Finish\""},
    {"CL-4", "OpenCL 3.0, \"Memory Flags\", \"Mapping Buffer Objects\""},
    {"CL-5", "OpenCL 3.0, \"Accessing Mapped Regions\""},
    {"CL-9", "OpenCL C, \"Reading and Writing to the Same Image in a Kernel\""},
    {"CL-10", "OpenCL 3.0, \"Setting Kernel Arguments\""},
    {"CL-11", "OpenCL does not say that it must"},
    {"CL-12", "OpenCL 3.0, clCreateSubBuffer"},
    {"CL-13", "OpenCL 3.0, clSetEventCallback sets no time"},
    {"CLGL-2", "OpenCL 3.0, clEnqueueAcquireGLObjects"},
    {"CLGL-3", "OpenCL 3.0, \"Synchronizing Access to Memory Objects Shared With EGL or OpenGL\""},
    {"CLGL-4", "cl_khr_gl_event"},
    {"CLGL-5", "OpenCL 3.0, clCreateEventFromGLsyncKHR"},
    {"CLGL-7", "OpenCL 3.0, \"Synchronizing Access to Memory Objects Shared With EGL or OpenGL\""},
    {"CLGL-8", "cl_khr_gl_event"},
    {"CLGL-9", "GL_ARB_cl_event"},
    {"CLEGL-2", "cl_khr_egl_image"},
    {"CLEGL-3", "OpenCL 3.0, \"Synchronizing Access to Memory Objects Shared With EGL or OpenGL\""},
    {"CLEGL-4", "cl_khr_egl_event"},
    {"CLEGL-5", "OpenCL 3.0, \"Synchronizing Access to Memory Objects Shared With EGL or OpenGL\""},
    {"CLEGL-6", "EGL 1.5, section 3.8.1.2, EGL_KHR_cl_event2"},
    {"CLEGL-7", "OpenCL 3.0, clCreateEventFromEGLSyncKHR lets only acquires and releases take it, "
                "but names an error only for enqueues"},
    {"CU-1", "CUDA 13.0 driver API, \"Stream synchronization behavior\""},
    {"CU-3", "CUDA 13.0 driver API, cuEventRecord, cuStreamWaitEvent"},
    {"CU-6", "CUDA Programming Guide, \"Read/Write Coherency\""},
    {"CU-7", "CUDA 13.0 driver API, \"Stream synchronization behavior\""},
    {"CUGL-2", "CUDA 13.0 driver API, cuGraphicsMapResources"},
    {"CUGL-3", "CUDA 13.0 driver API, cuGraphicsMapResources"},
    {"CUGL-4", "CUDA does not say which contexts it covers"},
    {"CUGL-5", "CUDA 13.0 driver API, cuGraphicsUnmapResources"},
    {"CUGL-7", "CUDA 13.0 driver API, cuGraphicsResourceSetMapFlags"},
    {"CUEGL-2", "CUDA 13.0 driver API, cuGraphicsEGLRegisterImage"},
    {"CUEGL-3", "implied by CUDA 13.0 driver API, cuEventCreateFromEGLSync"},
    {"CUEGL-4", "CUDA 13.0 driver API, cuGraphicsEGLRegisterImage"},
    {"CUEGL-5", "EGL_NV_cuda_event"},
    {"STR-3", "EGL_KHR_stream, section 3.10.5, EGL_KHR_stream_fifo"},
    {"STR-8",
     "CUDA 13.0 driver API, cuEGLStreamConsumerAcquireFrame; EGL_KHR_stream_consumer_gltexture"},
    {"STR-9", "CUDA does not say that a present follows its stream's work"},
    {"STR-10", "CUDA 13.0 driver API, cuEGLStreamConsumerReleaseFrame; EGL_NV_stream_reset"},
    {"STR-12", "CUeglFrame has only the first plane's pitch"},
    {"EXT-3", "GL_EXT_semaphore, section 4.2.4"},
    {"EXT-4", "GL_EXT_semaphore, section 4.2.3"},
    {"EXT-5",
     "GL_EXT_semaphore, section 4.2.3; OpenCL 3.0, \"Waiting On and Signaling Semaphores\""},
    {"EXT-6", "CUDA 13.0 driver API, cuSignalExternalSemaphoresAsync"},
    {"EXT-7", "OpenCL 3.0, \"Acquiring and Releasing External Memory Objects\""},
    {"EXT-10", "OpenCL leaves that layout to the implementation"},
    {"EXT-11", "GL_EXT_semaphore, section 4.2.3 wants the signal submitted, and does not say "
               "whether this one is"},
    {"DMA-3", "EGL_EXT_image_implicit_sync_control; Linux dma_buf_sync"},
};

#define GL_SECTION "OpenGL 4.6, section "

/* The first pattern that matches counts. */
static const char *const call_sources[][2] = {
    {"gl*Mem*EXT", "GL_EXT_memory_object and GL_EXT_memory_object_fd"},
    {"gl*Semaphore*EXT", "GL_EXT_semaphore"},
    {"glEGLImageTargetTexStorageEXT", "GL_EXT_EGL_image_storage"},
    {"glEGLImage*OES", "GL_OES_EGL_image"},
    {"glCreateSyncFromCLeventARB", "GL_ARB_cl_event"},
    {"glFinish", GL_SECTION "2.3.3"},
    {"glFlush", GL_SECTION "2.3.3"},
    {"gl*Sync", GL_SECTION "4.1"},
    {"glBindBufferRange", GL_SECTION "6.1.1"},
    {"glBuffer*", GL_SECTION "6.2"},
    {"glNamedBuffer*", GL_SECTION "6.2"},
    {"glClearBufferSubData", GL_SECTION "6.2"},
    {"glMapBufferRange", GL_SECTION "6.3"},
    {"glFlushMappedBufferRange", GL_SECTION "6.3"},
    {"glUnmapBuffer", GL_SECTION "6.3"},
    {"glCopy*BufferSubData", GL_SECTION "6.6"},
    {"glGetBufferSubData", GL_SECTION "6.7"},
    {"glMemoryBarrier", GL_SECTION "7.13.2"},
    {"glBindSampler", GL_SECTION "8.2"},
    {"glTexImage*", GL_SECTION "8.5"},
    {"glTex*SubImage*", GL_SECTION "8.6"},
    {"glCopyTexSubImage*", GL_SECTION "8.6"},
    {"glTexBufferRange*", GL_SECTION "8.9"},
    {"glGetTex*Image", GL_SECTION "8.11"},
    {"glTextureView*", GL_SECTION "8.18"},
    {"glTex*Storage*", GL_SECTION "8.19"},
    {"glClearTexSubImage*", GL_SECTION "8.21"},
    {"glBindVertexBuffer", GL_SECTION "10.3.1"},
    {"glDraw*", GL_SECTION "10.4"},
    {"glClearBuffer*", GL_SECTION "17.4.3"},
    {"glReadPixels", GL_SECTION "18.2"},
    {"glBlitFramebuffer", GL_SECTION "18.3"},
    {"glCopyImageSubData*", GL_SECTION "18.3"},
    {"glDispatchCompute", "OpenGL 4.6, chapter 19"},
    {"eglDupNativeFenceFDANDROID", "EGL_ANDROID_native_fence_sync"},
    {"eglMakeCurrent", "EGL 1.5, section 3.7"},
    {"egl*Context", "EGL 1.5, section 3.7"},
    {"egl*Sync", "EGL 1.5, section 3.8.1"},
    {"egl*Image", "EGL 1.5, section 3.9"},
    {"cl[A-Z]*", "OpenCL 3.0, the description of the call and its errors"},
    {"cu[A-Z]*", "CUDA 13.0 driver API, the description of the call"},
};

static const char *find(const char *const (*sources)[2], size_t count, const char *key) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(sources[i][0], key, 0) == 0)
            return sources[i][1];
    return NULL;
}

const char *citation_of_rule(const char *id) {
    return find(rule_sources, COUNT_OF(rule_sources), id);
}

const char *citation_of_call(const char *call) {
    return find(call_sources, COUNT_OF(call_sources), call);
}
