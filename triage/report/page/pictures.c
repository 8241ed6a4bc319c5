#include "triage/report/page/pictures.h"

#include "base/memory.h"
#include "triage/report/markup.h"

#include <string.h>

enum { PICTURE_SIDE = 208, HEX_ROW = 16, HEX_ROWS = 8 };
enum { WRONG_COLOUR = 0xe5484d, RIGHT_COLOUR = 0xdfe3e8 };

typedef uint32_t Painter(const Evidence *evidence, uint32_t x, uint32_t y);

static uint32_t texel_size(const Evidence *evidence) {
    return evidence->kind == KIND_IMAGE ? format_texel_size(evidence->format) : 1;
}

static size_t offset_of(const Evidence *evidence, uint32_t x, uint32_t y) {
    return ((size_t)y * evidence->window.width + x) * texel_size(evidence);
}

/* The top byte of each channel but alpha. One channel is grey. */
static uint32_t colour_of(Format format, const uint8_t *texel) {
    const FormatInfo *info = &formats[format];
    uint32_t colour = 0;
    for (size_t i = 0; i < 3; i++) {
        size_t channel = info->channels == 1 ? 0 : format == FORMAT_BGRA8 ? 2 - i : i;
        colour = colour << 8 |
                 (channel < info->channels ? texel[(channel + 1) * info->channel_size - 1] : 0);
    }
    return colour;
}

static uint32_t paint_expected(const Evidence *evidence, uint32_t x, uint32_t y) {
    return colour_of(evidence->format, evidence->expected + offset_of(evidence, x, y));
}

static uint32_t paint_actual(const Evidence *evidence, uint32_t x, uint32_t y) {
    return colour_of(evidence->format, evidence->actual + offset_of(evidence, x, y));
}

static uint32_t paint_difference(const Evidence *evidence, uint32_t x, uint32_t y) {
    size_t at = offset_of(evidence, x, y);
    return memcmp(evidence->expected + at, evidence->actual + at, texel_size(evidence)) != 0
               ? WRONG_COLOUR
               : RIGHT_COLOUR;
}

static uint32_t paint_map(const Evidence *evidence, uint32_t x, uint32_t y) {
    return evidence->map[y] >> x & 1U ? WRONG_COLOUR : RIGHT_COLOUR;
}

static void add_base64(Text *page, const Text *data) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < data->size; at += 3) {
        size_t count = MIN(3, data->size - at);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < count ? (uint8_t)data->bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            text_append(page, i <= count ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
}

static void add_little_endian(Text *data, uint32_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        text_append(data, &(char){(char)(value >> 8 * i)}, 1);
}

/* A BMP, which every browser reads. The data is random, so compression would gain nothing. */
static void add_bitmap(Text *page, const Evidence *evidence, Painter *paint, uint32_t width,
                       uint32_t height) {
    enum { HEADERS = 54, INFO = 40, ONE_PLANE_OF_24_BITS = 1 | 24 << 16 };
    uint32_t size = (width * 3 + width % 4) * height;
    const uint32_t header[13] = {HEADERS + size,       0, HEADERS, INFO, width, height,
                                 ONE_PLANE_OF_24_BITS, 0, size};
    Text data = {0};
    text_add(&data, "BM");
    for (size_t i = 0; i < COUNT_OF(header); i++)
        add_little_endian(&data, header[i], 4);
    for (uint32_t y = height; y-- > 0;) {
        for (uint32_t x = 0; x < width; x++)
            add_little_endian(&data, paint(evidence, x, y), 3);
        add_little_endian(&data, 0, width % 4);
    }
    text_add(page, "data:image/bmp;base64,");
    add_base64(page, &data);
    text_free(&data);
}

static void draw_picture(Text *page, const Evidence *evidence, const char *name, Painter *paint) {
    enum { THINNEST = 12, LARGEST_TEXEL = 32 };
    bool whole = paint == paint_map;
    Region region = whole ? evidence->compared : evidence->window;
    double scale = MIN((double)PICTURE_SIDE / MAX(region.width, region.height), LARGEST_TEXEL);
    scale = scale > 2 ? (int)scale : scale;
    markup(page, "<figure><img alt=\"%s\" width=\"%d\" height=\"%d\" src=\"", name,
           MAX((int)(region.width * scale), THINNEST), MAX((int)(region.height * scale), THINNEST));
    add_bitmap(page, evidence, paint, whole ? evidence->map_width : region.width,
               whole ? evidence->map_height : region.height);
    markup(page, "\"><figcaption>%s</figcaption></figure>\n", name);
}

static void draw_image(Text *page, const Evidence *evidence) {
    Region window = evidence->window;
    Region all = evidence->compared;
    bool part = window.width < all.width || window.height < all.height;
    markup(page, "<p><code>%s[%u:%u,%u:%u]</code>, %s, with its first row on top.", evidence->name,
           window.x, window.x + window.width, window.y, window.y + window.height,
           formats[evidence->format].name);
    if (part)
        markup(page, " It is part of the <code>[%u:%u,%u:%u]</code> that was compared.", all.x,
               all.x + all.width, all.y, all.y + all.height);
    markup(page, " A texel is red in the difference if any bit of it is wrong.</p>\n"
                 "<div class=\"pictures\">");
    draw_picture(page, evidence, "Expected", paint_expected);
    draw_picture(page, evidence, "Actual", paint_actual);
    draw_picture(page, evidence, "Difference", paint_difference);
    if (part)
        draw_picture(page, evidence, "All that was compared", paint_map);
    markup(page, "</div>\n");
}

static void draw_buffer(Text *page, const Evidence *evidence) {
    Region all = evidence->compared;
    markup(page,
           "<p>Where <code>%s[%u:%u]</code> is wrong:</p>\n"
           "<img class=\"strip\" alt=\"Where the wrong bytes are\" src=\"",
           evidence->name, all.x, all.x + all.width);
    add_bitmap(page, evidence, paint_map, evidence->map_width, evidence->map_height);
    markup(page, "\">\n");
}

/* Bytes `start` to `end` of the window, after `indent` empty places. */
static void draw_hex_row(Text *page, const Evidence *evidence, size_t start, size_t end,
                         size_t indent) {
    size_t texel = start / texel_size(evidence);
    markup(page, "<tr><th>%zu", evidence->window.x + texel % evidence->window.width);
    if (evidence->kind == KIND_IMAGE)
        markup(page, ",%zu", evidence->window.y + texel / evidence->window.width);
    markup(page, "</th>");
    for (int side = 0; side < 2; side++) {
        const uint8_t *bytes = side ? evidence->actual : evidence->expected;
        markup(page, "<td class=\"%s\">", side ? "actual" : "expected");
        for (size_t i = 0; i < indent; i++)
            markup(page, "   ");
        for (size_t i = start; i < end; i++) {
            if (evidence->expected[i] == evidence->actual[i])
                markup(page, "%02x ", bytes[i]);
            else
                markup(page, "<mark>%02x</mark> ", bytes[i]);
        }
        markup(page, "</td>");
    }
    markup(page, "</tr>\n");
}

/* A row of the dump never spans two rows of an image, and a buffer's rows start at round offsets.
 */
static void draw_hex(Text *page, const Evidence *evidence) {
    bool image = evidence->kind == KIND_IMAGE;
    size_t row_size = MAX(offset_of(evidence, 0, 1), 1);
    size_t size = offset_of(evidence, 0, evidence->window.height);
    markup(page,
           "<div class=\"scroll\"><table class=\"hex\"><tr><th>%s</th><th>Expected</th>"
           "<th>Actual</th></tr>\n",
           image ? "Texel" : "Byte");
    for (size_t start = 0, end, rows = 0; start < size && (!image || rows < HEX_ROWS / 2);
         start = end) {
        size_t indent = image ? 0 : (evidence->window.x + start) % HEX_ROW;
        end = MIN(start + HEX_ROW - indent, (start / row_size + 1) * row_size);
        bool right = memcmp(evidence->expected + start, evidence->actual + start, end - start) == 0;
        if (image && right)
            continue;
        draw_hex_row(page, evidence, start, end, indent);
        if (++rows == HEX_ROWS)
            break;
    }
    markup(page, "</table></div>\n");
}

void pictures_draw(Text *page, const Evidence *evidence) {
    (evidence->kind == KIND_IMAGE ? draw_image : draw_buffer)(page, evidence);
    draw_hex(page, evidence);
}
