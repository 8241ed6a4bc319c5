#include "oracle/explain/evidence.h"

#include "base/memory.h"
#include "program/surface.h"

#include <string.h>

/* A buffer's window is read as a hex dump, so it is short and starts on a whole row. */
enum { BUFFER_WINDOW = 256, BUFFER_ROW = 16 };

/* Fills in the map, and returns the index of the first wrong texel. */
static size_t draw_map(Evidence *evidence, size_t texel, const uint8_t *expected,
                       const uint8_t *actual) {
    Region region = evidence->compared;
    size_t first = SIZE_MAX;
    evidence->map_width = MIN(region.width, EVIDENCE_MAP_SIDE);
    evidence->map_height = MIN(region.height, EVIDENCE_MAP_SIDE);
    size_t row_size = region.width * texel;
    for (size_t y = 0; y < region.height; y++, expected += row_size, actual += row_size) {
        if (memcmp(expected, actual, row_size) == 0)
            continue;
        uint64_t *cells = &evidence->map[y * evidence->map_height / region.height];
        for (size_t cell = 0; cell < evidence->map_width; cell++) {
            size_t start = cell * region.width / evidence->map_width * texel;
            size_t end = (cell + 1) * region.width / evidence->map_width * texel;
            *cells |= (uint64_t)(memcmp(expected + start, actual + start, end - start) != 0)
                      << cell;
        }
        for (size_t i = 0; first == SIZE_MAX; i++)
            if (expected[i] != actual[i])
                first = y * region.width + i / texel;
    }
    return first;
}

/* Where a window of this length starts, to show a little of what comes before `first`. */
static uint32_t window_start(size_t first, uint32_t length, uint32_t whole) {
    return (uint32_t)MIN(first - MIN(first, length / 8), whole - length);
}

static Region choose_window(const Evidence *evidence, uint32_t texel, size_t first) {
    Region whole = evidence->compared;
    Region window = whole;
    if (evidence->kind == KIND_BUFFER) {
        uint32_t row = (whole.x + (uint32_t)first) / BUFFER_ROW * BUFFER_ROW;
        window.x = MAX(whole.x, row - MIN(row, 2 * BUFFER_ROW));
        window.width = MIN(BUFFER_WINDOW, whole.x + whole.width - window.x);
        return window;
    }
    while ((size_t)window.width * window.height * texel > EVIDENCE_BYTES)
        *(window.width > window.height ? &window.width : &window.height) -= 1;
    window.x += window_start(first % whole.width, window.width, whole.width);
    window.y += window_start(first / whole.width, window.height, whole.height);
    return window;
}

/* Of a buffer's range with several rows, only the first wrong row is kept, so that its bytes are at
 * their true offsets. Returns how many packed bytes come before it. */
static size_t narrow_to_row(Region *compared, const uint8_t *expected, const uint8_t *actual) {
    size_t before = 0;
    for (; memcmp(expected + before, actual + before, compared->width) == 0;
         before += compared->width)
        compared->x += compared->pitch;
    compared->height = 1;
    compared->pitch = 0;
    return before;
}

/* The same for layers, each of which has `size` packed bytes. */
static size_t narrow_to_layer(Region *compared, size_t size, const uint8_t *expected,
                              const uint8_t *actual) {
    size_t before = 0;
    for (; memcmp(expected + before, actual + before, size) == 0; before += size) {
        compared->x += compared->layer_pitch;
        compared->layer += !compared->layer_pitch;
    }
    compared->more_layers = 0;
    compared->layer_pitch = 0;
    return before;
}

void evidence_take(Evidence *evidence, const Program *program, Region compared,
                   const uint8_t *expected, const uint8_t *actual) {
    Surface surface = region_surface(program, compared);
    uint32_t texel = surface.texel;
    size_t layer_size = (size_t)compared.width * compared.height * texel;
    size_t skipped =
        compared.more_layers ? narrow_to_layer(&compared, layer_size, expected, actual) : 0;
    if (compared.pitch)
        skipped += narrow_to_row(&compared, expected + skipped, actual + skipped);
    expected += skipped;
    actual += skipped;
    *evidence = (Evidence){.kind = surface.kind, .format = surface.format, .compared = compared};
    memcpy(evidence->name, region_name(program, compared), sizeof evidence->name);
    Region window = choose_window(evidence, texel, draw_map(evidence, texel, expected, actual));
    evidence->window = window;
    size_t row_size = (size_t)window.width * texel;
    for (size_t y = 0; y < window.height; y++) {
        size_t from =
            ((window.y - compared.y + y) * compared.width + window.x - compared.x) * texel;
        memcpy(evidence->expected + y * row_size, expected + from, row_size);
        memcpy(evidence->actual + y * row_size, actual + from, row_size);
    }
}
