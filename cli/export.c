/* fencepost export */
#include "driver/export/export.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/common/output_guard.h"
#include "cli/common/preflight.h"
#include "program/validate.h"
#include "runner/supervisor/footprint.h"
#include "triage/export_header.h"
#include "triage/store/finding_store.h"

#include <stdlib.h>
#include <string.h>

/* With no rate, the loop is as long as a failure of 1 in 10,000 needs, within the time that is also
 * given to measuring. Less is spent where no bug is expected, or its rate is known. */
enum { UNMEASURED_RUNS = 100000, SECONDS_TO_MEASURE = 10, SECONDS_TO_LOOK = 2 };
/* All the windows of support/leaks.inc. */
enum { LEAK_RUNS = 8192 };

typedef struct {
    const Options *options;
    const char *output; /* or NULL for standard output */
    Preflight preflight;
    Input input;
    Finding bug; /* with an empty signature if there is none */
    Rate rate;
    ExportOptions how;
    char call[CALL_NAME_SIZE];
    char devices[API_COUNT][sizeof(DeviceInfo)];
} Export;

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
    if (!export->rate.failures)
        export->rate = rate_from_json(json_object_get(json, "rate"));
    json_decref(json);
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
    if (!minimize_measure(&input->program, &seen, &how, &result, &error))
        return complain(STATUS_OWN_FAILURE, "%s: %s", input->path, error.message);
    if (interrupt_came())
        return complain(STATUS_CUT_SHORT, "%s: interrupted while measuring, so nothing was written",
                        input->path);
    if (*result.other)
        complain(STATUS_CLEAN, "%s: it shows another bug here, %s, where its notes have %s",
                 input->path, result.other, export->bug.signature);
    Rate rate = result.after;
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
        complain(STATUS_CLEAN, "%s: %s did not show here in %llu runs%s", input->path,
                 *export->bug.signature ? "its bug" : "a failure", (unsigned long long)rate.runs,
                 input->folder ? "; the file has this program alone, and `fencepost replay` also "
                                 "tries it with its batch and the programs before it"
                               : "");
    }
    if (rate.failures || !input->program.note_count)
        note_drivers_here(export);
    return STATUS_CLEAN;
}

/* Drivers are needed to decode raw bytes. Otherwise they only add to what the input says. */
static Status consult_drivers(Export *export) {
    const Options *options = export->options;
    Input *input = &export->input;
    bool measures = !(options->given & FLAG(RUNS)) &&
                    (options->given & FLAG(TIME) || !export->rate.failures || !*export->bug.detail);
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

static Status save(const Export *export, const Exported *exported) {
    const char *slash = export->output ? strrchr(export->output, '/') : NULL;
    const ExportOptions *how = &export->how;
    Status status = STATUS_CLEAN;
    Error error;
    Text text = {0};
    export_header_write(&(ExportHeader){&export->input.program, export->bug.detail,
                                        *export->bug.signature, export->rate, how->runs,
                                        how->seconds, exported->timeout, how->memory_limit,
                                        slash            ? slash + 1
                                        : export->output ? export->output
                                                         : "bug.c",
                                        exported->flags.bytes},
                        &text);
    text_add(&text, exported->code.bytes);
    if (!export->output)
        fputs(text.bytes, stdout);
    else if (file_write(export->output, text.bytes, &error))
        printf("%s: written, with a loop of up to %llu run%s. Its opening comment says how to "
               "build it.\n",
               export->output, (unsigned long long)how->runs, plural(how->runs));
    else
        status = complain(STATUS_OWN_FAILURE, "%s", error.message);
    text_free(&text);
    return status;
}

/* What the file has to know of the bug, to tell it from a feature that a driver lacks. */
static void describe_bug(Export *export) {
    const char *signature = export->bug.signature;
    ExportOptions *how = &export->how;
    if (sscanf(signature, "error:%47[^:]", export->call) == 1)
        how->refused_call = export->call;
    else if (strstr(signature, ":exit-"))
        how->refused_call = "exit";
    if (strstr(signature, ":" OUT_OF_MEMORY) || export->options->given & FLAG(MEMORY_LIMIT))
        how->memory_limit = footprint_limit(validate_cost(&export->input.program).memory) >> 20;
}

static Status write_file(Export *export) {
    Input *input = &export->input;
    Exported exported;
    Error error;
    input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    choose_devices(export);
    size_loop(export);
    describe_bug(export);
    export->how.timeout = export->options->timeout;
    Status status =
        export_program(&input->program, &export->how, &exported, &error)
            ? save(export, &exported)
            : complain(STATUS_BAD_INPUT, "%s cannot be exported: %s", input->path, error.message);
    text_free(&exported.code);
    text_free(&exported.flags);
    return status;
}

static Status export_input(Export *export) {
    Error error;
    if (!input_load(export->options->inputs[0], &export->input))
        return STATUS_BAD_INPUT;
    if (export->output &&
        !output_can_write(export->output, OUTPUT_EXPORT, "export", export->input.path, &error))
        return complain(STATUS_BAD_INPUT, "%s: %s", export->output, error.message);
    read_record(export);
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

static Status run(const Options *options) {
    Export export = {options, output_is_standard(options->output) ? NULL : options->output};
    Status status = export_input(&export);
    preflight_end(&export.preflight);
    input_free(&export.input);
    return status;
}

const Command export_command = {
    .name = "export",
    .summary =
        "Write a program as one C file of plain API calls, for a driver's vendor.\n"
        "It needs no driver. Where the program can run, it first measures how often it fails,\n"
        "for --time or at most 10 seconds, to size the file's loop; --runs sets that instead.\n"
        "Without -o it prints the file.",
    .examples = "  fencepost export out/findings/ID -o bug.c\n",
    .flags = FLAG(OUTPUT) | FLAG(RUNS) | FLAG(TIME) | FLAG(CHECK) | FLAG(BRIDGE) | FLAG(TIMEOUT) |
             FLAG(MEMORY_LIMIT) | (DEVICE_FLAGS & ~(FLAG(GPU) | FLAG(ALLOW_CPU))),
    .min_inputs = 1,
    .max_inputs = 1,
    .run = run,
};
