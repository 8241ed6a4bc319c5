#include "triage/report/markup.h"

#include "base/status.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* The length of the UTF-8 sequence, or 0 if it is malformed. */
static size_t decode(const uint8_t *bytes, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *bytes;
    if (*bytes < 0x80)
        return 1;
    if (*bytes < 0xc0 || *bytes >= 0xf8)
        return 0;
    size_t length = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_hidden(uint32_t code) {
    return (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0xfffe || code == 0xffff;
}

static void escape(Text *text, const char *string) {
    static const char *const entities[0x80] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    while (*string) {
        uint32_t code;
        string += string[0] == '\r' && string[1] == '\n';
        size_t length = decode((const uint8_t *)string, &code);
        if (!length || (length == 1 && is_hidden(code)))
            text_format(text, "\\x%02x", (uint8_t)*string);
        else if (is_hidden(code))
            text_format(text, "\\u%04x", code);
        else if (length == 1 && entities[code])
            text_add(text, entities[code]);
        else
            text_append(text, string, length);
        string += length ? length : 1;
    }
}

static bool skip(const char **format, const char *conversion) {
    bool matches = string_starts_with(*format, conversion);
    *format += matches ? strlen(conversion) : 0;
    return matches;
}

void markup(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t plain = strcspn(format, "%");
        text_append(text, format, plain);
        format += plain;
        if (skip(&format, "%s"))
            escape(text, va_arg(arguments, const char *));
        else if (skip(&format, "%d"))
            text_format(text, "%d", va_arg(arguments, int));
        else if (skip(&format, "%u"))
            text_format(text, "%u", va_arg(arguments, unsigned));
        else if (skip(&format, "%zu") || skip(&format, "%lu"))
            text_format(text, "%lu", va_arg(arguments, unsigned long));
        else if (skip(&format, "%02x"))
            text_format(text, "%02x", va_arg(arguments, unsigned));
        else if (skip(&format, "%.1f"))
            text_format(text, "%.1f", va_arg(arguments, double));
        else if (skip(&format, "%g"))
            text_format(text, "%g", va_arg(arguments, double));
        else if (skip(&format, "%%"))
            text_add(text, "%");
        else if (*format)
            fatal("markup has no conversion for %.8s", format);
    }
    va_end(arguments);
}

Figure figure_count(uint64_t count) {
    Figure figure = {""};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%lu", count);
    char *next = figure.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return figure;
}

Figure figure_rough(double value) {
    static const char *const units[] = {"", "k", "M", "G", "T"};
    size_t unit = 0;
    for (; value >= 999.5 && unit < 4; unit++)
        value /= 1000;
    Figure figure;
    snprintf(figure.text, sizeof figure.text, value < 10 ? "%.2g%s" : "%.3g%s",
             value < 10 ? value : round(value), units[unit]);
    return figure;
}

Figure figure_duration(double seconds) {
    Figure figure;
    bool hours = seconds >= 3599.5;
    double parts = round(hours ? seconds / 60 : seconds);
    if (parts < 60)
        snprintf(figure.text, sizeof figure.text, "%.2g s", seconds);
    else if (fmod(parts, 60) == 0)
        snprintf(figure.text, sizeof figure.text, "%.6g %s", parts / 60, hours ? "h" : "min");
    else
        snprintf(figure.text, sizeof figure.text, "%.6g %s %.0f %s", floor(parts / 60),
                 hours ? "h" : "min", fmod(parts, 60), hours ? "min" : "s");
    return figure;
}

Figure figure_date(double seconds) {
    Figure figure = {"an unknown time"};
    struct tm parts;
    if (seconds > 0 && seconds < 1e11 && gmtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(figure.text, sizeof figure.text, "%Y-%m-%d %H:%M UTC", &parts);
    return figure;
}
