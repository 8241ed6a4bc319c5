/* Reads an operand: NAME, then any .levelN and .layerN or .layerN:END, then any [ranges]. */
#include "program/frames.h"
#include "program/lexer.h"
#include "program/surface.h"

#include <string.h>

static bool read_range(Words *words, char *range, uint32_t *start, uint32_t *length) {
    char *colon = range ? strchr(range, ':') : NULL;
    uint32_t end = 0;
    if (!colon)
        return WORDS_REFUSE(words, "write a region as buffer[start:end] or image[x0:x1,y0:y1]");
    *colon = '\0';
    if (!words_number(words, range, "a range's start", start) ||
        !words_number(words, colon + 1, "a range's end", &end))
        return false;
    if (end <= *start)
        return WORDS_REFUSE(words, "the range %u:%u is empty: its end is exclusive", *start, end);
    *length = end - *start;
    return true;
}

bool parse_object_name(Words *words, const char *name, uint32_t *object) {
    *object = words_find_object(words, name);
    if (words_find_view(words, name) < words->program->view_count)
        return WORDS_REFUSE(words, "'%s' is a view: name its object here", name);
    return *object < words->program->object_count ||
           WORDS_REFUSE(words, "no object '%.40s' has been declared", name);
}

/* Cuts a last part such as ".layer3" off the name. */
static bool read_suffix(Words *words, char *name, const char *key, uint32_t *number) {
    char *dot = strrchr(name, '.');
    if (!dot || !string_starts_with(dot + 1, key))
        return true;
    *dot = '\0';
    return words_number(words, dot + 1 + strlen(key), key, number);
}

/* The same for ".layer3" or ".layer3:5". */
static bool read_layers(Words *words, char *name, uint32_t *first, uint32_t *count) {
    char *dot = strrchr(name, '.');
    *count = 1;
    if (!dot || !string_starts_with(dot, ".layer") || !strchr(dot, ':'))
        return read_suffix(words, name, "layer", first);
    *dot = '\0';
    return read_range(words, dot + strlen(".layer"), first, count);
}

static bool read_surface(Words *words, char *name, Region *region) {
    const Program *program = words->program;
    uint32_t level = 0;
    uint32_t layer = 0;
    uint32_t layers = 0;
    uint32_t index = 0;
    size_t view = words_find_view(words, name);
    if (view < program->view_count) {
        *region = view_whole(program, view);
        return true;
    }
    if (!read_layers(words, name, &layer, &layers) || !read_suffix(words, name, "level", &level) ||
        !parse_object_name(words, name, &index))
        return false;
    const Object *object = &program->objects[index];
    if (strcmp(object->name, name) != 0)
        return WORDS_REFUSE(words, "'%s' has planes: name one, as in %s.y", name, name);
    if (level > object->layout.last_level)
        return WORDS_REFUSE(words, "the last level of '%s' is %u", name, object->layout.last_level);
    if ((uint64_t)layer + layers > object_layers(object, level))
        return WORDS_REFUSE(words, "the last layer of level %u of '%s' is %u", level, name,
                            object_layers(object, level) - 1);
    *region =
        region_all(program, (Region){index, .layer = layer, .more_layers = (uint16_t)(layers - 1),
                                     .level = (uint8_t)level});
    return true;
}

static bool read_repetition(Words *words, char *text, const char *what, uint32_t *count,
                            uint32_t *pitch) {
    const char *first = strsep(&text, "@");
    if (!text)
        return WORDS_REFUSE(words, "write a buffer's rows as [start:end,ROWS@PITCH] or "
                                   "[start:end,ROWS@PITCH,LAYERS@PITCH]");
    return words_number(words, first, what, count) && words_number(words, text, "the pitch", pitch);
}

static bool read_layers_of_rows(Words *words, char *text, Region *region) {
    uint32_t layers = 0;
    if (!read_repetition(words, text, "the number of layers", &layers, &region->layer_pitch))
        return false;
    if (layers < 2 || layers > MAX_LAYERS || region->height < 2)
        return WORDS_REFUSE(words, "a buffer's range has 2 to %d layers, of at least 2 rows each",
                            MAX_LAYERS);
    if (region->layer_pitch % region->pitch || region->layer_pitch / region->pitch < region->height)
        return WORDS_REFUSE(words,
                            "the layers' pitch must be a multiple of the rows', and at "
                            "least %u times that",
                            region->height);
    region->more_layers = (uint16_t)(layers - 1);
    return true;
}

static bool read_rows(Words *words, char *text, Region *region) {
    if (!read_repetition(words, strsep(&text, ","), "the number of rows", &region->height,
                         &region->pitch))
        return false;
    if (region->pitch < region->width)
        return WORDS_REFUSE(words, "the pitch is less than a row's %u bytes", region->width);
    region->pitch = region->height == 1 ? 0 : region->pitch;
    return !text || read_layers_of_rows(words, text, region);
}

bool parse_region(Words *words, bool whole, Region *region, Kind *kind) {
    char *ranges = words_take(words, "an object");
    if (!ranges)
        return false;
    char *name = strsep(&ranges, "[");
    if (whole ? !parse_object_name(words, name, &region->object)
              : !read_surface(words, name, region))
        return false;
    if (whole)
        *region = region_whole(words->program, region->object);
    Surface surface = region_surface(words->program, *region);
    *kind = surface.kind;
    if (!ranges)
        return true;
    if (whole)
        return WORDS_REFUSE(words, "this step covers the whole of '%s': leave the range out", name);
    char *close = strchr(ranges, ']');
    if (!close || close[1])
        return WORDS_REFUSE(words, "the region of '%s' must end with ']'", name);
    *close = '\0';
    if (!read_range(words, strsep(&ranges, ","), &region->x, &region->width))
        return false;
    if (!ranges && (*kind == KIND_BUFFER || shapes[surface.shape].is_flat))
        return true;
    return *kind == KIND_BUFFER ? read_rows(words, ranges, region)
                                : read_range(words, ranges, &region->y, &region->height);
}
