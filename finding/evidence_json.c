#include "finding/evidence_json.h"

#include "base/memory.h"
#include "finding/json.h"

#include <stdlib.h>
#include <string.h>

static bool is_inside(uint32_t start, uint32_t length, uint32_t outer, uint32_t outer_length) {
    return length && start >= outer && (uint64_t)start + length <= (uint64_t)outer + outer_length;
}

static size_t window_size(const Evidence *evidence) {
    return (size_t)evidence->window.width * evidence->window.height *
           (evidence->kind == KIND_IMAGE ? format_texel_size(evidence->format) : 1);
}

/* It has come through a file, or through memory that a faulty driver can reach. */
static bool is_sound(const Evidence *evidence) {
    Region window = evidence->window;
    Region compared = evidence->compared;
    return (evidence->kind == KIND_IMAGE ? evidence->format < FORMAT_COUNT
                                         : evidence->kind == KIND_BUFFER && window.height == 1) &&
           is_inside(window.x, window.width, compared.x, compared.width) &&
           is_inside(window.y, window.height, compared.y, compared.height) &&
           MAX(window.width, window.height) <= EVIDENCE_BYTES &&
           window_size(evidence) <= EVIDENCE_BYTES &&
           is_inside(0, evidence->map_width, 0, EVIDENCE_MAP_SIDE) &&
           is_inside(0, evidence->map_height, 0, EVIDENCE_MAP_SIDE);
}

static json_t *json_from_region(Region region) {
    return json_pack("{sI sI sI sI}", "x", (json_int_t)region.x, "y", (json_int_t)region.y, "width",
                     (json_int_t)region.width, "height", (json_int_t)region.height);
}

static json_t *json_from_bytes(const uint8_t *bytes, size_t size) {
    Text hex = {0};
    for (size_t i = 0; i < size; i++)
        text_format(&hex, "%02x", bytes[i]);
    json_t *value = json_string(text_string(&hex));
    text_free(&hex);
    return value;
}

char *evidence_file_text(const Evidence *evidence, const char *symptom) {
    if (!is_sound(evidence))
        return NULL;
    json_t *map = json_array();
    for (size_t y = 0; y < evidence->map_height; y++) {
        char row[EVIDENCE_MAP_SIDE + 1] = "";
        for (size_t x = 0; x < evidence->map_width; x++)
            row[x] = evidence->map[y] >> x & 1U ? '#' : '.';
        json_array_append_new(map, json_string(row));
    }
    char name[MAX_NAME_SIZE] = "";
    memcpy(name, evidence->name, sizeof name - 1);
    // clang-format off
    return json_take_text(json_pack("{si so so ss? so so so so so}",
        "format", JSON_FORMAT,
        "symptom", json_from_foreign(symptom),
        "object", json_from_foreign(name),
        "texel_format", evidence->kind == KIND_IMAGE ? formats[evidence->format].name : NULL,
        "compared", json_from_region(evidence->compared),
        "window", json_from_region(evidence->window),
        "map", map,
        "expected", json_from_bytes(evidence->expected, window_size(evidence)),
        "actual", json_from_bytes(evidence->actual, window_size(evidence))));
    // clang-format on
}

static bool read_region(json_t *value, Region *region) {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
    json_unpack(value, "{si si si si}", "x", &x, "y", &y, "width", &width, "height", &height);
    *region = (Region){0, x, y, width, height};
    return x >= 0 && y >= 0 && width > 0 && height > 0;
}

static bool read_bytes(const char *hex, uint8_t *bytes, size_t size) {
    if (strlen(hex) != 2 * size || hex[strspn(hex, "0123456789abcdef")])
        return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

static bool read_map(const json_t *map, Evidence *evidence) {
    evidence->map_height = (uint32_t)json_array_size(map);
    evidence->map_width = (uint32_t)json_string_length(json_array_get(map, 0));
    if (MAX(evidence->map_width, evidence->map_height) > EVIDENCE_MAP_SIDE)
        return false;
    for (size_t y = 0; y < evidence->map_height; y++) {
        const json_t *row = json_array_get(map, y);
        if (json_string_length(row) != evidence->map_width)
            return false;
        for (size_t x = 0; x < evidence->map_width; x++)
            evidence->map[y] |= (uint64_t)(json_string_value(row)[x] == '#') << x;
    }
    return true;
}

bool evidence_from_json(json_t *value, Evidence *evidence) {
    const char *name = "";
    const char *expected = "";
    const char *actual = "";
    const char *format = json_string_value(json_object_get(value, "texel_format"));
    *evidence = (Evidence){.kind = format ? KIND_IMAGE : KIND_BUFFER,
                           .format = format ? format_named(format) : 0};
    if (json_unpack(value, "{ss ss ss}", "object", &name, "expected", &expected, "actual", &actual))
        return false;
    string_copy_plain(evidence->name, sizeof evidence->name, name);
    return read_region(json_object_get(value, "compared"), &evidence->compared) &&
           read_region(json_object_get(value, "window"), &evidence->window) &&
           read_map(json_object_get(value, "map"), evidence) && is_sound(evidence) &&
           read_bytes(expected, evidence->expected, window_size(evidence)) &&
           read_bytes(actual, evidence->actual, window_size(evidence));
}
