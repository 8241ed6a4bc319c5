#include "finding/input.h"

#include "base/file.h"
#include "base/memory.h"
#include "finding/paste.h"
#include "generator/generate.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* For a folder with no program.fp. The problem stays as it is if nothing better can be said. */
static void explain_folder(const char *path, Error *error) {
    char *findings = string_format("%s/findings", path);
    Names programs = dir_list(path, "*.fp");
    Names inner = dir_list(path, "*");
    char *first = string_format("%s/%s/program.fp", path, inner.count ? inner.items[0] : ".");
    if (file_is_folder(findings))
        error_set(error, 0, "is missing, as this is a campaign's folder: name one of %s/*",
                  findings);
    else if (programs.count)
        error_set(error, 0, "is missing, as this is a folder of programs: name one of %s/*.fp",
                  path);
    else if (access(first, F_OK) == 0)
        error_set(error, 0, "is missing, as this is a folder of findings: name one of %s/*", path);
    free(first);
    names_free(&inner);
    names_free(&programs);
    free(findings);
}

bool input_load(const char *path, Input *input) {
    Error error;
    *input = (Input){file_is_folder(path) ? string_format("%s/program.fp", path)
                                          : memory_copy_string(path)};
    input->folder = file_is_folder(path) ? memory_copy_string(path) : NULL;
    program_init(&input->program);
    bool loaded = file_read(input->path, MAX_TEXT_SIZE, &input->bytes, &error);
    if (!loaded && input->folder && access(input->path, F_OK) != 0)
        explain_folder(path, &error);
    const char *bytes = text_string(&input->bytes);
    loaded = loaded && paste_is_unpacked(bytes, input->bytes.size, &error);
    input->raw = loaded && fnmatch("*.fp", input->path, FNM_CASEFOLD) != 0 &&
                 !parse_looks_like_text(bytes, input->bytes.size);
    if (loaded && !input->raw) {
        loaded = legality_parse(bytes, input->bytes.size, &input->program, &error);
        if (!loaded)
            paste_explain(bytes, input->bytes.size, &error);
    }
    if (!loaded)
        error_report(&error, input->path);
    return loaded;
}

void input_list_paths(const char *path, Names *paths) {
    Names names = dir_list(path, "*.fp");
    bool is_one = !names.count;
    for (size_t i = 0; i < names.count; i++)
        is_one |= strcmp(names.items[i], "program.fp") == 0;
    if (is_one)
        LIST_ADD(*paths, memory_copy_string(path));
    for (size_t i = 0; !is_one && i < names.count; i++)
        LIST_ADD(*paths, string_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                                       names.items[i]));
    names_free(&names);
}

static bool read_program(const char *path, Program *program, Error *error) {
    Text bytes = {0};
    program_init(program);
    bool read = file_read(path, MAX_TEXT_SIZE, &bytes, error) &&
                legality_parse(text_string(&bytes), bytes.size, program, error);
    input_salt((const uint8_t *)text_string(&bytes), bytes.size, program);
    text_free(&bytes);
    return read;
}

static int is_program(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && dot && strcmp(dot, ".fp") == 0;
}

static void read_related(const char *folder, const char *name, RelatedPrograms *related) {
    char *path = string_format("%s/%s", folder, name);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_program, versionsort);
    for (int i = 0; i < count; i++) {
        RelatedProgram companion = {string_format("%s/%s", path, entries[i]->d_name)};
        Error error;
        if (read_program(companion.path, &companion.program, &error)) {
            LIST_ADD(*related, companion);
        } else {
            error_report(&error, companion.path);
            free(companion.path);
        }
    }
    while (count > 0)
        free(entries[--count]);
    free(entries);
    free(path);
}

/* Every program of a campaign has a salt of its own, which minimizing leaves alone. */
static size_t find_lane(const Input *input) {
    size_t lane = SIZE_MAX;
    for (size_t i = 0; i < input->batch.count; i++) {
        if (!input->program.has_salt || input->batch.items[i].program.salt != input->program.salt)
            continue;
        if (lane != SIZE_MAX)
            return SIZE_MAX;
        lane = i;
    }
    return lane;
}

void input_load_related(Input *input) {
    if (!input->folder)
        return;
    read_related(input->folder, "batch", &input->batch);
    read_related(input->folder, "before", &input->before);
    input->lane = find_lane(input);
}

Program *input_list_related(const Input *input, size_t *count) {
    LIST(Program) all = {0};
    for (size_t i = 0; i < input->before.count; i++)
        LIST_ADD(all, input->before.items[i].program);
    for (size_t i = 0; i < input->batch.count; i++)
        if (i != input->lane)
            LIST_ADD(all, input->batch.items[i].program);
    *count = all.count;
    return all.items;
}

void input_noted_bug(const Input *input, Finding *bug) {
    *bug = (Finding){0};
    for (size_t i = 0; i < input->program.note_count; i++) {
        for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
            const char *note = input->program.notes[i];
            const char *words = note + strcspn(note, " ");
            size_t length = strlen(finding_kind_names[kind]);
            if (!string_starts_with(note, "symptom ") ||
                strncmp(++words, finding_kind_names[kind], length) != 0 || words[length] != ':')
                continue;
            string_copy_plain(bug->signature, sizeof bug->signature, words);
            length = strcspn(bug->signature, " ");
            bug->signature[length - (bug->signature[length - 1] == ':')] = '\0';
            bug->kind = kind;
            return;
        }
    }
}

void input_salt(const uint8_t *bytes, size_t size, Program *program) {
    if (!program->has_salt)
        program->salt = XXH64(bytes, size, 0);
    program->has_salt = true;
}

void input_decode(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                  Program *program) {
    generate_from_bytes(bytes, size, capabilities, program);
    input_salt(bytes, size, program);
}

static void free_related(RelatedPrograms *related) {
    for (size_t i = 0; i < related->count; i++) {
        free(related->items[i].path);
        program_free(&related->items[i].program);
    }
    free(related->items);
}

void input_free(Input *input) {
    free_related(&input->batch);
    free_related(&input->before);
    free(input->folder);
    free(input->path);
    text_free(&input->bytes);
    program_free(&input->program);
}
