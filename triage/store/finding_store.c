#include "triage/store/finding_store.h"

#include "base/dir.h"
#include "base/file.h"
#include "base/json_field.h"
#include "finding/evidence_json.h"
#include "finding/json.h"
#include "finding/way.h"
#include "oracle/legality/legality.h"
#include "program/print.h"
#include "runner/supervisor/kernel_log.h"
#include "triage/dry_calls.h"
#include "triage/store/kept_out.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { KEPT_OUTPUT_SIZE = 16 << 10 };

#define DESCRIPTION_FILE "finding.json"

typedef LIST(FileText) Files;

/* Takes the contents over. With none, there is no file. */
static void add(Files *files, const char *folder, const char *name, char *contents) {
    if (contents && *contents)
        LIST_ADD(*files, (FileText){string_format("%s/%s", folder, name), contents});
    else
        free(contents);
}

static void free_files(Files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        free(files->items[i].contents);
    }
    free(files->items);
}

json_t *finding_store_read(const char *folder) {
    char *path = string_format("%s/" DESCRIPTION_FILE, folder);
    Text text = {0};
    json_t *value =
        file_read(path, MAX_TEXT_SIZE, &text, NULL) ? json_from_saved(&text, NULL) : NULL;
    text_free(&text);
    free(path);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

bool finding_store_identify(const char *folder, Finding *finding) {
    json_t *value = finding_store_read(folder);
    const char *signature = json_string_value(json_object_get(value, "signature"));
    if (signature)
        snprintf(finding->signature, sizeof finding->signature, "%s", signature);
    for (FindingKind kind = 0; signature && kind < FINDING_KIND_COUNT; kind++)
        if (string_starts_with(signature, finding_kind_names[kind]))
            finding->kind = kind;
    json_decref(value);
    return signature;
}

static json_t *describe(const Filing *filing, uint64_t hits) {
    json_t *value = json_from_finding(filing->finding, filing->known, hits);
    json_object_set_new(value, "bug",
                        json_string(finding_bug_key(filing->finding->signature).text));
    json_object_set_new(value, "drivers", json_from_drivers(filing->description));
    return value;
}

static char *text_of_program(const Filing *filing, Program *program, Rate rate) {
    Text text = {0};
    finding_annotate(filing->finding, filing->description, program);
    if (rate.runs)
        rate_annotate(rate, program);
    print_numbered_program(program, &text);
    return text_take(&text);
}

static char *text_of_evidence(const Finding *finding) {
    return evidence_file_text(&finding->evidence, finding->symptom);
}

static void add_related(Files *files, const char *folder, const SharedState *ipc) {
    char name[48];
    Text text = {0};
    Program program;
    for (size_t i = 0; i < recent_programs_count(&ipc->recent); i++) {
        recent_programs_get(&ipc->recent, i, &text);
        snprintf(name, sizeof name, "before/%03zu-000.fp", i);
        /* A dying driver may have written over it. */
        if (legality_parse(text_string(&text), text.size, &program, &(Error){0})) {
            add(files, folder, name, text_take(&text));
            program_free(&program);
        }
        text_clear(&text);
    }
    text_free(&text);
}

/* What libFuzzer says as it starts would pass for the driver's words. */
static char *without_chatter(char *output) {
    static const char *const chatter[] = {
        "INFO: found LLVMFuzzerCustom*", "INFO: Running with entropic*",
        "INFO: * files found in *",      "INFO: A corpus is not provided*",
        "INFO: seed corpus: *",          "Loaded */* files from *"};
    Text kept = {0};
    for (char *rest = output; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        bool is_chatter = false;
        for (size_t i = 0; i < COUNT_OF(chatter); i++)
            is_chatter |= fnmatch(chatter[i], line, 0) == 0;
        if (!is_chatter)
            text_format(&kept, "%s\n", line);
    }
    free(output);
    return text_take(&kept);
}

/* What the driver and the kernel had to say. */
static void add_traces(Files *files, const char *folder, const Worker *worker, json_t *value) {
    Text text = {0};
    worker_output(worker, KEPT_OUTPUT_SIZE, &text);
    add(files, folder, "output.txt", without_chatter(text_take(&text)));
    Stack *stack = memory_copy(&worker->stack, sizeof *stack);
    stack_find_sources(stack);
    stack_print(stack, MAX_FRAMES, &text);
    add(files, folder, "stack.txt", text_take(&text));
    json_object_set_new(value, "stack", stack_to_json(stack));
    free(stack);
    kernel_log_print(worker->trouble_began, &text);
    add(files, folder, "kernel.txt", text_take(&text));
    json_object_set_new(value, "kernel_log", kernel_log_to_json(worker->trouble_began));
}

static bool write_draft(const FileText *file, Error *error) {
    char *folder = file_folder_of(file->path);
    bool written =
        file_make_folder(folder, error) && file_write_unsynced(file->path, file->contents, error);
    free(folder);
    return written;
}

bool finding_store_write(const char *folder, const Filing *filing, const Worker *worker,
                         bool disk_is_full, Error *error) {
    Files files = {0};
    Program program;
    json_t *value = describe(filing, 1);
    if (shared_get_program(worker->ipc, &program))
        add(&files, folder, "program.fp", text_of_program(filing, &program, (Rate){0}));
    program_free(&program);
    if (!disk_is_full)
        add_related(&files, folder, worker->ipc);
    add_traces(&files, folder, worker, value);
    add(&files, folder, EVIDENCE_FILE, text_of_evidence(filing->finding));
    if (finding_is_gpu_fault(filing->finding))
        json_object_set_new(value, "kept_out", kept_out_choose(worker->ipc));
    json_object_update_new(value,
                           json_pack("{sn s[] sb}", "trigger", "variants", "confirmed", false));
    json_object_set_new(value, "lane", json_integer(0));
    add(&files, folder, DESCRIPTION_FILE, json_take_text(value));
    bool written = true;
    for (size_t i = 0; written && i < files.count; i++)
        written = write_draft(&files.items[i], error);
    free_files(&files);
    return written && dir_sync(folder, error);
}

/* Takes the reference to the value. */
static bool write_description(const char *folder, json_t *value, Error *error) {
    char *path = string_format("%s/" DESCRIPTION_FILE, folder);
    char *text = json_take_text(value);
    bool written = file_write(path, text, error);
    free(text);
    free(path);
    return written;
}

static bool add_hits(const char *folder, uint64_t hits, Error *error) {
    json_t *value = finding_store_read(folder);
    if (!value)
        return true;
    json_object_set_new(
        value, "hits", json_integer((json_int_t)MIN(field_count(value, "hits") + hits, INT64_MAX)));
    return write_description(folder, value, error);
}

bool finding_store_add_calls(const char *folder, json_t *calls, Error *error) {
    int lock = dir_lock(folder);
    json_t *value = finding_store_read(folder);
    bool written = true;
    /* Another process may have minimized it meanwhile. */
    if (value && !json_object_get(value, "calls") && json_object_set(value, "calls", calls) == 0)
        written = write_description(folder, json_incref(value), error);
    json_decref(value);
    dir_unlock(lock);
    return written;
}

bool finding_store_add_hits(const char *folder, uint64_t hits, Error *error) {
    int lock = dir_lock(folder);
    bool written = add_hits(folder, hits, error);
    dir_unlock(lock);
    return written;
}

static char *variant_path(const char *folder, const char *signature) {
    char *path = string_format("%s/also/%s.fp", folder, signature);
    for (char *mark = path + strlen(path) - strlen(signature) - strlen(".fp");
         (mark = strpbrk(mark, ":/"));)
        *mark = '-';
    return path;
}

static bool keep_variant(const char *folder, const char *signature, const char *text, size_t most,
                         Error *error) {
    char *path = variant_path(folder, signature);
    char *also = file_folder_of(path);
    Names kept = dir_list(also, "*.fp");
    bool written = kept.count >= most || access(path, F_OK) == 0 ||
                   (file_make_folder(also, error) && file_write(path, text, error));
    names_free(&kept);
    free(also);
    free(path);
    return written;
}

static const char *signature_of(const json_t *value) {
    return json_string_value(json_object_get(value, "signature"));
}

bool finding_store_add_variant(const char *folder, const Filing *filing, const Worker *worker,
                               Error *error) {
    const Finding *finding = filing->finding;
    int lock = dir_lock(folder);
    json_t *stored = finding_store_read(folder);
    Program program;
    bool written = true;
    if (shared_get_program(worker->ipc, &program) && signature_of(stored) &&
        strcmp(signature_of(stored), finding->signature) != 0) {
        char *text = text_of_program(filing, &program, (Rate){0});
        written = keep_variant(folder, finding->signature, text, MAX_VARIANTS, error);
        free(text);
    }
    program_free(&program);
    json_decref(stored);
    dir_unlock(lock);
    return written;
}

static bool has_file(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* A program that is about to be replaced may in truth show another bug, or be hours of work. */
static bool demote(const char *folder, const char *name, const json_t *earlier, const char *suffix,
                   Error *error) {
    char *path = string_format("%s/%s", folder, name);
    char *label =
        string_format("%s%s", signature_of(earlier) ? signature_of(earlier) : "unknown", suffix);
    Text text = {0};
    bool kept = !file_read(path, MAX_TEXT_SIZE, &text, NULL) ||
                keep_variant(folder, label, text_string(&text), SIZE_MAX, error);
    text_free(&text);
    free(label);
    free(path);
    return kept;
}

/* One slip in an editor makes it unreadable, and it still has the hits and the stack. */
static bool keep_damaged_description(const char *folder, Error *error) {
    char *path = string_format("%s/" DESCRIPTION_FILE, folder);
    char *aside = string_format("%s.damaged", path);
    Text text = {0};
    bool kept = !file_read(path, MAX_TEXT_SIZE, &text, NULL) ||
                file_write(aside, text_string(&text), error);
    text_free(&text);
    free(aside);
    free(path);
    return kept;
}

/* finding.json goes last, so that a folder which has one is complete. */
static bool replace_files(const char *draft, const char *folder, Error *error) {
    static const char *const outdated[] = {"batch",        "before",      "original.fp",
                                           "minimized.fp", "output.txt",  "stack.txt",
                                           "kernel.txt",   EVIDENCE_FILE, BUG_FILE};
    json_t *earlier = finding_store_read(folder);
    bool moved = add_hits(draft, field_count(earlier, "hits"), error) &&
                 (signature_of(earlier) || keep_damaged_description(folder, error)) &&
                 demote(folder, "program.fp", earlier,
                        has_file(folder, "minimized.fp") ? ".min" : "", error) &&
                 demote(folder, "original.fp", earlier, ".original", error);
    json_decref(earlier);
    for (size_t i = 0; moved && i < COUNT_OF(outdated); i++)
        dir_remove(folder, outdated[i]);
    Names names = dir_list(draft, "*");
    for (size_t i = 0; moved && i < names.count; i++)
        moved = strcmp(names.items[i], DESCRIPTION_FILE) == 0 ||
                dir_move(draft, names.items[i], folder, error);
    names_free(&names);
    moved = moved && dir_move(draft, DESCRIPTION_FILE, folder, error);
    dir_sync_names(folder);
    return moved;
}

bool finding_store_publish(const char *draft, const char *folder, Error *error) {
    if (file_is_folder(folder)) {
        int lock = dir_lock(folder);
        bool replaced = replace_files(draft, folder, error);
        dir_unlock(lock);
        return replaced;
    }
    if (rename(draft, folder) != 0)
        return error_set(error, 0, "cannot write %s: %s", folder, strerror(errno));
    char *parent = file_folder_of(folder);
    dir_sync_names(parent);
    free(parent);
    return true;
}

/* The first program of all, and whether it is in original.fp yet. */
static bool read_original(const char *folder, Text *original, bool *kept, Error *error) {
    Error cause;
    *kept = has_file(folder, "original.fp");
    char *path = string_format("%s/%s", folder, *kept ? "original.fp" : "program.fp");
    bool read = file_read(path, MAX_TEXT_SIZE, original, &cause) ||
                error_set(error, 0, "%s %s", path, cause.message);
    free(path);
    return read;
}

static size_t count_steps(const Text *text) {
    Program program;
    if (!legality_parse(text_string(text), text->size, &program, &(Error){0}))
        return 0;
    size_t count = program.step_count;
    program_free(&program);
    return count;
}

/* program.fp is a copy of minimized.fp, until someone works on it by hand. */
static void keep_edits(Files *files, const char *folder) {
    char *paths[] = {string_format("%s/program.fp", folder),
                     string_format("%s/minimized.fp", folder)};
    Text program = {0};
    Text minimized = {0};
    if (file_read(paths[0], MAX_TEXT_SIZE, &program, NULL) &&
        file_read(paths[1], MAX_TEXT_SIZE, &minimized, NULL) &&
        strcmp(text_string(&program), text_string(&minimized)) != 0)
        add(files, folder, "edited.fp", text_take(&program));
    text_free(&program);
    text_free(&minimized);
    free(paths[0]);
    free(paths[1]);
}

/* The title says what the folder's first trigger needs. */
static void retitle(json_t *value, const Finding *finding) {
    const char *matters = field_text(json_object_get(value, "trigger"), "matters");
    Trigger trigger;
    Text title = {0};
    const char *second = strstr(matters, " or ");
    char *first = string_format("%.*s", second ? (int)(second - matters) : -1, matters);
    bool has_trigger = *first && trigger_parse(first, &trigger, &(Error){0});
    free(first);
    if (!has_trigger)
        return;
    finding_print_title(finding, &trigger, &title);
    json_object_set_new(value, "title", json_from_foreign(title.bytes));
    text_free(&title);
}

/* The calls are those of one program, so they go when it does. */
static void add_lesson(json_t *value, const Program *program, const Finding *finding,
                       const Lesson *lesson) {
    json_object_del(value, "calls");
    if (lesson && lesson->calls) {
        json_object_set_new(value, "calls", json_deep_copy(lesson->calls));
        dry_calls_name_objects(json_object_get(value, "calls"), program, finding);
    }
    if (!lesson || !lesson->variant.triggers.count)
        return;
    json_t *workarounds = workarounds_to_json(&lesson->workarounds);
    json_object_set_new(workarounds, "waits",
                        json_boolean(finding->kind == FINDING_MISMATCH && !finding->serial &&
                                     !finding->outlasts_sync && !finding->awaits_sync &&
                                     !finding_blames_witness(finding)));
    json_object_set_new(value, "workarounds", workarounds);
}

static bool add_improvement(Files *files, const char *folder, const Filing *filing,
                            Program *program, const Minimized *minimized, json_t *value,
                            Error *error) {
    Text original = {0};
    bool kept = false;
    bool read = read_original(folder, &original, &kept, error);
    char *text = text_of_program(filing, program, minimized ? minimized->after : (Rate){0});
    if (!kept)
        add(files, folder, "original.fp", memory_copy_string(text_string(&original)));
    keep_edits(files, folder);
    if (minimized) {
        add(files, folder, "minimized.fp", memory_copy_string(text));
        json_object_set_new(
            value, "minimized",
            json_pack("{sI sI sb}", "original_steps", (json_int_t)count_steps(&original), "steps",
                      (json_int_t)program->step_count, "finished", minimized->finished));
    }
    add(files, folder, EVIDENCE_FILE, text_of_evidence(filing->finding));
    add(files, folder, "program.fp", text);
    json_t *fresh = describe(filing, MAX(field_count(value, "hits"), 1));
    /* These say how it was first seen and filed, which may have been with other flags. */
    static const char *const lasting[] = {"load", "known", "known_as"};
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (json_object_get(value, lasting[i]))
            json_object_del(fresh, lasting[i]);
    json_object_update_new(value, fresh);
    if (!filing->known)
        retitle(value, filing->finding);
    add_lesson(value, program, filing->finding, minimized ? &minimized->lesson : NULL);
    json_object_del(value, "facts");
    text_free(&original);
    return read;
}

bool finding_store_keep_beside(const char *from, const char *to, Error *error) {
    char *path = string_format("%s/program.fp", from);
    Text text = {0};
    bool kept = file_read(path, MAX_TEXT_SIZE, &text, error);
    char *label = string_format("%08x", XXH32(text_string(&text), text.size, 0));
    kept = kept && keep_variant(to, label, text.bytes, MAX_VARIANTS, error);
    free(label);
    text_free(&text);
    free(path);
    return kept;
}

bool finding_store_has_bug(const char *folder) {
    return has_file(folder, BUG_FILE);
}

KnownBug *finding_store_read_bug(const char *folder) {
    char *path = string_format("%s/" BUG_FILE, folder);
    KnownList list = {0};
    Text text = {0};
    bool is_read = file_read(path, MAX_TEXT_SIZE, &text, NULL) &&
                   known_parse(text_string(&text), text.size, &list, &(Error){0});
    KnownBug *bug = is_read && list.count ? list.items[--list.count] : NULL;
    known_free(&list);
    text_free(&text);
    free(path);
    return bug;
}

bool finding_store_awaits_trigger(const char *folder) {
    json_t *value = finding_store_read(folder);
    Finding finding = {0};
    bool awaits =
        finding_store_identify(folder, &finding) && finding_has_own_program(&finding) &&
        !finding_store_has_bug(folder) && !json_is_true(json_object_get(value, "known")) &&
        !(json_object_get(value, "rate") && json_is_false(json_object_get(value, "confirmed")));
    json_decref(value);
    return awaits;
}

bool finding_store_describe_bug(const char *folder, const KnownBug *bug, const char *extent,
                                Error *error) {
    int lock = dir_lock(folder);
    json_t *value = finding_store_read(folder);
    Files files = {0};
    Text text = {0};
    known_print_header(&text);
    known_print(bug, false, &text);
    if (bug->folder)
        add(&files, folder, BUG_FILE, text_take(&text));
    text_free(&text);
    for (size_t i = 1; i < bug->variants.count; i++) {
        char name[32];
        snprintf(name, sizeof name, VARIANT_FILE, i);
        print_numbered_program(&bug->variants.items[i].program, &text);
        add(&files, folder, name, text_take(&text));
    }
    if (value) {
        json_update_from_bug(value, bug, extent);
        add(&files, folder, DESCRIPTION_FILE, json_take_text(value));
    }
    bool written = !value || file_write_together(files.items, files.count, error);
    free_files(&files);
    dir_unlock(lock);
    return written;
}

bool finding_store_improve(const char *folder, const Finding *finding, const KnownBug *known,
                           const Description *description, Program *program,
                           const Minimized *minimized, Error *error) {
    int lock = dir_lock(folder);
    Files files = {0};
    json_t *value = finding_store_read(folder);
    bool shown = !minimized || minimized->after.failures;
    bool is_described = value || shown;
    bool written = value || !shown || keep_damaged_description(folder, error);
    if (!value)
        value = json_object();
    written = written &&
              (!shown || add_improvement(&files, folder, &(Filing){finding, known, description},
                                         program, minimized, value, error));
    if (minimized)
        json_object_update_new(value, json_pack("{so sb}", "rate", rate_to_json(minimized->after),
                                                "confirmed", shown));
    add(&files, folder, DESCRIPTION_FILE, json_take_text(value));
    written = written && (!is_described || file_write_together(files.items, files.count, error));
    free_files(&files);
    dir_unlock(lock);
    return written;
}
