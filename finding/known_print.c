/* Writes known lists. */
#include "finding/known.h"

#include "program/print.h"

static void print_words(const char *key, const Names *words, Text *text) {
    text_add(text, key);
    for (size_t i = 0; i < words->count; i++)
        text_format(text, " %s", words->items[i]);
    text_add(text, "\n");
}

void known_print_header(Text *text) {
    text_format(text, "fencepost-known %d\n", KNOWN_FORMAT);
}

void variant_print_triggers(const Variant *variant, Text *text) {
    for (size_t i = 0; i < variant->triggers.count; i++) {
        text_add(text, i ? " or " : "");
        trigger_print(&variant->triggers.items[i], text);
    }
}

static void print_variant(const Variant *variant, bool checks, Text *text) {
    const Check *check = &variant->check;
    print_words("fails", &variant->ways, text);
    for (size_t i = 0; i < variant->triggers.count; i++) {
        text_add(text, variant->is_guess ? "guess " : "trigger ");
        trigger_print(&variant->triggers.items[i], text);
        text_add(text, "\n");
    }
    if (variant->is_fixed)
        text_add(text, "status fixed\n");
    if (checks && check->status >= CHECK_GONE)
        text_format(text, "checked %s %llu %s\n", check_status_names[check->status],
                    (unsigned long long)check->runs, check->other_signature);
    print_program(&variant->program, text);
}

void known_print(const KnownBug *bug, bool checks, Text *text) {
    text_format(text, "\nbug %s\n", bug->name);
    if (bug->title)
        text_format(text, "title %s\n", bug->title);
    if (bug->severity)
        text_format(text, "severity %s\n", bug->severity);
    text_format(text, "driver %s %s\n", apis[bug->api].name, bug->driver);
    print_words("version", &bug->versions, text);
    if (bug->is_harmful)
        text_add(text, "replay never\n");
    for (size_t i = 0; i < bug->variants.count; i++)
        print_variant(&bug->variants.items[i], checks, text);
}
