/* Reads the declarations of buffers, images, views, streams and frames. */
#include "base/memory.h"
#include "program/frames.h"
#include "program/lexer.h"
#include "program/object_flags.h"
#include "program/setup.h"
#include "program/surface.h"

#include <string.h>

static bool read_size(Words *words, char *second, uint32_t *width, uint32_t *height) {
    if (!second)
        return false;
    const char *first = strsep(&second, "x");
    if (!second)
        return WORDS_REFUSE(words, "write an image's size as WIDTHxHEIGHT, like 32x32");
    return words_number(words, first, "the width", width) &&
           words_number(words, second, "the height", height);
}

static bool read_format(Words *words, Format *format) {
    const char *names[FORMAT_COUNT];
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        names[i] = formats[i].name;
    size_t index = 0;
    bool read =
        words_choice(words, words_take(words, "the format"), "format", names, FORMAT_COUNT, &index);
    *format = (Format)index;
    return read;
}

/* `given` may be NULL, which leaves the count as it is. */
static bool read_count(Words *words, const char *given, const char *what, uint32_t most,
                       uint32_t *count) {
    return !given || (words_number(words, given, what, count) &&
                      ((*count && *count <= most) ||
                       WORDS_REFUSE(words, "%s must be from 1 to the limit of %u", what, most)));
}

static bool read_extent(Words *words, Object *object) {
    ImageShape shape = object->layout.shape;
    uint32_t layers = shape == SHAPE_CUBE ? CUBE_FACES : 1;
    char *size = words_take(words, "the size");
    if (!size)
        return false;
    char *depth = shape == SHAPE_3D ? strrchr(size, 'x') : NULL;
    if (shape == SHAPE_3D && depth == strchr(size, 'x'))
        return WORDS_REFUSE(words, "write a 3D image's size as WIDTHxHEIGHTxDEPTH, like 32x32x4");
    if (depth)
        *depth++ = '\0';
    const char *given = depth || !shapes[shape].has_layers ? depth : words_option(words, "layers");
    if (!read_count(words, given, depth ? "the depth" : "layers=", MAX_LAYERS, &layers))
        return false;
    object->layout.last_layer = (uint16_t)(layers - 1);
    return shapes[shape].is_flat ? words_number(words, size, "the width", &object->width)
                                 : read_size(words, size, &object->width, &object->height);
}

static bool read_image_shape(Words *words, Object *object) {
    static const char *const storages[] = {"immutable", "mutable"};
    enum { MAX_LEVELS = 15 };
    const char *names[SHAPE_BUFFER];
    for (size_t i = 0; i < SHAPE_BUFFER; i++)
        names[i] = shapes[i].name;
    const char *shared = words_option(words, "shared-level");
    size_t shape = 0;
    size_t is_mutable = 0;
    uint32_t levels = 1;
    uint32_t shared_level = 0;
    if (!read_format(words, &object->format) ||
        !words_choice(words, words_take(words, "the image's shape"), "image shape", names,
                      SHAPE_BUFFER, &shape) ||
        !read_count(words, words_option(words, "levels"), "levels=", MAX_LEVELS, &levels) ||
        (shared && !words_number(words, shared, "shared-level=", &shared_level)) ||
        !words_option_choice(words, "storage", storages, COUNT_OF(storages), &is_mutable))
        return false;
    object->layout = (Layout){.shape = (ImageShape)shape,
                              .last_level = (uint8_t)(levels - 1),
                              .shared_level = (uint8_t)MIN(shared_level, UINT8_MAX),
                              .is_mutable = is_mutable};
    return read_extent(words, object);
}

static bool read_placement(Words *words, Layout *layout) {
    static const char *const fits[] = {"loose", "exact"};
    const char *offset = words_option(words, "offset");
    size_t exact = 0;
    bool read = (!offset || words_number(words, offset, "offset=", &layout->offset)) &&
                words_option_choice(words, "fit", fits, COUNT_OF(fits), &exact);
    layout->exact_fit = exact;
    return read;
}

static bool read_sharing(Words *words, Object *object) {
    static const char *const ways[] = {"group", "egl-image", "mapped"};
    const char *bridge = words_option(words, "bridge");
    size_t way = 0;
    size_t flagged = OBJECT_FLAG_NONE;
    size_t allowed = ACCESS_READ_WRITE;
    if ((bridge && !bridge_set_parse(bridge, &object->bridges, words->line, words->error)) ||
        !words_option_choice(words, "share", ways, COUNT_OF(ways), &way) ||
        !words_option_choice(words, "access", access_names, ACCESS_COUNT, &allowed) ||
        !words_option_choice(words, "flag", object_flag_names, OBJECT_FLAG_COUNT, &flagged))
        return false;
    if (object_is_frame(object))
        return WORDS_REFUSE(words,
                            "egl-stream shares frames only: declare a 'stream' and a 'frame'");
    object->egl_image = way == 1;
    object->mapped = way == 2;
    object->access = (Access)allowed;
    object->flag = (ObjectFlag)flagged;
    for (char *homes = words_option(words, "on"); homes;) {
        uint8_t timeline = 0;
        if (!words_timeline(words, strsep(&homes, ","), &timeline))
            return false;
        uint8_t *home = &object->home[words->program->timelines[timeline].api];
        if (*home != NO_TIMELINE)
            return WORDS_REFUSE(words, "on= takes one timeline for each API");
        *home = timeline;
    }
    return true;
}

static bool read_setup(Words *words, Object *object) {
    for (char *ways = words_option(words, "setup"); ways;) {
        size_t way = 0;
        if (!words_choice(words, strsep(&ways, ","), "setup=", setup_names, SETUP_COUNT, &way))
            return false;
        object->setup |= 1U << way;
    }
    return true;
}

static bool read_new_name(Words *words, char name[MAX_NAME_SIZE]) {
    return words_name(words, words_take(words, "the object's name"), name) &&
           ((words_find_object(words, name) == words->program->object_count &&
             words_find_view(words, name) == words->program->view_count) ||
            WORDS_REFUSE(words, "'%s' is declared twice", name));
}

static bool has_room(Words *words, size_t objects) {
    return words->program->object_count + objects <= MAX_OBJECTS ||
           WORDS_REFUSE(words, "too many objects: the limit is %d", MAX_OBJECTS);
}

bool parse_object(Words *words, Kind kind) {
    Object object = object_blank(kind);
    object.line = words->line;
    if (!read_new_name(words, object.name) || !has_room(words, 1))
        return false;
    bool shaped = kind == KIND_IMAGE ? read_image_shape(words, &object)
                                     : words_number(words, words_take(words, "the size"),
                                                    "the size in bytes", &object.width);
    if (!shaped || !read_sharing(words, &object) || !read_placement(words, &object.layout) ||
        !read_setup(words, &object))
        return false;
    program_add_object(words->program, &object);
    return true;
}

bool parse_view(Words *words) {
    Program *program = words->program;
    View view = {.line = words->line};
    size_t kind = 0;
    Kind under = KIND_NONE;
    if (program->view_count == MAX_VIEWS)
        return WORDS_REFUSE(words, "too many views: the limit is %d", MAX_VIEWS);
    if (!read_new_name(words, view.name) ||
        !words_choice(words, words_take(words, "the kind of view"), "kind of view", view_kind_names,
                      VIEW_KIND_COUNT, &kind) ||
        !parse_region(words, false, &view.of, &under) ||
        (kind != VIEW_SUB_BUFFER && !read_format(words, &view.format)))
        return false;
    if (view.of.view)
        return WORDS_REFUSE(words, "a view is of an object, and not of another view");
    view.kind = (ViewKind)kind;
    program->views[program->view_count++] = view;
    return true;
}

static size_t find_stream(const Program *program, const char *name) {
    size_t index = 0;
    while (index < program->stream_count && strcmp(program->streams[index].name, name) != 0)
        index++;
    return index;
}

static bool read_end_of_stream(Words *words, const char *key, uint8_t *timeline) {
    const char *name = words_option(words, key);
    return name
               ? words_timeline(words, name, timeline)
               : WORDS_REFUSE(words, "a stream needs from= and to=, its producer and its consumer");
}

bool parse_stream(Words *words) {
    static const char *const memories[] = {"array", "pitch"};
    Program *program = words->program;
    FrameStream stream = {.fifo = 1, .line = words->line};
    const char *fifo = words_option(words, "fifo");
    size_t layout = 0;
    size_t pitched = 0;
    if (!words_name(words, words_take(words, "the stream's name"), stream.name))
        return false;
    if (find_stream(program, stream.name) < program->stream_count)
        return WORDS_REFUSE(words, "'%s' is declared twice", stream.name);
    if (program->stream_count == MAX_STREAMS)
        return WORDS_REFUSE(words, "too many streams: the limit is %d", MAX_STREAMS);
    if (!words_choice(words, words_take(words, "the frames' layout"), "layout", layout_names,
                      LAYOUT_COUNT, &layout) ||
        !read_size(words, words_take(words, "the size"), &stream.width, &stream.height) ||
        !words_option_choice(words, "memory", memories, COUNT_OF(memories), &pitched) ||
        (fifo && !words_number(words, fifo, "fifo=", &stream.fifo)) ||
        !read_end_of_stream(words, "from", &stream.producer) ||
        !read_end_of_stream(words, "to", &stream.consumer))
        return false;
    stream.layout = (FrameLayout)layout;
    stream.pitched = pitched;
    program->streams[program->stream_count++] = stream;
    return true;
}

bool parse_frame(Words *words) {
    Program *program = words->program;
    char name[MAX_NAME_SIZE];
    if (!read_new_name(words, name))
        return false;
    const char *stream = words_take(words, "the frame's stream");
    if (!stream)
        return false;
    size_t index = find_stream(program, stream);
    if (index == program->stream_count)
        return WORDS_REFUSE(words, "no stream '%.40s' has been declared", stream);
    if (strlen(name) + strlen(".y") >= MAX_NAME_SIZE)
        return WORDS_REFUSE(words, "a frame's name is too long: the limit is %d characters",
                            MAX_NAME_SIZE - 3);
    if (!has_room(words, stream_planes(&program->streams[index])))
        return false;
    frame_add(program, (uint8_t)index, name, words->line);
    return true;
}
