/* The structures that back ends pass, field by field. */
#include "driver/spelling/kinds.h"

#include "base/memory.h"
#include "driver/cl/calls.h"
#include "kernels/launch_arguments.h"

#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"
#endif

#include <string.h>

typedef struct {
    const char *name;
    size_t offset, size;
    const char *kind;
} Field;

// clang-format off
// NOLINTNEXTLINE(bugprone-sizeof-expression): some fields are handles.
#define FIELD(name, kind) {#name, offsetof(TYPE, name), sizeof((TYPE *)0)->name, kind}
// clang-format on
#define NUMBER(name) FIELD(name, NULL)

#define TYPE cl_image_format
static const Field image_format[] = {
    FIELD(image_channel_order, "CL"), FIELD(image_channel_data_type, "CL"), {NULL}};
#undef TYPE
#define TYPE cl_image_desc
static const Field image_desc[] = {FIELD(image_type, "CL"),
                                   NUMBER(image_width),
                                   NUMBER(image_height),
                                   NUMBER(image_depth),
                                   NUMBER(image_array_size),
                                   FIELD(buffer, "mem"),
                                   {NULL}};
#undef TYPE
#define TYPE cl_buffer_region
static const Field buffer_region[] = {NUMBER(origin), NUMBER(size), {NULL}};
#undef TYPE
#define TYPE LaunchArguments
static const Field launch_arguments[] = {NUMBER(source_x),
                                         NUMBER(source_y),
                                         NUMBER(target_x),
                                         NUMBER(target_y),
                                         NUMBER(width),
                                         NUMBER(height),
                                         NUMBER(is_xor),
                                         FIELD(constant, "bits"),
                                         FIELD(mask, "bits"),
                                         NUMBER(operand_size),
                                         NUMBER(texel_size),
                                         NUMBER(excess),
                                         {NULL}};
#undef TYPE
#define TYPE LaunchImage
static const Field launch_image[] = {FIELD(surface, "surface"),
                                     FIELD(address, "address"),
                                     NUMBER(pitch),
                                     NUMBER(slice),
                                     FIELD(texture, "sampler"),
                                     NUMBER(width),
                                     NUMBER(height),
                                     NUMBER(channel),
                                     {NULL}};
#undef TYPE

#if HAVE_CUDA
#define END_OF_COPY(end)                                                                           \
    FIELD(end##MemoryType, "CU-memory"), FIELD(end##Array, "array"),                               \
        FIELD(end##Device, "address"), FIELD(end##Host, "pointer"), NUMBER(end##XInBytes),         \
        NUMBER(end##Y), NUMBER(end##Z), NUMBER(end##Pitch), NUMBER(end##Height)
#define TYPE CUDA_MEMCPY3D
static const Field copy[] = {END_OF_COPY(src), END_OF_COPY(dst), NUMBER(WidthInBytes),
                             NUMBER(Height),   NUMBER(Depth),    {NULL}};
#undef TYPE
#define TYPE CUDA_ARRAY3D_DESCRIPTOR
static const Field array[] = {
    NUMBER(Width),       NUMBER(Height),           NUMBER(Depth), FIELD(Format, "CU-format"),
    NUMBER(NumChannels), FIELD(Flags, "CU-array"), {NULL}};
#undef TYPE
#define TYPE CUDA_RESOURCE_DESC
static const Field resource[] = {
    FIELD(resType, "CU-resource"), FIELD(res.array.hArray, "array"), {NULL}};
#undef TYPE
#define TYPE CUDA_TEXTURE_DESC
static const Field texture[] = {FIELD(flags, "CU-texture"), {NULL}};
#undef TYPE
#define TYPE CUDA_EXTERNAL_MEMORY_HANDLE_DESC
static const Field memory_handle[] = {
    FIELD(type, "CU-memory-handle"), NUMBER(handle.fd), NUMBER(size), NUMBER(flags), {NULL}};
#undef TYPE
#define TYPE CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC
static const Field semaphore_handle[] = {
    FIELD(type, "CU-semaphore-handle"), NUMBER(handle.fd), {NULL}};
#undef TYPE
#define TYPE CUDA_EXTERNAL_MEMORY_BUFFER_DESC
static const Field mapped_buffer[] = {NUMBER(offset), NUMBER(size), {NULL}};
#undef TYPE
#define TYPE CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC
static const Field mapped_array[] = {NUMBER(offset),
                                     NUMBER(arrayDesc.Width),
                                     NUMBER(arrayDesc.Height),
                                     FIELD(arrayDesc.Format, "CU-format"),
                                     NUMBER(arrayDesc.NumChannels),
                                     FIELD(arrayDesc.Flags, "CU-array"),
                                     NUMBER(numLevels),
                                     {NULL}};
#undef TYPE
#define TYPE CUeglFrame
#define FRAME_SHAPE                                                                                \
    NUMBER(width), NUMBER(height), NUMBER(depth), NUMBER(pitch), NUMBER(planeCount),               \
        NUMBER(numChannels), FIELD(frameType, "CU-frame"), FIELD(eglColorFormat, "CU-color"),      \
        FIELD(cuFormat, "CU-format")
static const Field array_frame[] = {FIELD(frame.pArray[0], "array"),
                                    FIELD(frame.pArray[1], "array"),
                                    FIELD(frame.pArray[2], "array"),
                                    FRAME_SHAPE,
                                    {NULL}};
static const Field pitched_frame[] = {FIELD(frame.pPitch[0], "device-pointer"),
                                      FIELD(frame.pPitch[1], "device-pointer"),
                                      FIELD(frame.pPitch[2], "device-pointer"),
                                      FRAME_SHAPE,
                                      {NULL}};
#undef TYPE
static const Field zeros[] = {{NULL}};
#endif

static const struct {
    const char *type;
    const Field *fields;
} structures[] = {
    {"cl_image_format", image_format},
    {"cl_image_desc", image_desc},
    {"cl_buffer_region", buffer_region},
    {"LaunchArguments", launch_arguments},
    {"LaunchImage", launch_image},
#if HAVE_CUDA
    {"CUDA_MEMCPY3D", copy},
    {"CUDA_ARRAY3D_DESCRIPTOR", array},
    {"CUDA_RESOURCE_DESC", resource},
    {"CUDA_TEXTURE_DESC", texture},
    {"CUDA_EXTERNAL_MEMORY_HANDLE_DESC", memory_handle},
    {"CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC", semaphore_handle},
    {"CUDA_EXTERNAL_MEMORY_BUFFER_DESC", mapped_buffer},
    {"CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC", mapped_array},
    {"CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS", zeros},
    {"CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS", zeros},
    {"CUeglFrame", array_frame},
#endif
};

/* A field that is zero is left out, unless that is a constant with a name. */
static void spell_fields(Speller *speller, const Field *fields, const uint8_t *bytes, Text *text) {
    const char *separator = "";
    for (const Field *field = fields; field->name; field++) {
        Word value = spell_load(bytes + field->offset, field->size);
        if (!value && !(field->kind && constants_have_group(field->kind)))
            continue;
        text_format(text, "%s.%s = ", separator, field->name);
        spell_value(speller, field->kind, true, value, text);
        separator = ", ";
    }
    text_add(text, *separator ? "" : "0");
}

bool structures_spell(Speller *speller, const char *type, const void *structure, Text *text) {
    for (size_t i = 0; i < COUNT_OF(structures); i++) {
        const Field *fields = structures[i].fields;
        if (strcmp(structures[i].type, type) != 0)
            continue;
#if HAVE_CUDA
        if (fields == array_frame &&
            ((const CUeglFrame *)structure)->frameType == CU_EGL_FRAME_TYPE_PITCH)
            fields = pitched_frame;
#endif
        text_format(text, "(%s){", type);
        spell_fields(speller, fields, structure, text);
        text_add(text, "}");
        return true;
    }
    return false;
}

void structures_spell_launch(Speller *speller, void *const *arguments, bool on_image, Text *text) {
    text_add(text, "(void *[]){");
    for (size_t i = 0; i < 2; i++) {
        text_add(text, "&");
        if (on_image)
            structures_spell(speller, "LaunchImage", arguments[i], text);
        else
            spell_value(speller, "address", true, spell_load(arguments[i], sizeof(uint64_t)), text);
        text_add(text, ", ");
    }
    text_add(text, "&");
    structures_spell(speller, "LaunchArguments", arguments[2], text);
    text_add(text, "}");
}
