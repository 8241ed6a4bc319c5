/* fencepost minimize */
#include "triage/minimize/minimize.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/common/folders.h"
#include "cli/common/output_guard.h"
#include "cli/common/preflight.h"
#include "finding/json.h"
#include "program/print.h"
#include "triage/driver_diff.h"
#include "triage/report/ticket/ticket.h"
#include "triage/store/finding_store.h"
#include "triage/trigger/recognize.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Options *options;
    Preflight preflight;
    KnownList known;
    Input input;
    bool in_folder;         /* the finding is improved where it is */
    bool needs_failed_part; /* whose start-up trial is a bug */
    char *output;
    Program program;
    Finding finding;
    Minimized result;
    json_t *results; /* of a whole campaign under --json, which this one's is added to; or NULL */
} Minimizer;

static char *choose_output(const Minimizer *minimizer) {
    const char *path = minimizer->input.path;
    size_t length = strlen(path);
    if (minimizer->options->output)
        return memory_copy_string(minimizer->options->output);
    if (minimizer->in_folder)
        return memory_copy_string(path);
    if (length > strlen(".fp") && strcmp(path + length - strlen(".fp"), ".fp") == 0)
        length -= strlen(".fp");
    return string_format("%.*s.min.fp", (int)length, path);
}

/* Checked first, so that minutes are not spent on a result that cannot be saved. */
static bool can_write(const Minimizer *minimizer, Error *error) {
    if (output_is_standard(minimizer->output))
        return !(minimizer->options->given & FLAG(JSON)) ||
               error_set(error, 0, "--json has standard output");
    return output_can_write(minimizer->output,
                            minimizer->in_folder ? OUTPUT_RECORD : OUTPUT_PROGRAM, "minimize",
                            minimizer->input.path, error);
}

static const KnownBug *known_bug(const Minimizer *minimizer) {
    return known_of(&minimizer->known, &minimizer->finding);
}

/* The small program is the bug of a list if it has the trigger, or is a variant. */
static void identify(Minimizer *minimizer) {
    const Discovery *discovery = minimizer->preflight.discovery;
    const Variant *variant = &minimizer->result.lesson.variant;
    Session session = {&discovery->selection, minimizer->options->timeout};
    Recognizer recognizer = {&minimizer->known, &discovery->description,
                             session_job_runner(&session)};
    const KnownBug *bug = recognize(&recognizer, &minimizer->program, &minimizer->finding, NULL);
    if (!bug && variant->triggers.count)
        bug = recognize_variant(&minimizer->known, &discovery->description, variant,
                                &minimizer->finding);
    if (bug)
        snprintf(minimizer->finding.known_as, sizeof minimizer->finding.known_as, "%s", bug->name);
    session_end(&session);
}

/* A start-up trial's failure is known by its signature, and a guess is no better than what a
 * folder has. */
static bool replaces(const Variant *learnt, const Variant *old) {
    return variant_has_own_program(old) && old->triggers.count &&
           (!learnt->is_guess || old->is_guess);
}

/* What has been learnt takes the place of the folder's first variant. Those that campaigns have
 * added stay. */
static bool save_trigger(Minimizer *minimizer, Error *error) {
    const char *folder = minimizer->input.folder;
    Lesson *lesson = &minimizer->result.lesson;
    if (!lesson->variant.triggers.count || known_bug(minimizer))
        return true;
    char *path = realpath(folder, NULL);
    const char *id = path ? strrchr(path, '/') + 1 : folder;
    KnownBug *bug = finding_store_read_bug(folder);
    if (!bug) {
        bug = known_new(id, &minimizer->finding, &minimizer->preflight.discovery->description);
        LIST_ADD(bug->variants, (Variant){0});
    } else if (!replaces(&lesson->variant, bug->variants.items)) {
        known_free_bug(bug);
        free(path);
        return true;
    }
    Variant old = bug->variants.items[0];
    bug->folder = memory_copy_string(id);
    bug->variants.items[0] = lesson->variant;
    known_add_version(bug, &minimizer->preflight.discovery->description);
    known_retitle(bug, &minimizer->finding);
    bool saved = finding_store_describe_bug(folder, bug, lesson->extent, error);
    bug->variants.items[0] = old;
    known_free_bug(bug);
    free(path);
    return saved;
}

static bool save(Minimizer *minimizer, Error *error) {
    const Description *description = &minimizer->preflight.discovery->description;
    if (minimizer->in_folder)
        return finding_store_improve(minimizer->input.folder, &minimizer->finding,
                                     known_bug(minimizer), description, &minimizer->program,
                                     &minimizer->result, error) &&
               save_trigger(minimizer, error) && ticket_save(minimizer->input.folder, error);
    Text text = {0};
    Error cause;
    finding_annotate(&minimizer->finding, description, &minimizer->program);
    rate_annotate(minimizer->result.after, &minimizer->program);
    print_numbered_program(&minimizer->program, &text);
    bool written = true;
    if (output_is_standard(minimizer->output))
        fputs(text.bytes, stdout);
    else if (!file_write(minimizer->output, text.bytes, &cause))
        written = error_set(error, 0, "%s: %s", minimizer->output, cause.message);
    text_free(&text);
    return written;
}

static json_t *report_program(const char *title, const Program *program, Rate rate, Text *text) {
    size_t bytes = 0;
    for (size_t i = 0; i < program->object_count; i++)
        bytes += object_size(&program->objects[i]);
    text_format(text, "  %s %zu step%s, %zu object%s, %zu bytes; it failed in ", title,
                program->step_count, plural(program->step_count), program->object_count,
                plural(program->object_count), bytes);
    rate_print(rate, text);
    text_add(text, "\n");
    return json_pack("{sI sI sI so}", "steps", (json_int_t)program->step_count, "objects",
                     (json_int_t)program->object_count, "bytes", (json_int_t)bytes, "rate",
                     rate_to_json(rate));
}

static void report(const Minimizer *minimizer) {
    const Minimized *result = &minimizer->result;
    const KnownBug *known = known_bug(minimizer);
    Text text = {0};
    text_format(&text, "%s: %s%s\n",
                output_is_standard(minimizer->output) ? minimizer->input.path : minimizer->output,
                result->changed    ? "minimized"
                : result->finished ? "it was as small as it can be made"
                                   : "not made smaller",
                result->finished ? "" : ", and stopped early: minimize it again to go on");
    json_t *before = report_program("Before:", &minimizer->input.program, result->before, &text);
    json_t *after = report_program("After: ", &minimizer->program, result->after, &text);
    if (result->merged)
        text_add(&text,
                 "  It needed programs that ran before or beside it, whose part it now holds.\n");
    finding_print(&minimizer->finding, &text);
    if (result->lesson.variant.triggers.count) {
        text_add(&text, "    Trigger: ");
        variant_print_triggers(&result->lesson.variant, &text);
        text_add(&text, "\n");
    }
    if (known)
        text_format(&text, "    This is the known bug %s.\n", known->name);
    // clang-format off
    json_t *value = json_pack("{si so so sb sb sb so so sI sI so so}",
        "format", JSON_FORMAT,
        "input", json_from_foreign(minimizer->input.path),
        "output", json_from_foreign(minimizer->output),
        "changed", result->changed,
        "finished", result->finished,
        "merged", result->merged,
        "before", before,
        "after", after,
        "candidates", (json_int_t)result->candidates,
        "runs", (json_int_t)result->runs,
        "finding", json_from_finding(&minimizer->finding, known, result->after.failures),
        "drivers", json_from_drivers(&minimizer->preflight.discovery->description));
    // clang-format on
    if (minimizer->results) {
        json_array_append_new(minimizer->results, value);
    } else {
        char *json = json_take_text(value);
        fputs(minimizer->options->given & FLAG(JSON) ? json : text.bytes,
              output_is_standard(minimizer->output) ? stderr : stdout);
        free(json);
    }
    text_free(&text);
}

static Status explain_absence(const Minimizer *minimizer) {
    const Input *input = &minimizer->input;
    Text text = {0};
    if (interrupt_came())
        return complain(STATUS_CUT_SHORT, "%s: not minimized: interrupted after %llu runs",
                        input->path, (unsigned long long)minimizer->result.runs);
    if (!minimizer->result.runs)
        return complain(STATUS_CUT_SHORT,
                        "%s: not minimized: its first run had not ended within --time",
                        input->path);
    if (*minimizer->result.other)
        text_format(&text,
                    "  It shows another bug, %s, where its notes have %s.\n"
                    "  To minimize that one, copy the program without its symptom lines.\n",
                    minimizer->result.other, minimizer->finding.signature);
    else if (input->folder)
        text_add(&text,
                 "  `fencepost replay` also runs the programs that came with it and before it.\n");
    json_decref(
        driver_diff_compare(&input->program, &minimizer->preflight.discovery->description, &text));
    complain(STATUS_BAD_INPUT, "%s: nothing to minimize: %s did not show in %llu runs", input->path,
             *minimizer->finding.signature ? "its bug" : "a failure",
             (unsigned long long)minimizer->result.runs);
    fputs(text_string(&text), stderr);
    text_free(&text);
    return STATUS_BAD_INPUT;
}

/* A worker that fails as it starts fails whatever its program is, so no trial says what can go. */
static bool shrink(Minimizer *minimizer, const MinimizeOptions *how, Error *error) {
    Minimized *result = &minimizer->result;
    Finding seen = minimizer->finding;
    if (minimizer->needs_failed_part &&
        !minimize_measure(&minimizer->program, &seen, how, result, error))
        return false;
    if (!result->after.failures || !seen.at_startup)
        return minimize(&minimizer->program, &minimizer->finding, how, result, error);
    minimizer->finding = seen;
    result->before = result->after;
    result->finished = true;
    return true;
}

static Status minimize_input(Minimizer *minimizer) {
    const Options *options = minimizer->options;
    const Discovery *discovery = minimizer->preflight.discovery;
    Input *input = &minimizer->input;
    Error error;
    if (!preflight_inputs(&minimizer->preflight, input))
        return STATUS_CANNOT_RUN;
    input_noted_bug(input, &minimizer->finding);
    if (input->folder)
        finding_store_identify(input->folder, &minimizer->finding);
    program_copy(&minimizer->program, &input->program);
    Triggers *avoided = known_triggers(&minimizer->known, &discovery->description);
    MinimizeOptions how = {
        &discovery->selection, &discovery->description, avoided,
        options->timeout,      options->seconds,        .hurried = interrupt_came_callback};
    interrupt_watch();
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "Minimizing %zu steps. Ctrl-C keeps the smallest so far.\n",
                input->program.step_count);
    Program *related = input_list_related(input, &how.related_count);
    how.related = related;
    bool sound = shrink(minimizer, &how, &error);
    free(related);
    free(avoided);
    if (!sound)
        return complain(STATUS_OWN_FAILURE, "%s: %s", input->path, error.message);
    if (!minimizer->result.after.failures)
        return explain_absence(minimizer);
    identify(minimizer);
    if (!save(minimizer, &error)) {
        Text text = {0};
        print_numbered_program(&minimizer->program, &text);
        complain(STATUS_OWN_FAILURE, "%s\nThis could not be saved:\n%s", error.message, text.bytes);
        text_free(&text);
        return STATUS_OWN_FAILURE;
    }
    report(minimizer);
    return interrupt_came() && !minimizer->result.finished
               ? complain(STATUS_CUT_SHORT, "interrupted: the smallest program so far was kept")
               : STATUS_CLEAN;
}

static Status prepare(Minimizer *minimizer, const char *path) {
    const Options *options = minimizer->options;
    Error error;
    if (!input_load(path, &minimizer->input) ||
        !known_load(options->known.items, options->known.count, &minimizer->known))
        return STATUS_BAD_INPUT;
    input_load_related(&minimizer->input);
    minimizer->in_folder = minimizer->input.folder && !options->output;
    minimizer->output = choose_output(minimizer);
    if (!can_write(minimizer, &error))
        return complain(STATUS_BAD_INPUT, "%s: %s; -o names another file", minimizer->output,
                        error.message);
    Status status = preflight_begin(&minimizer->preflight, options, &minimizer->input);
    if (status == STATUS_CLEAN)
        minimizer->needs_failed_part =
            preflight_assume_failed_parts(&minimizer->preflight, &minimizer->input);
    return status;
}

static Status minimize_one(const Options *options, const char *path, json_t *results) {
    Minimizer minimizer = {options, .results = results};
    Status status = prepare(&minimizer, path);
    if (status == STATUS_CLEAN)
        status = minimize_input(&minimizer);
    preflight_end(&minimizer.preflight);
    program_free(&minimizer.program);
    lesson_free(&minimizer.result.lesson);
    free(minimizer.output);
    input_free(&minimizer.input);
    known_free(&minimizer.known);
    return status;
}

/* NULL if it is worth minimizing. */
static const char *why_pass_over(const SavedFinding *saved) {
    if (!saved->json || !saved->is_legal)
        return "its files are damaged";
    if (!finding_has_own_program(saved->finding))
        return "its program only stands for a soak or a GPU fault";
    return json_is_true(json_object_get(json_object_get(saved->json, "minimized"), "finished")) &&
                   json_object_get(saved->json, "calls")
               ? "it has been minimized"
               : NULL;
}

/* Every finding gets its report, even one that is passed over or does not fail here. */
static Status minimize_finding(const Options *options, const char *campaign,
                               const SavedFinding *saved, json_t *results) {
    char *path = string_format("%s/findings/%s", campaign, saved->id);
    Error error;
    Status status = STATUS_CLEAN;
    if (why_pass_over(saved))
        fprintf(stderr, "  Passed over: %s.\n", why_pass_over(saved));
    else
        status = minimize_one(options, path, results);
    fflush(stdout);
    if ((status || why_pass_over(saved)) && !ticket_save(path, &error))
        status = complain(STATUS_OWN_FAILURE, "%s", error.message);
    free(path);
    return status;
}

static Status minimize_campaign(const Options *options, const CampaignDir *folder) {
    size_t count = folder->findings.count - folder->known_count;
    size_t done = 0;
    size_t passed_over = 0;
    json_t *results = options->given & FLAG(JSON) ? json_array() : NULL;
    Status status = STATUS_CLEAN;
    interrupt_watch();
    for (size_t i = 0; i < count && status != STATUS_OWN_FAILURE; i++) {
        const SavedFinding *saved = &folder->findings.items[i];
        if (interrupt_came()) {
            status = complain(STATUS_CUT_SHORT, "interrupted: the same command goes on from here");
            break;
        }
        fprintf(stderr, "[%zu/%zu] ", i + 1, count);
        folder_print_line(stderr, "", saved->title);
        Status own = minimize_finding(options, folder->path, saved, results);
        passed_over += why_pass_over(saved) != NULL;
        done += !own && !why_pass_over(saved);
        if (!status || own == STATUS_OWN_FAILURE || own == STATUS_CUT_SHORT)
            status = own;
    }
    fprintf(stderr, "Of %zu new finding%s: %zu minimized, %zu passed over, %zu not minimized.\n",
            count, plural(count), done, passed_over, count - done - passed_over);
    if (results)
        json_print(json_pack("{si so}", "format", JSON_FORMAT, "findings", results));
    return status;
}

static Status run(const Options *options) {
    char *path = folder_without_slashes(options->inputs[0]);
    char *findings = string_format("%s/findings", path);
    Status status = STATUS_CLEAN;
    if (!file_is_folder(findings)) {
        status = minimize_one(options, options->inputs[0], NULL);
    } else if (options->output) {
        status = complain(STATUS_BAD_INPUT,
                          "%s is a campaign's folder, and -o takes one program: name one of %s/*",
                          path, findings);
    } else {
        CampaignDir folder;
        status = folder_open(path, &folder);
        if (!status)
            status = minimize_campaign(options, &folder);
        campaign_dir_free(&folder);
    }
    free(findings);
    free(path);
    return status;
}

const Command minimize_command = {
    .name = "minimize",
    .summary =
        "Make a failing program small, and its failure likely.\n"
        "A finding's folder gets a new program.fp, and keeps the first as original.fp. For a file\n"
        "NAME.fp this writes NAME.min.fp. It runs until it is done, or for --time.\n"
        "For a campaign's folder it takes each new finding in turn, the worst first, with --time "
        "for each.",
    .examples = "  fencepost minimize out/findings/ID --time 5m\n"
                "  fencepost minimize night --time 1m\n",
    .flags = FLAG(TIME) | FLAG(OUTPUT) | FLAG(JSON) | FLAG(BRIDGE) | FLAG(KNOWN) | FLAG(LOAD) |
             FLAG(TIMEOUT) | FLAG(MEMORY_LIMIT) | DEVICE_FLAGS,
    .min_inputs = 1,
    .max_inputs = 1,
    .run = run,
};
