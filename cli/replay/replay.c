/* fencepost replay */
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/json_field.h"
#include "cli/common/output_guard.h"
#include "cli/common/preflight.h"
#include "cli/replay/bisect.h"
#include "cli/replay/gate.h"
#include "cli/replay/junit.h"
#include "cli/replay/print.h"
#include "cli/replay/untested.h"
#include "finding/json.h"
#include "runner/frame_file.h"
#include "runner/in_process.h"
#include "triage/trigger/recognize.h"

#include <stdlib.h>
#include <unistd.h>

#define DEBUG_FLAGS (FLAG(IN_PROCESS) | FLAG(BREAK_AT) | FLAG(TRAP))
#define NOT_FOR_A_GATE                                                                             \
    (DEBUG_FLAGS | FLAG(BISECT) | FLAG(UNTIL_FAIL) | FLAG(RULE_OUT) | FLAG(STALLS) | FLAG(LANES) | \
     FLAG(TRACE))

typedef struct {
    const Options *options;
    Preflight preflight;
    KnownList known;
    Discovery *found, *assumed; /* the preflight has one of these: see choose_discovery */
    Runner *runner;             /* with --in-process */
    json_t *results;
    uint64_t runs, failures;
    uint64_t skipped, unable,
        cut_short; /* inputs with no run, with an unmet need, with no verdict */
    Gate gate;
    Bisection bisection;
} Replayer;

static bool wants_json(const Options *options) {
    return options->given & FLAG(JSON);
}

static Effort effort_for(Replayer *replayer) {
    const Options *options = replayer->options;
    const Discovery *discovery = replayer->preflight.discovery;
    Effort effort = {{&discovery->selection, options->timeout, options->frames,
                      interrupt_came_callback, .runner = replayer->runner},
                     &discovery->description.capabilities,
                     options->runs,
                     options->seconds,
                     .until_fail = options->given & (FLAG(UNTIL_FAIL) | FLAG(RULE_OUT)),
                     .needs_all_runs = options->given & FLAG(RULE_OUT),
                     /* These are about the input's own program. */
                     .alone = options->given & (FLAG(BREAK_AT) | FLAG(FRAMES) | FLAG(CHECK)),
                     .stalls = options->given & FLAG(STALLS),
                     .lanes = (uint32_t)options->lanes,
                     .trace = options->given & FLAG(TRACE)};
    if (options->given & FLAG(BISECT)) {
        effort.counts = bisect_counts;
        effort.context = &replayer->bisection;
        effort.until_fail |= effort.runs || effort.seconds > 0;
    }
    if (options->given & FLAG(RULE_OUT))
        effort.runs = rate_runs_to_rule_out(options->rule_out);
    if (options->break_at && !effort.runs && effort.seconds == 0 && !effort.until_fail)
        effort.runs = 1;
    return effort;
}

static void print_regression(const Input *input, const json_t *judged) {
    Text line = {0};
    regression_print(judged, &line);
    printf("%s: %s\n", input->path, text_string(&line));
    text_free(&line);
}

static void report(Replayer *replayer, const Input *input, const Reproduction *reproduction,
                   json_t *unmet) {
    const Options *options = replayer->options;
    const ReplayResult *result = &reproduction->result;
    Text text = {0};
    char *objection = bisect_why_inconclusive(&replayer->bisection, result);
    json_t *entry = replay_print_result(&(Replayed){options, &replayer->known,
                                                    &replayer->preflight.discovery->description,
                                                    input, reproduction, objection},
                                        &text);
    json_object_set(entry, "unmet", unmet);
    json_array_append_new(replayer->results, entry);
    fputs(text_string(&result->trace), wants_json(options) ? stderr : stdout);
    bool is_gate = options->given & FLAG(GATE);
    bool is_told = !is_gate || gate_count(&replayer->gate, input, reproduction);
    json_t *judged = is_gate ? gate_judge_regression(&replayer->gate, input, reproduction) : NULL;
    if (is_gate)
        json_object_set_new(entry, "known_bug", judged ? judged : json_null());
    if (judged && result->runs && !wants_json(options))
        print_regression(input, judged);
    if (is_told && !wants_json(options))
        fputs(text_string(&text), stdout);
    fflush(stdout);
    text_free(&text);
    free(objection);
    replayer->runs += result->runs;
    replayer->failures += result->failures;
    replayer->skipped += !result->runs;
    replayer->unable += json_array_size(unmet) > 0;
    replayer->cut_short += *field_text(entry, "cut_short") != '\0';
}

/* An input that needs a part whose start-up trial is a bug is not skipped: it is that bug's own
 * program, or fails as that does. The gate skips it, and fails for the trial itself. */
static void choose_discovery(Replayer *replayer, const Input *input) {
    bool needs_failed_part = !(replayer->options->given & FLAG(GATE)) &&
                             preflight_needs_failed_part(replayer->found, replayer->assumed, input);
    replayer->preflight.discovery = needs_failed_part ? replayer->assumed : replayer->found;
}

/* A trial that ran a program is recognized as any other failure is. */
static const KnownBug *recognize_at_startup(Replayer *replayer, StartupFailure *failure) {
    Session session = {&replayer->assumed->selection, replayer->options->timeout};
    Recognizer recognizer = {&replayer->known, &replayer->assumed->description,
                             session_job_runner(&session)};
    Program program;
    bool has_program = startup_failure_program(failure, &program);
    const KnownBug *bug =
        recognize(&recognizer, has_program ? &program : NULL, &failure->finding, NULL);
    session_end(&session);
    program_free(&program);
    return bug;
}

static void tell_of_startup_failures(Replayer *replayer) {
    for (size_t i = 0; i < replayer->found->failure_count; i++) {
        Finding *finding = &replayer->found->failures[i].finding;
        const KnownBug *bug = recognize_at_startup(replayer, &replayer->found->failures[i]);
        if (replayer->options->given & FLAG(GATE) && !bug)
            gate_fail(&replayer->gate, finding->signature, finding->symptom, finding->detail);
        else
            complain(STATUS_CLEAN, "%s%s at start-up: %s", bug ? "the known bug " : "a bug",
                     bug ? bug->name : "", finding->symptom);
    }
}

static bool replay_input(Replayer *replayer, Input *input) {
    const Options *options = replayer->options;
    if (!replayer->runner)
        choose_discovery(replayer, input);
    Effort effort = effort_for(replayer);
    Reproduction reproduction = {.shortfall = reproduce_why_over(&effort.session)};
    Error error;
    json_t *unmet = json_array();
    bool sound = true;
    if (!reproduction.shortfall && preflight_input(&replayer->preflight, input, unmet)) {
        if (options->given & FLAG(CHECK))
            input->program.check = options->check;
        sound = options->given & FLAG(GATE)
                    ? gate_run(&replayer->gate, input, &reproduction, &error)
                    : reproduce(input, &effort, &reproduction, &error);
    }
    if (sound && !(options->given & (FLAG(GATE) | FLAG(BISECT)))) {
        Recognizer recognizer = {&replayer->known, &replayer->preflight.discovery->description,
                                 session_job_runner(&effort.session)};
        recognize_all(&recognizer,
                      reproduction.wide.step_count ? &reproduction.wide : &input->program,
                      &reproduction.result);
        session_end(&effort.session);
    }
    if (sound)
        report(replayer, input, &reproduction, unmet);
    else
        complain(STATUS_OWN_FAILURE, "%s: %s", input->path, error.message);
    reproduce_free(&reproduction);
    json_decref(unmet);
    return sound;
}

static bool open_drivers(Replayer *replayer, Error *error) {
    const Options *options = replayer->options;
    const Preflight *preflight = &replayer->preflight;
    const Capabilities *capabilities = &preflight->discovery->description.capabilities;
    InProcessOptions how = {
        &preflight->discovery->selection, .bridges = preflight->bridges & capabilities->bridges,
        .break_at = (uint32_t)options->break_at, .trap = options->given & FLAG(TRAP),
        .trace_stream = wants_json(options) ? stderr : stdout};
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        how.apis |= (unsigned)capabilities->apis[api].usable << api;
    replayer->runner = in_process_open(&how, error);
    return replayer->runner != NULL;
}

static Status write_junit(const Options *options, const json_t *results, double seconds) {
    Text xml = {0};
    replay_write_junit(results, options->given & FLAG(GATE), seconds, &xml);
    Status status = output_write_report(options->junit, xml.bytes);
    text_free(&xml);
    return status;
}

static json_t *gather_results(const Replayer *replayer) {
    const Discovery *discovery = replayer->preflight.discovery;
    bool is_gate = replayer->options->given & FLAG(GATE);
    json_t *not_tested = replay_list_untested(replayer->results, discovery, is_gate);
    if (is_gate)
        json_array_extend(not_tested, replayer->gate.not_tested);
    // clang-format off
    return json_pack("{si sI sI sI sI sO so sO* so}",
        "format", JSON_FORMAT,
        "runs", (json_int_t)replayer->runs,
        "failures", (json_int_t)replayer->failures,
        "skipped", (json_int_t)replayer->skipped,
        "cut_short", (json_int_t)replayer->cut_short,
        "inputs", replayer->results,
        "not_tested", not_tested,
        "failed_checks", replayer->gate.failed_checks,
        "drivers", json_from_drivers(&discovery->description));
    // clang-format on
}

/* The gate's own list has the reasons for its skips, and --bisect says its own verdict. */
static void warn_of_untested(const Replayer *replayer) {
    const Options *options = replayer->options;
    size_t count = options->input_count;
    bool is_gate = options->given & FLAG(GATE);
    if (replayer->unable && (!is_gate || !replayer->runs))
        preflight_explain_skips(&replayer->preflight);
    if (replayer->unable && !is_gate && count > 1)
        complain(STATUS_CLEAN, "not tested: %lu of %zu inputs cannot run here", replayer->unable,
                 count);
    if (!replayer->cut_short || options->given & FLAG(BISECT))
        return;
    size_t first = 0;
    while (!*field_text(json_array_get(replayer->results, first), "cut_short"))
        first++;
    complain(STATUS_CUT_SHORT, "cut short, with no verdict on %lu of %zu input%s: %s: %s",
             replayer->cut_short, count, plural(count), options->inputs[first],
             field_text(json_array_get(replayer->results, first), "cut_short"));
}

static Status conclude(Replayer *replayer, double seconds) {
    const Options *options = replayer->options;
    Status status = replayer->failures    ? STATUS_FINDING
                    : replayer->cut_short ? STATUS_CUT_SHORT
                    : replayer->runs      ? STATUS_CLEAN
                                          : STATUS_CANNOT_RUN;
    if (options->given & FLAG(GATE))
        gate_check_bridges(&replayer->gate);
    warn_of_untested(replayer);
    json_t *results = gather_results(replayer);
    if (wants_json(options))
        json_print(json_incref(results));
    if (options->given & FLAG(GATE))
        status = gate_conclude(&replayer->gate, json_object_get(results, "not_tested"),
                               wants_json(options) ? stderr : stdout);
    if (options->junit && write_junit(options, results, seconds))
        status = STATUS_OWN_FAILURE;
    json_decref(results);
    return status;
}

static Status replay_all(Replayer *replayer, Input *inputs) {
    const Options *options = replayer->options;
    Error error;
    double start = clock_now();
    Status status = preflight_begin(&replayer->preflight, options, inputs);
    if (status != STATUS_CLEAN)
        return status;
    replayer->found = replayer->preflight.discovery;
    replayer->assumed = discovery_assume_failed_parts(replayer->found);
    choose_discovery(replayer, inputs);
    if (options->given & DEBUG_FLAGS && !open_drivers(replayer, &error))
        return complain(replayer->preflight.discovery == replayer->assumed ? STATUS_FINDING
                                                                           : STATUS_OWN_FAILURE,
                        "%s", error.message);
    interrupt_watch();
    replayer->gate = (Gate){&replayer->preflight, &replayer->known, effort_for(replayer).session};
    if (options->given & FLAG(GATE))
        gate_begin(&replayer->gate, inputs, options->input_count);
    tell_of_startup_failures(replayer);
    for (size_t i = 0; i < options->input_count; i++)
        if (!replay_input(replayer, &inputs[i]))
            return STATUS_OWN_FAILURE;
    return conclude(replayer, clock_now() - start);
}

static bool has_its_frames(const Options *options, Input *input) {
    Error error;
    if (!options->frames || frame_file_attach(options->frames, &input->program, &error))
        return true;
    error_report(&error, options->frames);
    return false;
}

static bool has_its_step(const Options *options, const Input *input) {
    const Program *program = &input->program;
    unsigned long long number = options->break_at;
    if (!number || input->raw)
        return true;
    const Step *step = number <= program->step_count ? &program->steps[number - 1] : NULL;
    bool syncs = (options->given & FLAG(CHECK) ? options->check : program->check) == CHECK_SYNC;
    if (!step)
        complain(STATUS_BAD_INPUT, "--break-at: %s has %zu steps, and so no step %llu", input->path,
                 program->step_count, number);
    else if (action_is_block_mark(step->action) ||
             (syncs && actions[step->action].verb == VERB_STALL))
        complain(STATUS_BAD_INPUT, "--break-at: step %llu of %s is a '%s', which makes no call%s",
                 number, input->path, verb_names[actions[step->action].verb],
                 action_is_block_mark(step->action) ? "" : " in sync mode");
    else
        return true;
    return false;
}

static Status check_flags(const Options *options) {
    if (options->given & FLAG(RULE_OUT) && options->given & FLAG(RUNS))
        return complain(STATUS_BAD_INPUT,
                        "--rule-out chooses the number of runs: leave --runs out");
    if (options->given & FLAG(STALLS) && options->break_at)
        return complain(STATUS_BAD_INPUT, "--stalls would renumber the step that --break-at names: "
                                          "`fencepost minimize` saves a program with its stall");
    if (options->given & FLAG(GATE) && options->given & NOT_FOR_A_GATE)
        return complain(STATUS_BAD_INPUT,
                        "--gate runs each input briefly and as it is, so it takes no flag that "
                        "debugs, bisects, adds pressure or runs until a failure");
    if (options->given & FLAG(BISECT) && (options->input_count > 1 || options->given & DEBUG_FLAGS))
        return complain(STATUS_BAD_INPUT, "--bisect takes one input, and runs it in a worker");
    if (options->bug && !(options->given & FLAG(BISECT)))
        return complain(STATUS_BAD_INPUT, "--bug is only for --bisect");
    if (options->given & FLAG(EXPECT_BRIDGES) && !(options->given & FLAG(GATE)))
        return complain(STATUS_BAD_INPUT, "--expect-bridges is only for --gate");
    return options->junit ? output_check_report(options->junit, "--junit") : STATUS_CLEAN;
}

static bool suits_its_mode(Replayer *replayer, const Input *input) {
    const Options *options = replayer->options;
    replayer->bisection = (Bisection){options->bug, input};
    if (options->given & FLAG(GATE) && input->raw)
        return !complain(STATUS_BAD_INPUT,
                         "--gate: %s is raw bytes, which mean something else on each device",
                         input->path);
    return !(options->given & FLAG(BISECT)) || bisect_choose_bug(&replayer->bisection);
}

static Status replay_paths(const Options *options) {
    Replayer replayer = {options, .results = json_array()};
    Input *inputs = memory_zeroed(options->input_count, sizeof *inputs);
    bool loaded = known_load(options->known.items, options->known.count, &replayer.known);
    for (size_t i = 0; i < options->input_count; i++) {
        loaded &= input_load(options->inputs[i], &inputs[i]) &&
                  has_its_frames(options, &inputs[i]) && has_its_step(options, &inputs[i]) &&
                  suits_its_mode(&replayer, &inputs[i]);
        input_load_related(&inputs[i]);
    }
    Status status = loaded ? replay_all(&replayer, inputs) : STATUS_BAD_INPUT;
    if (loaded && options->given & FLAG(BISECT))
        status = bisect_judge(&replayer.bisection, json_array_get(replayer.results, 0));
    gate_end(&replayer.gate);
    free(replayer.preflight.discovery == replayer.assumed ? replayer.found : replayer.assumed);
    preflight_end(&replayer.preflight);
    /* Drivers' exit handlers have nothing to tell us, and some hang. */
    if (replayer.runner)
        _exit(fflush(stdout) == 0 || status ? (int)status : STATUS_OWN_FAILURE);
    for (size_t i = 0; i < options->input_count; i++)
        input_free(&inputs[i]);
    free(inputs);
    json_decref(replayer.results);
    known_free(&replayer.known);
    return status;
}

static Status run(const Options *options) {
    Status status = check_flags(options);
    return status ? status : replay_paths(options);
}

const Command replay_command = {
    .name = "replay",
    .summary =
        "Run saved inputs again, and say how they fail and how often.\n"
        "With no limit given, each runs until it fails: at most 100 times or for 3 seconds,\n"
        "or longer if its notes say that the failure is rare. A finding that passes alone is\n"
        "tried with its batch/, if any, and then after the programs that ran before it.",
    .examples = "  fencepost replay out/findings/ID --rule-out 1e-4\n"
                "  fencepost replay --gate --junit gate.xml corpus/suite corpus/regressions\n",
    .flags = FLAG(RUNS) | FLAG(TIME) | FLAG(UNTIL_FAIL) | FLAG(RULE_OUT) | FLAG(STALLS) |
             FLAG(LANES) | FLAG(CHECK) | FLAG(JSON) | FLAG(JUNIT) | FLAG(GATE) |
             FLAG(EXPECT_BRIDGES) | FLAG(BISECT) | FLAG(BUG) | FLAG(TRACE) | FLAG(TIMES) |
             FLAG(FRAMES) | FLAG(BRIDGE) | FLAG(KNOWN) | FLAG(LOAD) | FLAG(TIMEOUT) |
             FLAG(MEMORY_LIMIT) | DEBUG_FLAGS | DEVICE_FLAGS,
    .min_inputs = 1,
    .max_inputs = SIZE_MAX,
    .run = run,
};
