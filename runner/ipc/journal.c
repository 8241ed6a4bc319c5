#include "runner/ipc/journal.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define OPENING "# in flight: "
#define LAST_LINE "\nend\n"

static void add_header(const char *programs, size_t size, Text *text) {
    text_format(text, OPENING "%zu bytes, hash %016" PRIx64 "\n", size, XXH64(programs, size, 0));
}

bool journal_write(const SharedState *ipc, Error *error) {
    static int file = -1;
    static Text text;
    const char *path = ipc->campaign.journal;
    size_t size = ipc->program_size;
    if (file < 0)
        file = open(path,
                    O_WRONLY | O_CREAT | O_CLOEXEC |
                        (getenv("FENCEPOST_SYNC_IN_FLIGHT") ? O_DSYNC : 0),
                    0666);
    text_clear(&text);
    add_header(ipc->program_text, size, &text);
    text_append(&text, ipc->program_text, size);
    for (size_t done = 0; done < text.size;) {
        ssize_t written =
            file < 0 ? -1
                     : TEMP_FAILURE_RETRY(pwrite(file, text.bytes + done, text.size - done, done));
        if (written < 0)
            return error_set(error, 0, "cannot write %s: %s", path, strerror(errno));
        done += written;
    }
    return true;
}

/* Cuts the text off after the programs, and returns where they start, or NULL. */
static char *find_programs(Text *contents) {
    if (!string_starts_with(text_string(contents), OPENING))
        return NULL;
    size_t size = strtoull(contents->bytes + strlen(OPENING), NULL, 10);
    size_t start = strcspn(contents->bytes, "\n") + 1;
    if (start > contents->size || size > contents->size - start)
        return NULL;
    Text header = {0};
    add_header(contents->bytes + start, size, &header);
    bool whole = strncmp(header.bytes, contents->bytes, start) == 0;
    text_free(&header);
    contents->bytes[start + size] = '\0';
    return whole ? contents->bytes + start : NULL;
}

Names journal_read(const char *path) {
    Names programs = {0};
    Text contents = {0};
    file_read(path, 2 * (size_t)PROGRAM_TEXT_SIZE, &contents, NULL);
    const char *start = find_programs(&contents);
    for (const char *end; start && (end = strstr(start, LAST_LINE)); start = end) {
        end += strlen(LAST_LINE);
        LIST_ADD(programs, string_format("%.*s", (int)(end - start), start));
    }
    text_free(&contents);
    return programs;
}
