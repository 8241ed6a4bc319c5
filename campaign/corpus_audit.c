#include "campaign/corpus_audit.h"

#include "base/clock.h"
#include "base/file.h"
#include "finding/input.h"
#include "finding/untested.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"

#include <stdlib.h>

enum { MOST_PRINTED = 3, MOST_LISTED = 100 };

void corpus_audit_begin(CorpusAudit *audit, const char *out) {
    *audit = (CorpusAudit){string_format("%s/corpus", out)};
    audit->files = dir_list(audit->folder, "*");
}

static void note_need(void *error, uint32_t line __attribute__((unused)), const char *need) {
    if (!*((Error *)error)->message)
        error_set(error, 0, "they need what this campaign lacks, such as %s", need);
}

/* A file that is no text is a raw input, and all of those can run. */
static void audit_file(CorpusAudit *audit, const char *name, const Capabilities *capabilities) {
    char *path = string_format("%s/%s", audit->folder, name);
    Text text = {0};
    Program program;
    Error error;
    bool is_sound = file_is_folder(path) || file_read(path, MAX_INPUT_SIZE, &text, &error);
    if (is_sound && parse_looks_like_text(text_string(&text), text.size)) {
        is_sound = legality_parse(text.bytes, text.size, &program, &error);
        if (is_sound) {
            audit->unable +=
                !capabilities_suffice(capabilities, &program, note_need, &audit->first_need);
            program_free(&program);
        }
    }
    if (!is_sound)
        LIST_ADD(audit->illegal, string_format("%s:%u: %s", name, error.line, error.message));
    text_free(&text);
    free(path);
}

void corpus_audit_advance(CorpusAudit *audit, const Capabilities *capabilities, double seconds) {
    for (double end = clock_now() + seconds; audit->next < audit->files.count && clock_now() < end;)
        audit_file(audit, audit->files.items[audit->next++], capabilities);
}

void corpus_audit_list(const CorpusAudit *audit, json_t *list) {
    Text why = {0};
    for (size_t i = 0; i < MIN(audit->illegal.count, MOST_LISTED); i++)
        text_format(&why, "%s%s", i ? "\n" : "", audit->illegal.items[i]);
    if (why.size)
        untested_format(list, why.bytes, "%zu corpus file%s with no legal program",
                        audit->illegal.count, plural(audit->illegal.count));
    if (audit->unable)
        untested_format(list, audit->first_need.message, "%zu program%s of the corpus",
                        audit->unable, plural(audit->unable));
    text_free(&why);
}

void corpus_audit_print(const CorpusAudit *audit, Text *text) {
    size_t count = audit->illegal.count;
    if (count)
        text_format(text, "%zu file%s in %s %s no legal program%s:\n", count, plural(count),
                    audit->folder, count == 1 ? "has" : "have",
                    count > MOST_PRINTED ? ", such as" : "");
    for (size_t i = 0; i < MIN(count, MOST_PRINTED); i++) {
        text_add(text, "  ");
        text_add_plain(text, audit->illegal.items[i]);
        text_add(text, "\n");
    }
}

void corpus_audit_free(CorpusAudit *audit) {
    free(audit->folder);
    names_free(&audit->files);
    names_free(&audit->illegal);
}
