/* Lays a dry run's statements out as the functions of the exported file. */
#include "driver/export/recorder.h"

#include <math.h>

typedef struct {
    const Recorder *recorder;
    const Statement *end;
    Text *text;
} Writer;

static void add_statement(Text *text, const Statement *statement) {
    if (*statement->text)
        text_format(text, "    %s\n", statement->text);
}

static const Statement *end_of(const Recorder *recorder) {
    return recorder->run.items + recorder->run.count;
}

const Statement *functions_add_phase(const Recorder *recorder, const Statement *next, Phase last,
                                     Text *text) {
    for (; next < end_of(recorder) && next->place.phase <= last; next++)
        add_statement(text, next);
    return next;
}

static void open_function(Text *text, const char *comment, const char *name) {
    text_format(text, "\n/* %s */\nstatic void %s(void) {\n", comment, name);
}

static void add_heading(const Plan *plan, uint32_t time, Text *text) {
    text_add(text, !text->size || text->bytes[text->size - 2] == '{' ? "    /* " : "\n    /* ");
    checks_describe_operation(plan, time, text);
    text_add(text, " */\n");
}

static void restart_gates(const Recorder *recorder, uint32_t time, Text *text) {
    for (size_t i = 0; i < recorder->gates.count; i++) {
        const ScriptedGate *gate = &recorder->gates.items[i];
        if (gate->consumer == NO_STEP || time < gate->stall || time > gate->consumer)
            continue;
        text_add(text, "    restart_gate(&");
        symbols_spell(&recorder->symbols, gate->variable, text);
        text_add(text, ");\n");
    }
}

static bool is_threaded(const Plan *plan) {
    return plan_is_threaded(plan) && plan->program->check != CHECK_SYNC;
}

/* Adds the operations of one thread, or of all, and returns the statement that follows the last. */
static const Statement *add_operations(const Writer *writer, const Statement *next, int thread) {
    const Plan *plan = writer->recorder->plan;
    Text *text = writer->text;
    for (uint32_t time = 0; time < plan->count; time++) {
        const Operation *operation = &plan->operations[time];
        bool is_own = thread < 0 || operation->step.thread == thread;
        if (is_own && writer->recorder->options->form == FORM_FULL)
            add_heading(plan, time, text);
        for (size_t i = 0; is_own && thread >= 0 && i < MAX_THREADS; i++)
            if (operation->after[i])
                text_format(text, "    await_thread(%zu, %u);\n", i, operation->after[i]);
        for (; next < writer->end && next->place.operation == time; next++)
            if (is_own)
                add_statement(text, next);
        if (is_own)
            restart_gates(writer->recorder, time, text);
        if (is_own && thread >= 0)
            text_format(text, "    thread_reached[%d] = %u;\n", thread, time + 1);
    }
    return next;
}

static void add_thread(const Writer *writer, int thread) {
    const Statements *starts = &writer->recorder->thread_starts;
    Text *text = writer->text;
    text_format(text, "\nstatic void steps_of_thread_%d(void) {\n", thread);
    bool is_open = false;
    for (size_t i = 0; i < starts->count; i++) {
        if (starts->items[i].thread != thread)
            continue;
        text_format(text, "%s        %s\n", is_open ? "" : "    if (this_run == 0) {\n",
                    starts->items[i].text);
        is_open = true;
    }
    text_add(text, is_open ? "    }\n" : "");
}

const Statement *functions_add_steps(const Recorder *recorder, const Statement *next, Text *threads,
                                     Text *text) {
    unsigned used = recorder->plan->threads | 1U;
    const Statement *after = next;
    if (!is_threaded(recorder->plan)) {
        /* Sync mode compares before the first step too. */
        for (; recorder->plan->program->check == CHECK_SYNC && next < end_of(recorder) &&
               next->place.operation == NO_STEP && next->place.phase < PHASE_TEARDOWN;
             next++)
            add_statement(text, next);
        return add_operations(&(Writer){recorder, end_of(recorder), text}, next, -1);
    }
    Writer writer = {recorder, end_of(recorder), threads};
    text_add(text, "    static Steps *const steps[] = {");
    for (int thread = 0; used >> thread; thread++) {
        text_add(text, thread ? ", " : "");
        if (!(used >> thread & 1U)) {
            text_add(text, "NULL");
            continue;
        }
        text_format(text, "steps_of_thread_%d", thread);
        add_thread(&writer, thread);
        after = add_operations(&writer, next, thread);
        text_add(threads, "}\n");
    }
    text_add(text, "};\n    run_on_threads(steps, sizeof steps / sizeof *steps);\n");
    return after;
}

static const Statement *add_run_steps(const Recorder *recorder, const Statement *next, Text *text) {
    Text steps = {0};
    next = functions_add_steps(recorder, next, text, &steps);
    open_function(
        text,
        is_threaded(recorder->plan) ? "The threads wait for each other only as the program says."
        : recorder->plan->program->check == CHECK_SYNC
            ? "The program, with a wait and a comparison after each step."
            : "The program. There is no wait or flush here that it does not need or ask for.",
        "run_steps");
    text_format(text, "%s}\n", text_string(&steps));
    text_free(&steps);
    return next;
}

void functions_add_start_up(const Recorder *recorder, Text *text) {
    open_function(text, "Opens the devices, and makes what lasts from run to run.", "start_up");
    start_up_open(recorder, recorder->options, text);
    for (size_t i = 0; i < recorder->once.count; i++)
        add_statement(text, &recorder->once.items[i]);
    start_up_require(recorder, text);
    text_add(text, "}\n");
}

void functions_add_tear_down(const Recorder *recorder, const Statement *next, Text *text) {
    text_add(text, recorder->gates.count ? "    await_all_gates();\n" : "");
    functions_add_phase(recorder, next, PHASE_TEARDOWN, text);
    text_add(text, recorder->plan->program->measures_leaks ? "    check_for_leaks();\n" : "");
    text_add(text, recorder->options->memory_limit ? "    check_memory();\n" : "");
}

void functions_add_main(const Recorder *recorder, const char *allocation, const char *run,
                        Text *text) {
    const ExportOptions *options = recorder->options;
    text_format(text,
                "\nint main(int argc, char **argv) {\n"
                "    begin(argc, argv, (Limits){.runs = %llu, .seconds = %.0f, .seconds_for_each = "
                "%.0f});\n"
                "%s"
                "    start_up();\n"
                "    for (this_run = 0; begin_run(%#llx); this_run++) {\n"
                "%s"
                "    }\n"
                "    end_with(BUG_ABSENT, \"the bug did not show in %%llu runs\", this_run);\n"
                "}\n",
                (unsigned long long)options->runs, options->seconds,
                ceil(options->timeout + recorder->allowance), allocation,
                (unsigned long long)recorder->plan->program->salt, run);
}

void functions_write(const Recorder *recorder, Text *text) {
    functions_add_start_up(recorder, text);
    open_function(text, "What the objects and logs hold at first, and what the fills write.",
                  "make_data");
    const Statement *next = functions_add_phase(recorder, recorder->run.items, PHASE_IDLE, text);
    text_add(text, "}\n");
    open_function(text,
                  recorder->keeps_objects
                      ? "Fills the objects, which last from run to run, and waits for that."
                      : "Creates, shares and fills the objects, and waits for all of that.",
                  "set_up");
    next = functions_add_phase(recorder, next, PHASE_SETUP, text);
    text_add(text, "}\n");
    next = add_run_steps(recorder, next, text);
    open_function(text, "Waits for everything. Then does each step on the CPU, and compares.",
                  "check_results");
    next = functions_add_phase(recorder, next, PHASE_COMPARE, text);
    text_add(text, "}\n\nstatic void tear_down(void) {\n");
    functions_add_tear_down(recorder, next, text);
    text_add(text, "}\n");
    functions_add_main(recorder, "    allocate_data();\n",
                       "        make_data();\n"
                       "        set_up();\n"
                       "        is_supported = true;\n"
                       "        run_steps();\n"
                       "        check_results();\n"
                       "        tear_down();\n",
                       text);
}
