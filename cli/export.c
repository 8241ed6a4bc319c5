/* fencepost export */
#include "driver/export/export.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/common/folders.h"
#include "cli/common/output_guard.h"
#include "cli/common/preflight.h"
#include "cli/common/repro_files.h"
#include "finding/known.h"
#include "finding/poison.h"
#include "generator/filter/unsafe_breaches.h"
#include "program/validate.h"
#include "runner/supervisor/footprint.h"
#include "triage/export_cuts.h"
#include "triage/export_header.h"
#include "triage/minimize/concatenate.h"
#include "triage/store/finding_store.h"

#include <stdlib.h>
#include <string.h>

/* With no rate, the loop is as long as a failure of 1 in 10,000 needs, within the time that is also
 * given to measuring. Less is spent where no bug is expected, or its rate is known. */
enum { UNMEASURED_RUNS = 100000, SECONDS_TO_MEASURE = 10, SECONDS_TO_LOOK = 2 };
/* A driver checks the arguments of a call in the same way each time. */
enum { INVALID_CALL_RUNS = 20 };
/* A race that is certain here need not be on the vendor's machine. */
enum { LEAST_RACE_RUNS = 100 };
/* All the windows of support/leaks.inc. */
enum { LEAK_RUNS = 8192 };
/* To find which of the programs before it a failure needs. */
enum { SECONDS_TO_MERGE = 60 };

typedef struct {
    const Options *options;
    const char *output; /* or NULL for standard output */
    Preflight preflight;
    Input input;
    Finding bug; /* with an empty signature if there is none */
    Rate rate;
    Rate rate_here;
    bool needs_others;  /* by its record, it has been tried alone and has not failed */
    bool has_own_salt;  /* and not one that was made up for it */
    bool may_fail_here; /* it has, or may be a hang that has outlasted the measuring */
    bool is_tried;      /* the file itself has been seen to fail, and so: */
    Symptom symptom;
    const KnownBug *listed; /* whose program it is, or NULL */
    const Variant *variant; /* the same */
    Text title, ways;
    ExportOptions how;
    char call[CALL_NAME_SIZE];
    char devices[API_COUNT][sizeof(DeviceInfo)];
} Export;

/* Notes give only the signature. */
static void read_signature(Finding *bug) {
    char kind[16];
    if (sscanf(bug->signature, "%15[^:]:%47[^:]:%63s", kind, bug->call, bug->cause) != 3)
        return;
    for (FindingKind i = 0; i < FINDING_KIND_COUNT; i++)
        bug->kind = strcmp(kind, finding_kind_names[i]) == 0 ? i : bug->kind;
    /* A signature has hyphens where the cause of an invalid call's failure has spaces. */
    const char *condition = strstr(bug->cause, "-for-");
    for (char *next = bug->cause; condition && next < condition + strlen("-for-"); next++)
        if (*next == '-')
            *next = ' ';
    bug->race = strcmp(bug->cause, "race") == 0;
}

static void read_record(Export *export) {
    const Input *input = &export->input;
    input_noted_bug(input, &export->bug);
    export->rate = rate_of_program(&input->program);
    json_t *json = input->folder ? finding_store_read(input->folder) : NULL;
    if (input->folder && !json)
        complain(STATUS_CLEAN,
                 "%s has no finding.json that can be read, so only the program's notes are used",
                 input->folder);
    const char *detail = json_string_value(json_object_get(json, "detail"));
    if (detail && finding_store_identify(input->folder, &export->bug))
        snprintf(export->bug.detail, sizeof export->bug.detail, "%s", detail);
    read_signature(&export->bug);
    const char *title = json_string_value(json_object_get(json, "title"));
    text_add(&export->title, title ? title : "");
    if (!export->rate.failures)
        export->rate = rate_from_json(json_object_get(json, "rate"));
    export->needs_others = export->rate.runs && !export->rate.failures;
    json_decref(json);
}

/* Several lists may have one program, and then its file's name tells. */
static void find_listed(Export *export, const KnownList *known) {
    const char *slash = strrchr(export->input.path, '/');
    for (size_t i = 0; i < known->count && !export->input.raw; i++) {
        const KnownBug *bug = known->items[i];
        const Variant *variant = known_variant_of(bug, &export->input.program);
        char *file = string_format("%s.fp", bug->name);
        bool has_name = strcmp(slash ? slash + 1 : export->input.path, file) == 0;
        free(file);
        if (!*export->bug.signature && (has_name || (variant && !export->listed))) {
            export->listed = bug;
            export->variant = variant;
        }
    }
}

static double measuring_seconds(const Export *export) {
    return *export->bug.signature && !export->rate.failures ? SECONDS_TO_MEASURE : SECONDS_TO_LOOK;
}

static void note_drivers_here(Export *export) {
    const Description *description = &export->preflight.discovery->description;
    Program *program = &export->input.program;
    finding_add_gl_config(&export->bug, &description->capabilities, program);
    finding_annotate(&export->bug, description, program);
    /* The last note is the symptom. */
    if (!*export->bug.signature)
        free(program->notes[--program->note_count]);
}

/* For a finding that does not fail alone. The result is minimized too, since it is long. */
static bool merge_by_trial(Export *export, MinimizeOptions how, Finding *seen, Minimized *result,
                           Error *error) {
    Program merged;
    Minimized outcome;
    Program *related = input_list_related(&export->input, &how.related_count);
    how.related = related;
    how.brief = true;
    how.seconds = MAX(how.seconds, SECONDS_TO_MERGE);
    program_copy(&merged, &export->input.program);
    bool is_sound = minimize(&merged, seen, &how, &outcome, error);
    bool shows = is_sound && outcome.after.failures;
    if (is_sound)
        lesson_free(&outcome.lesson);
    program_free(shows ? &export->input.program : &merged);
    if (shows) {
        export->input.program = merged;
        export->rate = (Rate){0};
        *result = (Minimized){.after = outcome.after};
    }
    free(related);
    return is_sound;
}

/* With no trial to say which it needs, it gets as many of the latest as one program can hold. */
static void merge_untried(Export *export) {
    Capabilities unlimited = capabilities_unlimited();
    Program *program = &export->input.program;
    size_t count = 0;
    size_t merged = 0;
    Program *related = input_list_related(&export->input, &count);
    /* Each step may get a witness. */
    for (Concatenated last = MERGE_DONE; count-- && last != MERGE_FULL;
         merged += last == MERGE_DONE)
        last = validate_cost(program).steps + validate_cost(&related[count]).steps >
                       MAX_EXPORTED_OPERATIONS / 2
                   ? MERGE_FULL
                   : concatenate_programs(program, &related[count], &unlimited);
    if (merged)
        complain(
            STATUS_CLEAN,
            "%s: it has not failed alone, so the file also has %zu program%s that ran before it",
            export->input.path, merged, plural(merged));
    free(related);
}

static Status measure(Export *export) {
    const Options *options = export->options;
    const Discovery *discovery = export->preflight.discovery;
    Input *input = &export->input;
    MinimizeOptions how = {&discovery->selection,
                           &discovery->description,
                           NULL,
                           options->timeout,
                           options->given & FLAG(TIME) ? options->seconds
                                                       : measuring_seconds(export),
                           interrupt_came_callback};
    Finding seen = export->bug;
    Error error;
    Minimized result;
    interrupt_watch();
    if (!minimize_measure(&input->program, &seen, &how, &result, &error) ||
        (result.after.runs && !result.after.failures && *seen.signature && !interrupt_came() &&
         input->before.count + input->batch.count &&
         !merge_by_trial(export, how, &seen, &result, &error)))
        return complain(STATUS_OWN_FAILURE, "%s: %s", input->path, error.message);
    if (interrupt_came())
        return complain(STATUS_CUT_SHORT, "%s: interrupted while measuring, so nothing was written",
                        input->path);
    if (*result.other)
        complain(STATUS_CLEAN, "%s: it shows another bug here, %s, where its notes have %s",
                 input->path, result.other, export->bug.signature);
    Rate rate = result.after;
    export->rate_here = rate;
    export->may_fail_here =
        rate.failures || (!rate.runs && (export->bug.kind == FINDING_HANG || export->listed));
    if (rate.failures && export->listed && !known_is_for(export->listed, &discovery->description))
        export->listed = NULL;
    if (rate.failures) {
        export->bug = seen;
        export->rate =
            rate_runs_to_show(rate) > rate_runs_to_show(export->rate) ? rate : export->rate;
    } else if (!rate.runs) {
        complain(STATUS_CLEAN,
                 "%s: not measured: its first run had not ended in time; --time allows more",
                 input->path);
    } else {
        export->rate = export->rate.failures ? export->rate : rate;
        complain(STATUS_CLEAN, "%s: %s did not show here in %llu runs", input->path,
                 *export->bug.signature ? "its bug" : "a failure", (unsigned long long)rate.runs);
    }
    if (rate.failures || (!input->program.note_count && !export->listed))
        note_drivers_here(export);
    return STATUS_CLEAN;
}

/* Drivers are needed to decode raw bytes. Otherwise they only add to what the input says. */
static Status consult_drivers(Export *export) {
    const Options *options = export->options;
    Input *input = &export->input;
    bool is_on_record = options->given & FLAG(FULL) && !(options->given & FLAG(TIME)) &&
                        export->rate.failures && *export->bug.detail;
    bool measures = !(options->given & (FLAG(RUNS) | FLAG(OFFLINE))) && !is_on_record;
    if (!measures && !input->raw)
        return STATUS_CLEAN;
    Status status = preflight_begin(&export->preflight, options, input);
    if (status != STATUS_CLEAN)
        return status;
    if (!input->raw && !capabilities_suffice(&export->preflight.discovery->description.capabilities,
                                             &input->program, NULL, NULL))
        return complain(STATUS_CLEAN, "%s cannot run here, so it is exported without a test run",
                        input->path);
    if (!preflight_inputs(&export->preflight, input))
        return STATUS_CANNOT_RUN;
    /* Each cut may send the call down another path, where it does write there. */
    if (unsafe_breaches_in(&input->program, &export->preflight.discovery->description.capabilities,
                           NULL))
        return complain(STATUS_CLEAN,
                        "%s has an invalid call that could write outside its memory on this "
                        "hardware, so it is exported without a test run",
                        input->path);
    return measures ? measure(export) : STATUS_CLEAN;
}

/* From notes such as "driver gl NAME (VENDOR), version 4.5, with --gl-platform glx". */
static void read_driver(Export *export, Api api, const char *note) {
    const char *platform = strstr(note, NOTED_PLATFORM);
    const char *version = strstr(note, "), version ");
    const char *vendor = version ? memrchr(note, '(', (size_t)(version - note)) : NULL;
    if (vendor && vendor > note)
        snprintf(export->devices[api], sizeof export->devices[api], "%.*s",
                 (int)(vendor - note - 1), note);
    export->how.devices[api] = export->devices[api];
    for (Platform i = 0; platform && i < PLATFORM_COUNT; i++)
        if (strcmp(platform + strlen(NOTED_PLATFORM), platform_names[i]) == 0)
            export->how.platform = i;
}

static void choose_devices(Export *export) {
    const Program *program = &export->input.program;
    unsigned requested = export->options->device_options.platforms;
    /* Mesa's software driver shares dma-bufs on no other platform. */
    if (program_bridges(program) & ONLY(DMA_BUF))
        export->how.platform = PLATFORM_GBM;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        char *start = string_format("driver %s ", apis[api].name);
        for (size_t i = 0; i < program->note_count; i++)
            if (string_starts_with(program->notes[i], start))
                read_driver(export, api, program->notes[i] + strlen(start));
        free(start);
        if (!export->how.devices[api])
            export->how.devices[api] = export->options->device_options.wish[api];
    }
    if (requested)
        export->how.platform = (Platform)__builtin_ctz(requested);
}

static void size_loop(Export *export) {
    ExportOptions *how = &export->how;
    how->runs = export->options->given & FLAG(RUNS) ? export->options->runs
                                                    : rate_runs_to_show(export->rate);
    if (!how->runs) {
        how->runs = UNMEASURED_RUNS;
        how->seconds = measuring_seconds(export);
    }
    /* A race within one timeline has no wait to name, and so is not marked as one. */
    bool is_race = export->bug.race || (export->rate_here.failures && !export->bug.serial &&
                                        export->bug.kind == FINDING_MISMATCH);
    if (is_race && !(export->options->given & (FLAG(RUNS) | FLAG(FULL))))
        how->runs = MAX(how->runs, LEAST_RACE_RUNS);
    /* The first run only brings the objects into use. */
    if (export->input.program.keeps_objects)
        how->runs = MAX(how->runs, 2);
    if (!export->input.program.measures_leaks)
        return;
    if (!(export->options->given & FLAG(RUNS))) {
        how->runs = LEAK_RUNS;
        how->seconds = 0;
    } else if (how->runs < LEAK_RUNS) {
        complain(STATUS_CLEAN, "%s: a leak can take %d runs to show, so --runs %llu may miss it",
                 export->input.path, LEAK_RUNS, (unsigned long long)how->runs);
    }
}

/* A record's own title comes first, and then a list's. */
static void choose_title(Export *export) {
    if (export->title.size)
        return;
    if (export->listed && export->listed->title) {
        text_add(&export->title, export->listed->title);
        return;
    }
    if (*export->bug.call)
        finding_print_title(&export->bug, NULL, &export->title);
    else
        text_add(&export->title, export->is_tried ? export->symptom.words : export->bug.signature);
}

static void write_header(Export *export, const Exported *exported, Text *text) {
    const char *slash = export->output ? strrchr(export->output, '/') : NULL;
    const ExportOptions *how = &export->how;
    const KnownBug *listed = export->listed;
    FindingKind kind = export->symptom.kind;
    Text driver = {0};
    Text outcome = {0};
    choose_title(export);
    if (listed)
        text_format(&driver, "%s: %s", apis[listed->api].title, listed->driver);
    for (size_t i = 0; listed && i < listed->versions.count; i++)
        text_format(&driver, "%s%s", i ? ", " : ", version ", listed->versions.items[i]);
    if (export->is_tried && kind != FINDING_CRASH && kind != FINDING_HANG)
        text_format(&outcome, "Result: %s", export->symptom.words);
    ExportHeader header = {&export->input.program,
                           export->bug.detail,
                           *export->bug.signature,
                           export->rate,
                           how->runs,
                           how->seconds,
                           exported->timeout,
                           how->memory_limit,
                           slash            ? slash + 1
                           : export->output ? export->output
                                            : "bug.c",
                           text_string(&exported->flags),
                           text_string(&export->title),
                           text_string(&outcome),
                           text_string(&driver)};
    (how->form == FORM_FULL ? export_header_write : export_header_write_short)(&header, text);
    text_free(&driver);
    text_free(&outcome);
}

static Status save(Export *export, const Exported *exported) {
    const ExportOptions *how = &export->how;
    Status status = STATUS_CLEAN;
    Error error;
    Text text = {0};
    size_t lines = 0;
    write_header(export, exported, &text);
    text_add(&text, exported->code.bytes);
    for (size_t i = 0; i < text.size; i++)
        lines += text.bytes[i] == '\n';
    if (!export->output)
        fputs(text.bytes, stdout);
    else if (file_write(export->output, text.bytes, &error))
        printf("%s: written, %zu lines with a loop of up to %llu run%s. %s\n", export->output,
               lines, (unsigned long long)how->runs, plural(how->runs),
               export->is_tried
                   ? "It was built and run here, and fails."
                   : "It has not been seen to fail. Its opening comment says how to build it.");
    else
        status = complain(STATUS_OWN_FAILURE, "%s", error.message);
    text_free(&text);
    return status;
}

/* What the file has to know of the bug, to tell it from a feature that a driver lacks. */
static void describe_bug(Export *export) {
    const char *signature = export->bug.signature;
    ExportOptions *how = &export->how;
    if (*export->bug.call && export->bug.kind != FINDING_MISMATCH)
        how->faulty_call = export->bug.call;
    if (sscanf(signature, "error:%47[^:]", export->call) == 1)
        how->refused_call = export->call;
    else if (strstr(signature, ":exit-"))
        how->refused_call = "exit";
    if (strstr(signature, ":" OUT_OF_MEMORY) || export->options->given & FLAG(MEMORY_LIMIT))
        how->memory_limit = footprint_limit(validate_cost(&export->input.program).memory) >> 20;
}

/* How the bug is on record as failing. With no variant of its own, it may fail as any does. */
static void list_ways(const Export *export, Text *ways) {
    const KnownBug *listed = *export->bug.signature ? NULL : export->listed;
    text_add(ways, export->bug.signature);
    for (size_t i = 0; listed && i < listed->variants.count; i++) {
        const Variant *variant = &listed->variants.items[i];
        for (size_t j = 0; j < variant->ways.count; j++)
            if (!export->variant || variant == export->variant)
                text_format(ways, "%s ", variant->ways.items[j]);
    }
}

/* Every other run has had new data, so a bug that needs the saved data fails in half at most. */
static bool needs_salt(const Export *export) {
    return export->has_own_salt &&
           !(export->rate.runs > 1 && export->rate.failures > (export->rate.runs + 1) / 2);
}

static void choose_cuts(Export *export) {
    const Program *program = &export->input.program;
    CutRequest request = {program, &export->bug, export->rate_here};
    const char *ways = export->how.ways;
    Error error;
    export->how.cuts = export_cuts_without_trial(program, ways, needs_salt(export));
    if (export_is_of_invalid_call(ways) && export->how.seconds > 0) {
        export->how.runs = INVALID_CALL_RUNS;
        export->how.seconds = 0;
    }
    /* A list does not say which call gives its error, so any of that API's may be the bug. */
    if (export->listed && !export->how.refused_call && strstr(ways, "error:") &&
        !export_is_of_invalid_call(ways))
        export->how.refused_call =
            export->listed->api == API_CUDA ? "cu" : apis[export->listed->api].name;
    if (!export->may_fail_here)
        return;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (program_used_apis(program) >> api & 1U)
            request.devices[api] =
                export->preflight.discovery->description.drivers[api].device.name;
    export->is_tried = export_cuts_by_trial(&request, &export->how, &export->symptom, &error);
    if (interrupt_came())
        return;
    if (!export->is_tried)
        complain(STATUS_CLEAN, "%s: the file has only the safe cuts: %s", export->input.path,
                 error.message);
    else if (export->how.form == FORM_FULL)
        complain(STATUS_CLEAN, "%s: only the full form fails here, so the file has that",
                 export->input.path);
}

static Status write_file(Export *export) {
    Input *input = &export->input;
    Exported exported;
    Error error;
    input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    if (export->needs_others && !export->may_fail_here)
        merge_untried(export);
    choose_devices(export);
    size_loop(export);
    describe_bug(export);
    list_ways(export, &export->ways);
    export->how.ways = text_string(&export->ways);
    export->how.timeout = export->options->timeout;
    export->how.tunables = poison_is_noted(&input->program) ? POISON_VALUE : NULL;
    if (export->options->given & FLAG(FULL))
        export->how.form = FORM_FULL;
    else
        choose_cuts(export);
    if (interrupt_came())
        return complain(STATUS_CUT_SHORT, "%s: interrupted, so nothing was written", input->path);
    Status status =
        export_program(&input->program, &export->how, &exported, &error)
            ? save(export, &exported)
            : complain(STATUS_BAD_INPUT, "%s cannot be exported: %s", input->path, error.message);
    exported_free(&exported);
    return status;
}

static Status export_input(Export *export, const char *path, const KnownList *known) {
    Error error;
    if (!input_load(path, &export->input))
        return STATUS_BAD_INPUT;
    if (export->output &&
        !output_can_write(export->output, OUTPUT_EXPORT, "export", export->input.path, &error))
        return complain(STATUS_BAD_INPUT, "%s: %s", export->output, error.message);
    export->has_own_salt = export->input.program.has_salt || export->input.raw;
    read_record(export);
    find_listed(export, known);
    if (!export->rate.failures)
        input_load_related(&export->input);
    footprint_set_limit(export->options->memory_limit);
    if (export->options->given & FLAG(CHECK) &&
        export->options->check != export->input.program.check) {
        export->input.program.check = export->options->check;
        /* The other mode may cure it. */
        export->rate = (Rate){0};
    }
    Status status = consult_drivers(export);
    return status == STATUS_CLEAN ? write_file(export) : status;
}

static Status export_one(const Options *options, const KnownList *known, const char *path,
                         const char *output) {
    Export export = {options, output};
    Status status = export_input(&export, path, known);
    preflight_end(&export.preflight);
    input_free(&export.input);
    text_free(&export.title);
    text_free(&export.ways);
    return status;
}

static Status export_campaign(const Options *options, const KnownList *known, const char *path) {
    if (options->output)
        return complain(
            STATUS_BAD_INPUT,
            "%s is a campaign's folder, so -o does not apply: each new finding gets its "
            "own " REPRO_FILE,
            path);
    Names folders = repro_files_list_due(path, options->given & FLAG(OFFLINE));
    Status worst = STATUS_CLEAN;
    if (!folders.count)
        printf("%s has no new finding that needs a " REPRO_FILE ".\n", path);
    for (size_t i = 0; i < folders.count && !interrupt_came(); i++) {
        char *output = string_format("%s/" REPRO_FILE, folders.items[i]);
        printf("%zu of %zu: ", i + 1, folders.count);
        folder_print_line(stdout, "", strrchr(folders.items[i], '/') + 1);
        fflush(stdout);
        Status status = export_one(options, known, folders.items[i], output);
        worst = worst ? worst : status;
        free(output);
    }
    names_free(&folders);
    return interrupt_came() ? STATUS_CUT_SHORT : worst;
}

static Status run(const Options *options) {
    char *path = folder_without_slashes(options->inputs[0]);
    char *findings = string_format("%s/findings", path);
    KnownList known = {0};
    Status status = STATUS_BAD_INPUT;
    if (known_load(options->known.items, options->known.count, &known))
        status = file_is_folder(findings)
                     ? export_campaign(options, &known, path)
                     : export_one(options, &known, options->inputs[0],
                                  output_is_standard(options->output) ? NULL : options->output);
    known_free(&known);
    free(findings);
    free(path);
    return status;
}

const Command export_command = {
    .name = "export",
    .summary =
        "Write a program as one short C file of plain API calls, for a driver's vendor.\n"
        "It needs no driver. Where the program can run, it first measures how often it fails,\n"
        "for --time or at most 10 seconds, to size the file's loop. It then builds and runs the\n"
        "file, to cut what the bug does not need. With --runs or --offline it runs nothing.\n"
        "Without -o it prints the file. In a campaign's folder, each new finding gets a repro.c.",
    .examples = "  fencepost export out/findings/ID -o bug.c\n"
                "  fencepost export out\n",
    .flags = FLAG(OUTPUT) | FLAG(RUNS) | FLAG(TIME) | FLAG(CHECK) | FLAG(BRIDGE) | FLAG(TIMEOUT) |
             FLAG(FULL) | FLAG(OFFLINE) | FLAG(KNOWN) | FLAG(MEMORY_LIMIT) |
             (DEVICE_FLAGS & ~(FLAG(GPU) | FLAG(ALLOW_CPU))),
    .min_inputs = 1,
    .max_inputs = 1,
    .run = run,
};
