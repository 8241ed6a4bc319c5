#include "triage/baseline/list_file.h"

#include "base/lines.h"

#include <stdlib.h>
#include <string.h>

static void collect_comments(const Text *text, ListFile *file) {
    Lines lines;
    Text *waiting = &file->last_comments;
    lines_open(&lines, text_string(text), text->size);
    char *copy = memory_copy_string(lines.text);
    const char *unread = copy;
    LIST_ADD(file->comments, (Text){0});
    for (bool has_more = true; has_more;) {
        char *line = lines_next(&lines);
        const char *end = copy + (MIN(lines.next, lines.end) - lines.text);
        for (const char *mark; (mark = memchr(unread, '#', (size_t)(end - unread)));) {
            unread = mark + strcspn(mark, "\r\n");
            text_format(waiting, "%.*s\n", (int)(unread - mark), mark);
        }
        unread = end;
        has_more = line != NULL;
        if (line && strcmp(lines_cut_word(&line), "bug") == 0)
            LIST_ADD(file->comments, (Text){0});
        if (has_more) {
            text_add(&file->comments.items[file->comments.count - 1], text_string(waiting));
            text_clear(waiting);
        }
    }
    free(copy);
    lines_close(&lines);
}

bool list_file_parse(const Text *text, ListFile *file, Error *error) {
    if (!known_parse(text_string(text), text->size, &file->list, error))
        return false;
    collect_comments(text, file);
    return true;
}

static const char *comments_at(const ListFile *file, size_t index) {
    return index < file->comments.count ? text_string(&file->comments.items[index]) : "";
}

void list_file_print(const ListFile *file, Text *text) {
    Text entry = {0};
    text_add(text, comments_at(file, 0));
    known_print_header(text);
    for (size_t i = 0; i < file->list.count; i++) {
        text_clear(&entry);
        known_print(file->list.items[i], false, &entry);
        text_format(text, "\n%s%s", comments_at(file, i + 1),
                    entry.bytes + strspn(entry.bytes, "\n"));
    }
    if (file->last_comments.size)
        text_format(text, "\n%s", file->last_comments.bytes);
    text_free(&entry);
}

void list_file_free(ListFile *file) {
    known_free(&file->list);
    for (size_t i = 0; i < file->comments.count; i++)
        text_free(&file->comments.items[i]);
    free(file->comments.items);
    text_free(&file->last_comments);
}
