/* fencepost replay */
#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/admit.h"
#include "cli/bisect.h"
#include "cli/gate.h"
#include "cli/output.h"
#include "cli/replay_junit.h"
#include "cli/reproduction.h"
#include "triage/debug.h"
#include "triage/frame_file.h"
#include "triage/json.h"

#include <stdlib.h>
#include <unistd.h>

#define DEBUG_FLAGS (FLAG(IN_PROCESS) | FLAG(BREAK_AT) | FLAG(TRAP))
#define NOT_FOR_A_GATE                                                                             \
    (DEBUG_FLAGS | FLAG(BISECT) | FLAG(UNTIL_FAIL) | FLAG(RULE_OUT) | FLAG(STALLS) | FLAG(LANES) | \
     FLAG(TRACE))

typedef struct {
    const Options *options;
    Admission admission;
    KnownList known;
    Rig *rig; /* with --in-process */
    json_t *results;
    uint64_t runs, failures, skipped;
    Gate gate;
    Bisection bisection;
} Replayer;

static bool wants_json(const Options *options) {
    return options->given & FLAG(JSON);
}

static bool is_interrupted(void *context __attribute__((unused))) {
    return interrupt_came();
}

static Effort effort_for(Replayer *replayer) {
    const Options *options = replayer->options;
    const Survey *survey = replayer->admission.survey;
    Effort effort = {{&survey->selection, options->timeout, options->frames, is_interrupted,
                      .rig = replayer->rig},
                     &survey->description.capabilities,
                     options->runs,
                     options->seconds,
                     .until_fail = options->given & (FLAG(UNTIL_FAIL) | FLAG(RULE_OUT)),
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

static void report(Replayer *replayer, const Input *input, const Reproduction *reproduction,
                   json_t *unmet) {
    const Options *options = replayer->options;
    const ReplayResult *result = &reproduction->result;
    Text text = {0};
    json_t *entry = reproduction_report(&(Replayed){options, &replayer->known,
                                                    &replayer->admission.survey->description, input,
                                                    reproduction},
                                        &text);
    json_object_set(entry, "unmet", unmet);
    json_array_append_new(replayer->results, entry);
    fputs(text_string(&result->trace), wants_json(options) ? stderr : stdout);
    bool is_told = !(options->given & FLAG(GATE)) || gate_count(&replayer->gate, result);
    if (is_told && !wants_json(options))
        fputs(text_string(&text), stdout);
    fflush(stdout);
    text_free(&text);
    replayer->runs += result->runs;
    replayer->failures += result->failures;
    replayer->skipped += !result->runs;
}

static bool replay_input(Replayer *replayer, Input *input) {
    const Options *options = replayer->options;
    Effort effort = effort_for(replayer);
    Reproduction reproduction = {0};
    Problem problem;
    json_t *unmet = json_array();
    bool sound = true;
    if (session_is_over(&effort.session)) {
        complain(STATUS_CLEAN, "%s: skipped: %s", input->path,
                 interrupt_came() ? "interrupted" : "an error has left the drivers unusable");
    } else if (admit_input(&replayer->admission, input, unmet)) {
        if (options->given & FLAG(CHECK))
            input->program.check = options->check;
        sound = options->given & FLAG(GATE)
                    ? gate_run(&replayer->gate, input, &reproduction, &problem)
                    : reproduce(input, &effort, &reproduction, &problem);
        if (sound && !reproduction.result.runs)
            complain(STATUS_CLEAN, "%s: skipped: interrupted before its first run had ended",
                     input->path);
    }
    if (sound)
        report(replayer, input, &reproduction, unmet);
    else
        complain(STATUS_OWN_FAILURE, "%s: %s", input->path, problem.message);
    replay_result_free(&reproduction.result);
    json_decref(unmet);
    return sound;
}

static bool open_drivers(Replayer *replayer, Problem *problem) {
    const Options *options = replayer->options;
    const Admission *admission = &replayer->admission;
    const Capabilities *capabilities = &admission->survey->description.capabilities;
    DebugOptions how = {
        &admission->survey->selection, .bridges = admission->bridges & capabilities->bridges,
        .break_at = (uint32_t)options->break_at, .trap = options->given & FLAG(TRAP),
        .trace_stream = wants_json(options) ? stderr : stdout};
    for (Api api = API_GL; api < API_COUNT; api++)
        how.apis |= (unsigned)capabilities->apis[api].usable << api;
    replayer->rig = debug_open(&how, problem);
    return replayer->rig != NULL;
}

static Status write_junit(const Replayer *replayer, double seconds) {
    const Options *options = replayer->options;
    Text xml = {0};
    replay_write_junit(replayer->results, options->given & FLAG(GATE), seconds, &xml);
    Status status = output_write_report(options->junit, xml.bytes);
    text_free(&xml);
    return status;
}

static Status replay_all(Replayer *replayer, Input *inputs) {
    const Options *options = replayer->options;
    Problem problem;
    double start = clock_now();
    Status status = admit_begin(&replayer->admission, options, inputs);
    if (status != STATUS_CLEAN)
        return status;
    if (options->given & DEBUG_FLAGS && !open_drivers(replayer, &problem))
        return complain(STATUS_OWN_FAILURE, "%s", problem.message);
    interrupt_watch();
    replayer->gate = (Gate){&replayer->admission, &replayer->known, effort_for(replayer).session};
    if (options->given & FLAG(GATE))
        gate_expect(&replayer->gate, inputs, options->input_count);
    for (size_t i = 0; i < options->input_count; i++)
        if (!replay_input(replayer, &inputs[i]))
            return STATUS_OWN_FAILURE;
    if (replayer->skipped)
        admit_explain_skips(&replayer->admission);
    if (wants_json(options))
        json_print(json_pack("{si sI sI sI sO so}", "format", JSON_FORMAT, "runs",
                             (json_int_t)replayer->runs, "failures", (json_int_t)replayer->failures,
                             "skipped", (json_int_t)replayer->skipped, "inputs", replayer->results,
                             "drivers",
                             json_from_drivers(&replayer->admission.survey->description)));
    if (options->junit && write_junit(replayer, clock_now() - start))
        return STATUS_OWN_FAILURE;
    if (options->given & FLAG(GATE))
        return gate_conclude(&replayer->gate, wants_json(options) ? stderr : stdout);
    return replayer->failures ? STATUS_FINDING : replayer->runs ? STATUS_CLEAN : STATUS_CANNOT_RUN;
}

static bool has_its_frames(const Options *options, Input *input) {
    Problem problem;
    if (!options->frames || frame_file_attach(options->frames, &input->program, &problem))
        return true;
    problem_report(&problem, options->frames);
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
    bool loaded = known_load(options->known, &replayer.known);
    for (size_t i = 0; i < options->input_count; i++) {
        loaded &= input_load(options->inputs[i], &inputs[i]) &&
                  has_its_frames(options, &inputs[i]) && has_its_step(options, &inputs[i]) &&
                  suits_its_mode(&replayer, &inputs[i]);
        input_load_company(&inputs[i]);
    }
    Status status = loaded ? replay_all(&replayer, inputs) : STATUS_BAD_INPUT;
    if (loaded && options->given & FLAG(BISECT))
        status = bisect_judge(&replayer.bisection, replayer.runs, replayer.failures);
    session_end(&replayer.gate.session);
    admit_end(&replayer.admission);
    /* Drivers' exit handlers have nothing to tell us, and some hang. */
    if (replayer.rig)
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
        "tried in its batch, and then after the programs that ran before it.",
    .examples = "  fencepost replay out/findings/ID --rule-out 1e-4\n"
                "  fencepost replay --gate --junit gate.xml corpus/suite corpus/regressions\n",
    .flags = FLAG(RUNS) | FLAG(TIME) | FLAG(UNTIL_FAIL) | FLAG(RULE_OUT) | FLAG(STALLS) |
             FLAG(LANES) | FLAG(CHECK) | FLAG(JSON) | FLAG(JUNIT) | FLAG(GATE) | FLAG(BISECT) |
             FLAG(BUG) | FLAG(TRACE) | FLAG(TIMES) | FLAG(FRAMES) | FLAG(BRIDGE) | FLAG(KNOWN) |
             FLAG(LOAD) | FLAG(TIMEOUT) | FLAG(MEMORY_LIMIT) | DEBUG_FLAGS | DEVICE_FLAGS,
    .min_inputs = 1,
    .max_inputs = SIZE_MAX,
    .run = run,
};
