/* Lays a dry run's statements out as the functions of the exported file. */
#include "driver/export/recorder.h"

#include <math.h>

typedef struct {
    const Recorder *recorder;
    const Statement *next, *end;
    Text *text;
} Writer;

static void add_statement(Text *text, const Statement *statement) {
    if (*statement->text)
        text_format(text, "    %s\n", statement->text);
}

static void add_phase(Writer *writer, Phase last) {
    for (; writer->next < writer->end && writer->next->place.phase <= last; writer->next++)
        add_statement(writer->text, writer->next);
}

static void open_function(Text *text, const char *comment, const char *name) {
    text_format(text, "\n/* %s */\nstatic void %s(void) {\n", comment, name);
}

static void add_heading(const Plan *plan, uint32_t time, Text *text) {
    text_add(text, text->bytes[text->size - 2] == '{' ? "    /* " : "\n    /* ");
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
        if (is_own)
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

static void add_threaded_steps(Writer *writer) {
    unsigned threads = writer->recorder->plan->threads | 1U;
    const Statement *after = writer->next;
    for (int thread = 0; thread < MAX_THREADS; thread++) {
        if (!(threads >> thread & 1U))
            continue;
        add_thread(writer, thread);
        after = add_operations(writer, writer->next, thread);
        text_add(writer->text, "}\n");
    }
    writer->next = after;
    open_function(writer->text, "The threads wait for each other only as the program says.",
                  "run_steps");
    text_add(writer->text, "    static Steps *const steps[] = {steps_of_thread_0");
    for (int thread = 1; threads >> thread; thread++)
        text_format(writer->text, threads >> thread & 1U ? ", steps_of_thread_%d" : ", NULL",
                    thread);
    text_add(writer->text, "};\n    run_on_threads(steps, sizeof steps / sizeof *steps);\n");
}

static void add_steps(Writer *writer) {
    if (is_threaded(writer->recorder->plan)) {
        add_threaded_steps(writer);
    } else if (writer->recorder->plan->program->check == CHECK_SYNC) {
        open_function(writer->text, "The program, with a wait and a comparison after each step.",
                      "run_steps");
        for (; writer->next < writer->end && writer->next->place.operation == NO_STEP &&
               writer->next->place.phase < PHASE_TEARDOWN;
             writer->next++)
            add_statement(writer->text, writer->next);
        writer->next = add_operations(writer, writer->next, -1);
    } else {
        open_function(
            writer->text,
            "The program. There is no wait or flush here that it does not need or ask for.",
            "run_steps");
        writer->next = add_operations(writer, writer->next, -1);
    }
    text_add(writer->text, "}\n");
}

static void add_start_up(const Recorder *recorder, const ExportOptions *options, Text *text) {
    open_function(text, "Opens the devices, and makes what lasts from run to run.", "start_up");
    start_up_open(recorder, options, text);
    for (size_t i = 0; i < recorder->once.count; i++)
        add_statement(text, &recorder->once.items[i]);
    start_up_require(recorder, text);
    text_add(text, "}\n");
}

static void add_main(const Recorder *recorder, const ExportOptions *options, Text *text) {
    text_format(text,
                "\nint main(int argc, char **argv) {\n"
                "    begin(argc, argv, (Limits){.runs = %llu, .seconds = %.0f, .seconds_for_each = "
                "%.0f});\n"
                "    allocate_data();\n"
                "    start_up();\n"
                "    for (this_run = 0; begin_run(%#llx); this_run++) {\n"
                "        make_data();\n"
                "        set_up();\n"
                "        is_supported = true;\n"
                "        run_steps();\n"
                "        check_results();\n"
                "        tear_down();\n"
                "    }\n"
                "    end_with(BUG_ABSENT, \"the bug did not show in %%llu runs\", this_run);\n"
                "}\n",
                (unsigned long long)options->runs, options->seconds,
                ceil(options->timeout + recorder->allowance),
                (unsigned long long)recorder->plan->program->salt);
}

void functions_write(const Recorder *recorder, const ExportOptions *options, Text *text) {
    Writer writer = {recorder, recorder->run.items, recorder->run.items + recorder->run.count,
                     text};
    add_start_up(recorder, options, text);
    open_function(text, "What the objects and logs hold at first, and what the fills write.",
                  "make_data");
    add_phase(&writer, PHASE_IDLE);
    text_add(text, "}\n");
    open_function(text,
                  recorder->keeps_objects
                      ? "Fills the objects, which last from run to run, and waits for that."
                      : "Creates, shares and fills the objects, and waits for all of that.",
                  "set_up");
    add_phase(&writer, PHASE_SETUP);
    text_add(text, "}\n");
    add_steps(&writer);
    open_function(text, "Waits for everything. Then does each step on the CPU, and compares.",
                  "check_results");
    add_phase(&writer, PHASE_COMPARE);
    text_add(text, "}\n\nstatic void tear_down(void) {\n");
    text_add(text, recorder->gates.count ? "    await_all_gates();\n" : "");
    add_phase(&writer, PHASE_TEARDOWN);
    text_add(text, recorder->plan->program->measures_leaks ? "    check_for_leaks();\n" : "");
    text_add(text, options->memory_limit ? "    check_memory();\n" : "");
    text_add(text, "}\n");
    add_main(recorder, options, text);
}
