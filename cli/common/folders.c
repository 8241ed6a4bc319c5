#include "cli/common/folders.h"

#include <ctype.h>
#include <string.h>

char *folder_without_slashes(const char *path) {
    char *bare = memory_copy_string(path);
    for (size_t end = strlen(bare); end > 1 && bare[end - 1] == '/';)
        bare[--end] = '\0';
    return bare;
}

Status folder_open(const char *path, CampaignDir *folder) {
    Error error;
    return campaign_dir_load(path, folder, &error)
               ? STATUS_CLEAN
               : complain(STATUS_BAD_INPUT, "%s %s", path, error.message);
}

void folder_warn_of_gaps(const char *place, const Gaps *gaps) {
    for (size_t i = 0; i < gaps->count; i++) {
        Text line = {0};
        text_add_plain(&line, place);
        text_add(&line, ": ");
        text_add_plain(&line, gaps->items[i]);
        complain(STATUS_CLEAN, "%s", line.bytes);
        text_free(&line);
    }
}

void folder_print_line(FILE *stream, const char *indent, const char *foreign) {
    Text line = {0};
    text_add_plain(&line, foreign);
    fprintf(stream, "%s%s\n", indent, text_string(&line));
    text_free(&line);
}

void folder_add_shell_word(Text *text, const char *word) {
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+./", *at);
    text_add(text, is_plain ? "" : "'");
    for (; *word; word++)
        text_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(text, is_plain ? "" : "'");
}
