#include "oracle/legality/rules.h"

#include "base/text.h"

#include <string.h>

const RuleInfo rules[RULE_COUNT] = {
    [RULE_MOD_3] = {"MOD-3", true,
                    "while a compute API holds an object, nothing else may use any part of it"},
    [RULE_MOD_5] = {"MOD-5", true,
                    "a wait comes after its signal has been issued, in the signal's own context"},
    [RULE_GL_1] = {"GL-1", false, "GL may not read the texture that it is rendering or copying to"},
    [RULE_GL_3] = {"GL-3", false, "a GL fence is flushed before anything waits for it"},
    [RULE_GL_4] = {"GL-4", false,
                   "a memory barrier, named for the later use, separates a shader write from other "
                   "uses of the object"},
    [RULE_GL_5] = {"GL-5", true, "'barrier all' follows a shader write before it is handed off"},
    [RULE_GL_6] = {"GL-6", false, "a shader invocation reads nothing that another one writes"},
    [RULE_GL_8] = {"GL-8", false,
                   "one GL context follows another only through a finish, or a fence and a wait"},
    [RULE_GL_9] = {"GL-9", false,
                   "after waiting for another context's write, a context binds the object again"},
    [RULE_GL_10] = {"GL-10", true,
                    "after a hand-off from a compute API or the host, GL binds the object again"},
    [RULE_GL_12] = {"GL-12", false,
                    "the host waits for GL's use of a persistent mapping before writing to it"},
    [RULE_GL_13] = {"GL-13", false,
                    "the host waits for GL before a persistent mapping is read or given to OpenCL"},
    [RULE_SYNC_1] = {"SYNC-1", false, "an EGL fence is flushed before anything waits for it"},
    [RULE_IMG_4] = {"IMG-4", false, "EGLImage siblings are ordered only by fences and finishes"},
    [RULE_CL_2] = {"CL-2", false,
                   "one OpenCL queue follows another only through a flushed event or a host wait"},
    [RULE_CL_4] = {"CL-4", false,
                   "the memory under a CL_MEM_USE_HOST_PTR buffer is used only after the host has "
                   "waited for its map"},
    [RULE_CL_5] = {"CL-5", false, "OpenCL commands use a buffer only while it is unmapped"},
    [RULE_CL_10] = {"CL-10", false, "an OpenCL kernel may not read and write one image"},
    [RULE_CU_3] = {"CU-3", false,
                   "one CUDA stream follows another only through an event or a host wait"},
    [RULE_CU_6] = {"CU-6", false, "a CUDA thread reads nothing that the same launch writes"},
    [RULE_CUGL_2] = {"CUGL-2", false, "CUDA uses a GL object only while it is mapped"},
    [RULE_CUGL_3] = {"CUGL-3", false, "a map orders earlier GL work before its own stream only"},
    [RULE_CUGL_4] = {"CUGL-4", true,
                     "map and unmap cover only the GL context that registered the object"},
    [RULE_CUGL_5] = {"CUGL-5", false, "an unmap orders only its own stream before later GL work"},
    [RULE_FMT_6] = {"FMT-6", true, "UNORM values survive GL's conversion to float and back"},
    [RULE_FMT_12] = {"FMT-12", false, "a copy's source and target do not overlap"},
    [RULE_GL_11] = {"GL-11", false,
                    "GL maps a buffer once at a time, and every other context's use is ordered "
                    "before the map or after the unmap"},
    [RULE_SYNC_3] = {"SYNC-3", false, "a native fence has no descriptor until it has been flushed"},
    [RULE_CL_9] = {"CL-9", false,
                   "a work-item orders its uses of a read_write image with the image fence"},
    [RULE_CLGL_2] = {"CLGL-2", false,
                     "OpenCL uses a GL object only between an acquire and a release"},
    [RULE_CLGL_3] = {"CLGL-3", false,
                     "GL's uses are finished, or fenced, before OpenCL acquires the object"},
    [RULE_CLGL_4] =
        {"CLGL-4", false,
         "an implicit acquire follows the current GL context's uses of the object, and no other's"},
    [RULE_CLGL_5] = {"CLGL-5", false,
                     "an event made from a GL fence of the context's share group goes to an "
                     "acquire or a host wait"},
    [RULE_CLGL_6] = {"CLGL-6", true, "a release is ordered after every queue's uses of the object"},
    [RULE_CLGL_7] =
        {"CLGL-7", false,
         "a release has completed, or is waited for, before the object is used outside OpenCL"},
    [RULE_CLGL_8] = {"CLGL-8", false,
                     "an implicit release precedes the current GL context's uses of the object, "
                     "and no other's"},
    [RULE_CLGL_9] =
        {"CLGL-9", false,
         "a GL fence is made only from the event of a release, in its context's share group"},
    [RULE_CLEGL_2] = {"CLEGL-2", false,
                      "OpenCL uses an EGLImage only between an acquire and a release"},
    [RULE_CLEGL_3] =
        {"CLEGL-3", false,
         "other APIs' uses are finished, or fenced, before OpenCL acquires the EGLImage"},
    [RULE_CLEGL_4] =
        {"CLEGL-4", false,
         "an event made from an EGL fence goes to no command but an acquire or a release"},
    [RULE_CLEGL_5] =
        {"CLEGL-5", false,
         "a release has completed, or is waited for, before the EGLImage is used outside OpenCL"},
    [RULE_CLEGL_6] =
        {"CLEGL-6", false,
         "an EGL sync is made only from the event of a release of a GL object or an EGLImage"},
    [RULE_CUEGL_2] =
        {"CUEGL-2", false,
         "CUDA follows other uses of an EGLImage only through a finish, or a fence and a wait"},
    [RULE_CUEGL_3] = {"CUEGL-3", true,
                      "a stream that waits for an event made from an EGL fence follows that fence"},
    [RULE_CUEGL_4] =
        {"CUEGL-4", false,
         "other APIs follow CUDA's uses of an EGLImage only through a host wait or an EGL sync"},
    [RULE_CUEGL_5] = {"CUEGL-5", false,
                      "an EGL sync made from a CUDA event follows the work that the event held"},
    [RULE_STR_3] = {"STR-3", false,
                    "a consumer acquires frames one at a time in the order presented, and a full "
                    "stream takes no more"},
    [RULE_STR_8] = {"STR-8", false,
                    "a consumer reads a frame only after its acquire and before its release"},
    [RULE_STR_9] =
        {"STR-9", true,
         "a producer uses a frame only before presenting it, and after it has been returned"},
    [RULE_STR_10] = {"STR-10", false,
                     "frames return in order, each once the consumer has released a newer one"},
    [RULE_EXT_3] = {"EXT-3", false,
                    "GL gives up imported memory by listing it in a semaphore's signal, which the "
                    "next user waits for"},
    [RULE_EXT_4] = {"EXT-4", false,
                    "GL takes imported memory back by listing it in a semaphore's wait"},
    [RULE_EXT_5] = {"EXT-5", false, "a semaphore is signalled and waited for strictly in turn"},
    [RULE_EXT_6] = {"EXT-6", false,
                    "CUDA's uses of imported memory are ordered by semaphores or host waits"},
    [RULE_EXT_7] = {"EXT-7", false,
                    "OpenCL uses imported memory between an acquire and a release, ordered by "
                    "semaphores or host waits"},
    [RULE_EXT_9] =
        {"EXT-9", true,
         "on a driver without semaphores, fences and finishes order the uses of imported memory, "
         "and the host can use a linear image that Vulkan has left in the layout UNDEFINED"},
    [RULE_DMA_3] = {"DMA-3", false,
                    "the uses of a dma-buf are ordered only by fences and finishes"},
    [RULE_CL_1] =
        {"CL-1", false,
         "only barriers, events and host waits order the commands of an out-of-order queue"},
    [RULE_CU_1] = {"CU-1", false,
                   "work in a context's legacy stream and work in its blocking streams wait for "
                   "each other, and no other streams do"},
    [RULE_VIEW_1] = {"VIEW-1", true,
                     "a view has its object's bytes, and a use of it is ordered as a use of all "
                     "of the object"},
    [RULE_LIFE_1] =
        {"LIFE-1", false,
         "a GL object that is deleted lives on while it is in use, and its name is free at once"},
    [RULE_LIFE_4] = {"LIFE-4", false,
                     "commands from before a GL object is given new storage see the old"},
    [RULE_LIFE_8] =
        {"LIFE-8", false,
         "an OpenCL object that is released lasts until the commands that use it are complete"},
    [RULE_LIFE_10] = {"LIFE-10", false,
                      "a texture that is respecified or deleted no longer shares storage with its "
                      "EGLImage's other siblings, which keep the old"},
    [RULE_LIFE_11] = {"LIFE-11", true,
                      "an object that has been given back to GL can be unshared and shared again "
                      "while earlier work on it is pending"},
    [RULE_LIFE_12] = {"LIFE-12", false,
                      "work that was issued to a queue, a stream or a flushed GL context completes "
                      "even if that is then destroyed"},
    [RULE_LIFE_5] =
        {"LIFE-5", true,
         "an object that GL has back can be unshared, given new storage and shared anew"},
    [RULE_CUGL_7] =
        {"CUGL-7", false,
         "a mapping that discards keeps what CUDA writes, if that is all of the object"},
    [RULE_FMT_5] = {"FMT-5", false,
                    "a float that is written to a texel becomes a neighbouring value: either in "
                    "GL, and in OpenCL one within 0.6 or a half rounded to nearest or to zero"},
    [RULE_FMT_7] =
        {"FMT-7", false,
         "SNORM values survive a conversion to float and back, but the minimum may rise by one"},
    [RULE_FMT_8] =
        {"FMT-8", false,
         "GL's transfers, blits and clears leave sRGB as it is while FRAMEBUFFER_SRGB is off"},
    [RULE_FMT_9] = {"FMT-9", true,
                    "+0 and normal floats and halves survive a conversion, and other values may "
                    "become anything"},
    [RULE_MOD_2] = {"MOD-2", true,
                    "two uses of one object conflict even when their regions are disjoint"},
    [RULE_MOD_8] = {"MOD-8", true,
                    "a call does not run out of memory while there is memory to spare"},
    [RULE_LIFE_16] = {"LIFE-16", true,
                      "a program that destroys all that it made leaves no memory, descriptor or "
                      "reference behind"},
    [RULE_CL_11] = {"CL-11", true,
                    "an enqueue that is not blocking returns while a user event in its wait list "
                    "is incomplete"},
    [RULE_CLEGL_7] = {"CLEGL-7", true, "clWaitForEvents takes an event made from an EGL fence"},
    [RULE_EXT_10] = {"EXT-10", true,
                     "OpenCL lays an imported image out as Vulkan did, unless the device says that "
                     "it takes such images as linear"},
    [RULE_EXT_11] = {"EXT-11", true,
                     "a semaphore's signal counts as submitted though a host function or a user "
                     "event still holds it back"},
    [RULE_FMT_14] = {"FMT-14", true,
                     "clEnqueueFillImage rounds its colour as a kernel's write_imagef must"},
    [RULE_STR_12] = {"STR-12", true,
                     "a pitched frame's chroma planes have half the pitch of its first plane"},
};

static bool names_a_lack_of_memory(const char *signature) {
    /* An invalid call's error is the one that the specification names, whatever memory there is. */
    return !strstr(signature, "-for-") &&
           (strstr(signature, "_OUT_OF_") || strstr(signature, "_ALLOCATION_FAILURE") ||
            strstr(signature, "EGL_BAD_ALLOC"));
}

RuleSet rules_of_signature(const char *signature) {
    return (RuleSet)string_starts_with(signature, "leak:") << RULE_LIFE_16 |
           (RuleSet)names_a_lack_of_memory(signature) << RULE_MOD_8;
}
