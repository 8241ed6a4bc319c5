#include "finding/wording.h"

#include "program/surface.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* More calls than this say less than their verbs do. */
enum { MOST_CALLS_NAMED = 8, MOST_VERBS_NAMED = 3 };

// clang-format off
static const char *const phrases_of[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_BUFFER] = "a buffer",
    [ATTRIBUTE_IMAGE] = "an image",
    [ATTRIBUTE_PRIVATE] = "an object that is not shared",
    [ATTRIBUTE_SHARED] = "a shared object",
    [ATTRIBUTE_BRIDGES + BRIDGE_CL_HOST] = "a CL_MEM_USE_HOST_PTR buffer over a GL mapping",
    [ATTRIBUTE_BRIDGES + BRIDGE_GL_GL] = "an object that GL contexts share",
    [ATTRIBUTE_BRIDGES + BRIDGE_CUDA_GL] = "a GL object registered with CUDA",
    [ATTRIBUTE_BRIDGES + BRIDGE_CL_GL] = "a GL object shared with OpenCL",
    [ATTRIBUTE_BRIDGES + BRIDGE_CUDA_EGL] = "an EGLImage registered with CUDA",
    [ATTRIBUTE_BRIDGES + BRIDGE_CL_EGL] = "an EGLImage shared with OpenCL",
    [ATTRIBUTE_BRIDGES + BRIDGE_EGL_STREAM] = "a frame of an EGLStream",
    [ATTRIBUTE_BRIDGES + BRIDGE_OPAQUE_FD] = "memory imported from Vulkan",
    [ATTRIBUTE_BRIDGES + BRIDGE_DMA_BUF] = "an imported dma-buf",
    [ATTRIBUTE_EGL_IMAGE] = "a texture that has an EGLImage",
    [ATTRIBUTE_MAPPED] = "imported memory that the host has mapped",
    [ATTRIBUTE_READ_ONLY] = "CL_MEM_READ_ONLY",
    [ATTRIBUTE_WRITE_ONLY] = "CL_MEM_WRITE_ONLY",
    [ATTRIBUTE_FLAGS] = "CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY",
    "CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY",
    "CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER",
    "an image registered without CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST",
    "CL_MEM_ALLOC_HOST_PTR",
    "CL_MEM_HOST_READ_ONLY",
    "CL_MEM_HOST_WRITE_ONLY",
    "CL_MEM_HOST_NO_ACCESS",
    [ATTRIBUTE_IN_GL] = "an object that OpenGL has",
    [ATTRIBUTE_IN_CL] = "an object that OpenCL has",
    [ATTRIBUTE_IN_CUDA] = "an object that CUDA has",
    [ATTRIBUTE_MIPMAPPED] = "a mipmapped texture",
    [ATTRIBUTE_MUTABLE] = "mutable storage (glTexImage)",
    [ATTRIBUTE_SHARED_LEVEL] = "an EGLImage of a mipmap level above 0",
    [ATTRIBUTE_IMPORT_OFFSET] = "a nonzero offset into imported memory",
    [ATTRIBUTE_EXACT_FIT] = "imported memory that ends where the object does",
    [ATTRIBUTE_SETUPS] = "an object that starts with no data",
    "an object that is written before it is shared or viewed",
    "texture parameters that are set after the storage",
    "a texture with the default parameters",
    "mipmap levels that are specified from the smallest up",
    "an object made by direct state access",
    "CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD",
    [ATTRIBUTE_COMPATIBILITY] = "a compatibility-profile context",
    [ATTRIBUTE_CORE] = "a desktop OpenGL context",
    [ATTRIBUTE_ES] = "an OpenGL ES context",
    [ATTRIBUTE_THREADS] = "calls from several threads",
    [ATTRIBUTE_UNFLUSHED] = "contexts whose release behaviour is NONE",
    [ATTRIBUTE_STALLED] = "slow work ahead of it",
    [ATTRIBUTE_LEAKS] = "repeated runs",
    [ATTRIBUTE_KEPT] = "objects that earlier runs have used",
    [ATTRIBUTE_WHOLE] = "a region that is all of the object",
    [ATTRIBUTE_PART] = "a region that is part of the object",
    [ATTRIBUTE_ONE_OBJECT] = "one object as source and destination",
    [ATTRIBUTE_TWO_OBJECTS] = "a source and a destination in different objects",
    [ATTRIBUTE_TWO_FORMATS] = "images of two formats",
    [ATTRIBUTE_VIEW_KINDS + VIEW_SUB_BUFFER] = "a sub-buffer",
    [ATTRIBUTE_VIEW_KINDS + VIEW_BUFFER_IMAGE] = "a CL_MEM_OBJECT_IMAGE1D_BUFFER image",
    [ATTRIBUTE_VIEW_KINDS + VIEW_BUFFER_TEXTURE] = "a buffer texture",
    [ATTRIBUTE_VIEW_KINDS + VIEW_TEXTURE] = "a texture view",
    [ATTRIBUTE_FROM_VIEW] = "a view as the source",
    [ATTRIBUTE_TO_VIEW] = "a view as the destination",
    [ATTRIBUTE_REINTERPRETED] = "a texture view of another format",
    [ATTRIBUTE_FROM_SIBLING] = "an EGLImage sibling as the source",
    [ATTRIBUTE_TO_SIBLING] = "an EGLImage sibling as the destination",
    [ATTRIBUTE_UPPER_LEVEL] = "a mipmap level above 0",
    [ATTRIBUTE_UPPER_LAYER] = "a layer above 0",
    [ATTRIBUTE_SEVERAL_LAYERS] = "several layers at once",
    [ATTRIBUTE_PITCHED] = "a row pitch",
    [ATTRIBUTE_PADDING_OUTSIDE] = "a last row whose padding passes the buffer's end",
    [ATTRIBUTE_OFFSET] = "a nonzero offset",
    [ATTRIBUTE_UNALIGNED] = "rows that are not aligned to 4 bytes",
    [ATTRIBUTE_TYPED] = "signed, float, 64-bit or vector elements",
    [ATTRIBUTE_LITERAL] = "this particular value",
    [ATTRIBUTE_EXCUSED] = "a second read-back where the first is wrong",
    [ATTRIBUTE_SCALED] = "a source and a destination of different sizes",
    [ATTRIBUTE_CONCURRENT] = "concurrent use of another part of the object",
    [ATTRIBUTE_JOINED] = "several objects in one call",
    [ATTRIBUTE_EXCESS] = "a colour that lies between two values of the format",
    [ATTRIBUTE_HAND_OFF] = "an object that another context, queue or stream used last",
    [ATTRIBUTE_IN_FLIGHT] = "unfinished work on the object",
    [ATTRIBUTE_AFTER_FILL] = "an object that an upload or a clear wrote last",
    [ATTRIBUTE_AFTER_COPY] = "an object that a copy wrote last",
    [ATTRIBUTE_AFTER_LAUNCH] = "an object that a kernel or a shader wrote last",
    [ATTRIBUTE_REPEAT] = "a loop around it",
    [ATTRIBUTE_BREACH] = "an invalid argument",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_BOUNDS] = "a region that is out of bounds",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_OFFSET] = "an offset of -1",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_SIZE] = "an invalid size",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_OVERLAP] = "overlapping regions",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_ALIGNMENT] = "a misaligned size",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_LIST] = "an invalid event wait list",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_ARGUMENT] = "invalid flags or an invalid pointer",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_STATE] = "an object in the wrong state",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_VIEW] = "a view that does not fit its object",
    [ATTRIBUTE_BREACH_CLASSES + BREACH_OF_SHARING] = "an invalid argument for sharing",
    [ATTRIBUTE_CHURN] = "something created or destroyed around the call",
    [ATTRIBUTE_CHURN + CHURN_SHARE] = "an object that is unshared and shared again",
    [ATTRIBUTE_CHURN + CHURN_DISCARD] = "CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD",
    [ATTRIBUTE_CHURN + CHURN_VIEW] = "a view that is made anew for the call",
    [ATTRIBUTE_CHURN + CHURN_ORPHAN] = "an orphaned EGLImage sibling",
    [ATTRIBUTE_CHURN + CHURN_QUEUE] = "a queue or stream that is destroyed after the call",
    [ATTRIBUTE_CHURN + CHURN_CONTEXT] = "a GL context that is destroyed after the call",
    [ATTRIBUTE_CHURN + CHURN_EARLY_EVENT] = "a completed user event in the wait list",
    [ATTRIBUTE_CHURN + CHURN_LATE_EVENT] = "a pending user event in the wait list",
    [ATTRIBUTE_CHURN + CHURN_CALLBACK] = "a callback on the command's event",
    [ATTRIBUTE_CHURN + CHURN_CALLBACK_EVENT] = "a callback that completes a user event",
    [ATTRIBUTE_CHURN + CHURN_GRAPH] = "a graph that is made by capturing the call",
    [ATTRIBUTE_CHURN + CHURN_FAILED_EVENT_CALLBACK] = "a callback on a user event that fails",
    [ATTRIBUTE_CHURN + CHURN_FAILED_COMMAND_CALLBACK] = "a callback on a command that fails",
    [ATTRIBUTE_CHURN + CHURN_EARLY_FAILURE] = "a wait for a user event that has already failed",
    [ATTRIBUTE_CHURN + CHURN_LATE_FAILURE] = "a wait for a user event that then fails",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_BLOCKING - 1] = "a blocking stream",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_PRIORITY - 1] = "a stream with a priority",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_LEGACY - 1] = "the legacy default stream",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_PER_THREAD - 1] = "the per-thread default stream",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_OUT_OF_ORDER - 1] = "an out-of-order queue",
};

static const char *const breach_phrases[BREACH_COUNT] = {
    [BREACH_SOURCE_X] = "a source region that runs past the object's width",
    [BREACH_SOURCE_Y] = "a source region that runs past the image's height",
    [BREACH_SOURCE_LAYER] = "a source region that runs past the last layer",
    [BREACH_TARGET_X] = "a destination region that runs past the object's width",
    [BREACH_TARGET_Y] = "a destination region that runs past the image's height",
    [BREACH_TARGET_LAYER] = "a destination region that runs past the last layer",
    [BREACH_SOURCE_BEFORE] = "a source region that starts before its object",
    [BREACH_TARGET_BEFORE] = "a destination region that starts before its object",
    [BREACH_SIZE] = "a size of -1",
    [BREACH_OVERLAP] = "a destination that overlaps the source",
    [BREACH_ALIGNMENT] = "a size that is not a whole number of elements",
    [BREACH_WAIT_LIST] = "an event count that contradicts the wait list",
    [BREACH_FLAGS] = "invalid flags or options",
    [BREACH_POINTER] = "an invalid host pointer",
    [BREACH_TWICE] = "an object for which it has just been called",
    [BREACH_VIEW_END] = "a range that runs past the parent object's end",
    [BREACH_VIEW_START] = "a misaligned origin",
    [BREACH_SHARE_FLAGS] = "conflicting memory flags",
    [BREACH_SHARE_NAME] = "the GL name 0",
    [BREACH_MAPPED_LEVEL] = "a mipmap level past the last",
    [BREACH_MAPPED_LAYER] = "an array index past the last",
};

static const char *const shape_nouns[SHAPE_COUNT] = {
    "2D image", "1D image", "1D array image", "2D array image", "3D image", "cube map",
    "rectangle texture", "renderbuffer", "buffer image"};
// clang-format on

static void add_capitals(const char *word, Text *text) {
    for (; *word; word++)
        text_format(text, "%c", toupper((unsigned char)*word));
}

void wording_breach(Breach breach, Api api, Text *text) {
    text_add(text, breach == BREACH_SIZE && api == API_CL ? "a size of 0" : breach_phrases[breach]);
}

static void add_size(const char *relation, const char *name, Text *text) {
    char *unit = NULL;
    unsigned long size = strtoul(strrchr(name, '-') + 1, &unit, 10);
    text_format(text, "%s %lu %s", relation, size, *unit ? "KiB" : "bytes");
}

void wording_attribute(Attribute attribute, Api api, Text *text) {
    const char *name = attribute_name(attribute);
    if (phrases_of[attribute]) {
        text_add(text, phrases_of[attribute]);
    } else if (attribute >= ATTRIBUTE_BREACH_KINDS && attribute < ATTRIBUTE_CHURN) {
        wording_breach((Breach)(attribute - ATTRIBUTE_BREACH_KINDS + 1), api, text);
    } else if (attribute >= ATTRIBUTE_OVER && attribute < ATTRIBUTE_TYPED) {
        add_size(attribute < ATTRIBUTE_UP_TO ? "more than" : "at most", name, text);
    } else if (attribute >= ATTRIBUTE_TEXEL_SIZES && attribute < ATTRIBUTE_CORE) {
        text_format(text, "%u-byte texels", 1U << (attribute - ATTRIBUTE_TEXEL_SIZES));
    } else if (attribute >= ATTRIBUTE_FORMATS && attribute < ATTRIBUTE_TEXEL_SIZES) {
        bool is_one = attribute < ATTRIBUTE_CHANNEL_TYPES;
        text_add(text, is_one ? "the format " : "");
        add_capitals(name, text);
        text_add(text, is_one ? "" : " channels");
    } else if (attribute >= ATTRIBUTE_SHAPES && attribute < ATTRIBUTE_MIPMAPPED) {
        text_format(text, "a %s", shape_nouns[attribute - ATTRIBUTE_SHAPES]);
    } else {
        text_add(text, name);
    }
}

static AttributeSet without(AttributeSet set, unsigned attribute) {
    return attribute_set_without(set, attribute, attribute + 1);
}

/* One phrase says which kind of view it is, and on which side. */
static AttributeSet take_view(AttributeSet set, Names *phrases) {
    AttributeSet kinds = attribute_set_union(
        attribute_set_only(set, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_VIEW),
        attribute_set_only(set, ATTRIBUTE_REINTERPRETED, ATTRIBUTE_FROM_SIBLING));
    bool is_source = attribute_set_has(set, ATTRIBUTE_FROM_VIEW);
    bool is_target = attribute_set_has(set, ATTRIBUTE_TO_VIEW);
    unsigned kind = 0;
    if (attribute_set_count(kinds) != 1 || !(is_source || is_target))
        return set;
    while (!attribute_set_has(kinds, kind))
        kind++;
    LIST_ADD(*phrases, string_format("%s as %s", phrases_of[kind],
                                     !is_target  ? "the source"
                                     : is_source ? "source and destination"
                                                 : "the destination"));
    return attribute_set_without(set, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_SIBLING);
}

void wording_list_attributes(AttributeSet set, Api api, Names *phrases) {
    AttributeSet invalid = attribute_set_only(set, ATTRIBUTE_BREACH_KINDS, ATTRIBUTE_CHURN);
    if (!attribute_set_is_empty(invalid))
        set = attribute_set_without(set, ATTRIBUTE_BREACH, ATTRIBUTE_BREACH_KINDS);
    if (attribute_set_has(set, ATTRIBUTE_IMPORT_OFFSET) ||
        attribute_set_has(set, ATTRIBUTE_EXACT_FIT))
        set = without(set, ATTRIBUTE_BRIDGES + BRIDGE_OPAQUE_FD);
    /* That says only how a leak is looked for. */
    set = take_view(without(attributes_without_implied(set), ATTRIBUTE_LEAKS), phrases);
    AttributeSet unusual = attribute_set_union(attributes_unusual(set), invalid);
    for (int is_usual = 0; is_usual < 2; is_usual++) {
        for (Attribute attribute = ATTRIBUTE_COUNT; attribute-- > 0;) {
            Text phrase = {0};
            if (!attribute_set_has(set, attribute) ||
                attribute_set_has(unusual, attribute) == is_usual)
                continue;
            wording_attribute(attribute, api, &phrase);
            LIST_ADD(*phrases, text_take(&phrase));
        }
    }
}

void wording_join(const Names *phrases, const char *conjunction, Text *text) {
    for (size_t i = 0; i < phrases->count; i++) {
        if (i && i + 1 == phrases->count)
            text_format(text, " %s ", conjunction);
        else if (i)
            text_add(text, ", ");
        text_add(text, phrases->items[i]);
    }
}

static void add_once(Names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return;
    LIST_ADD(*names, memory_copy_string(name));
}

/* Says what the actions do, where their calls are too many to name. */
static void add_verbs(const ActionSet *set, Text *text) {
    static const char *const nouns[VERB_COUNT] = {
        "upload or clear", "copy",   "kernel launch", "read",  "acquire",
        "release",         "signal", "wait",          "flush", "finish",
        "barrier",         "bind",   "slow command"};
    const unsigned writes = (1U << VERB_CHECK) - 1;
    unsigned verbs = 0;
    unsigned owners = 0;
    Names words = {0};
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        if (action_set_has(set, row) && !action_is_block_mark((Action)row)) {
            verbs |= 1U << actions[row].verb;
            owners |= 1U << actions[row].api;
        }
    }
    if ((verbs & writes) == writes) {
        verbs &= ~writes;
        add_once(&words, "write");
    }
    for (Verb verb = 0; verb < VERB_COUNT; verb++)
        if (verbs >> verb & 1U)
            add_once(&words, nouns[verb]);
    text_add(text, words.count > MOST_VERBS_NAMED ? "any call" : "any ");
    if (words.count <= MOST_VERBS_NAMED)
        wording_join(&words, "or", text);
    if (__builtin_popcount(owners) == 1)
        text_format(text, " by %s", apis[__builtin_ctz(owners)].title);
    names_free(&words);
}

static bool is_named_in(const char *terms, const char *call) {
    for (const char *at = terms; *call && (at = strstr(at, call)); at++)
        if (!isalnum((unsigned char)at[strlen(call)]))
            return true;
    return false;
}

/* A call's name also stands for the actions that only make it on the side. */
static void add_actions(const ActionSet *set, const char *terms, Text *text) {
    Names calls = {0};
    Names named = {0};
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        Action action = (Action)row;
        if (!action_set_has(set, row) || action_is_block_mark(action))
            continue;
        add_once(&calls, action_has(action, TRAIT_NO_CALL) ? "host access through the mapping"
                                                           : actions[row].call);
        if (!action_has(action, TRAIT_NO_CALL) && is_named_in(terms, actions[row].call))
            add_once(&named, actions[row].call);
    }
    if (action_set_has(set, DECLARATION))
        text_add(text, calls.count ? "any use of an object"
                                   : "creating, filling and reading back an object");
    else if (named.count || calls.count <= MOST_CALLS_NAMED)
        wording_join(named.count ? &named : &calls, "or", text);
    else
        add_verbs(set, text);
    names_free(&calls);
    names_free(&named);
}

static void add_condition(const char *preposition, const char *conjunction, AttributeSet set,
                          Api api, Text *text) {
    Names phrases = {0};
    wording_list_attributes(set, api, &phrases);
    if (phrases.count)
        text_format(text, ", %s ", preposition);
    wording_join(&phrases, conjunction, text);
    names_free(&phrases);
}

void wording_term(const Term *term, const char *written, Api api, Text *text) {
    add_actions(&term->actions, written, text);
    add_condition("with", "and", term->attributes, api, text);
    add_condition("without", "or", term->absent, api, text);
}

const char *wording_extent(const char *word) {
    static const char *const words[][2] = {{"bridge", "the way of sharing"},
                                           {"shape", "the kind of image"},
                                           {"levels", "the number of mipmap levels"},
                                           {"storage", "mutable or immutable storage"},
                                           {"format", "the format"},
                                           {"profile", "OpenGL core or ES"},
                                           {"view", "the use of a view"},
                                           {"offset", "the region's offset"},
                                           {"size", "the region's size"},
                                           {"waiting", "whether earlier work has finished"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(word, words[i][0]) == 0)
            return words[i][1];
    return word;
}

void wording_object(const Object *object, Text *text) {
    const Layout *layout = &object->layout;
    if (object->kind == KIND_BUFFER) {
        text_format(text, "a buffer of %u byte%s", object->width, plural(object->width));
        return;
    }
    text_format(text, "a %s of %u", shape_nouns[layout->shape], object->width);
    if (!shapes[layout->shape].is_flat)
        text_format(text, "x%u", object->height);
    if (shapes[layout->shape].has_layers)
        text_format(text, "x%u", object_layers(object, 0));
    text_add(text, " ");
    add_capitals(formats[object->format].name, text);
    text_add(text, " texels");
    if (layout->last_level)
        text_format(text, ", with %u levels", layout->last_level + 1U);
}
