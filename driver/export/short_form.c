/* Lays the short form out: one function with the bug's calls, and a `main` that loops over it. */
#include "driver/export/recorder.h"

#include "driver/export/c_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static unsigned driver_apis(const Recorder *recorder) {
    return program_used_apis(recorder->plan->program) >> FIRST_DRIVER_API << FIRST_DRIVER_API;
}

/* The plain harness watches only the runs, and not the opening of a device. */
static bool is_bug_in_run(const Recorder *recorder) {
    const char *call = recorder->options->faulty_call;
    for (size_t i = 0; call && i < recorder->run.count; i++)
        if (strstr(recorder->run.items[i].text, call))
            return true;
    return !call;
}

static bool can_be_plain(const Recorder *recorder) {
    const ExportOptions *options = recorder->options;
    const Program *program = recorder->plan->program;
    unsigned used = driver_apis(recorder);
    bool is_on_egl =
        options->platform == PLATFORM_DEVICE || options->platform == PLATFORM_SURFACELESS;
    return is_bug_in_run(recorder) && recorder_cuts(recorder, CUT_HARNESS) &&
           (used == 1U << API_CL || (used == 1U << API_GL && is_on_egl)) &&
           !(program_bridges(program) & ~(ONLY(GL_GL) | ONLY(CL_HOST))) && !options->memory_limit &&
           !(options->refused_call && strcmp(options->refused_call, "exit") == 0);
}

/* Adds the lines after a blank one, if there are any. */
static void add_paragraph(Text *paragraph, Text *text) {
    if (paragraph->size)
        text_format(text, "%s%s", text->bytes[text->size - 2] == '{' ? "" : "\n", paragraph->bytes);
    text_clear(paragraph);
}

/* The start-up of most OpenCL programs makes a context and a queue, and nothing else. Those two are
 * then local to `main`, which passes them on. */
typedef struct {
    const Statement *context, *queue; /* both NULL otherwise */
} Locals;

static bool uses_variable(const char *text, size_t variable) {
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        if (index == variable)
            return true;
    return false;
}

static bool is_used_in_run(const Recorder *recorder, const Statement *maker) {
    const char *text = maker->text;
    size_t made = symbols_next(&text);
    for (size_t i = 0; i < recorder->run.count; i++)
        if (uses_variable(recorder->run.items[i].text, made))
            return true;
    return false;
}

static Locals find_locals(const Recorder *recorder) {
    Locals locals = {0};
    if (!recorder->is_plain || plan_is_threaded(recorder->plan))
        return locals;
    for (size_t i = 0; i < recorder->run.count; i++)
        if (strstr(recorder->run.items[i].text, "cl_device"))
            return locals;
    for (const Statement *next = recorder->once.items;
         next < recorder->once.items + recorder->once.count; next++) {
        bool is_needed = string_starts_with(next->text, "NEED(");
        if (is_needed && !locals.context && strstr(next->text, "= clCreateContext("))
            locals.context = next;
        else if (is_needed && !locals.queue && strstr(next->text, "= clCreateCommandQueue("))
            locals.queue = next;
        else if (*next->text)
            return (Locals){0};
    }
    return locals.context && locals.queue && is_used_in_run(recorder, locals.context) &&
                   is_used_in_run(recorder, locals.queue)
               ? locals
               : (Locals){0};
}

/* Adds the variable that a statement "NEED(x = ...);" makes. */
static void add_made(const Statement *statement, Text *text) {
    const char *name = statement->text + strlen("NEED(");
    text_append(text, name, strcspn(name, " "));
}

/* The parameters of `reproduce` if `is_typed`, or else its arguments. */
static void add_locals(Locals locals, bool is_typed, Text *text) {
    if (!locals.queue) {
        text_add(text, is_typed ? "void" : "");
        return;
    }
    text_add(text, is_typed ? "cl_context " : "");
    add_made(locals.context, text);
    text_add(text, is_typed ? ", cl_command_queue " : ", ");
    add_made(locals.queue, text);
}

static void define_local(Recorder *recorder, const Statement *statement, Text *text) {
    const char *rest = statement->text;
    Symbol *made = &recorder->symbols.items[symbols_next(&rest)];
    made->is_local = true;
    text_format(text, "    %s %.*s;\n", made->type,
                (int)(strlen(statement->text) - strlen("NEED();")),
                statement->text + strlen("NEED("));
}

static void add_reproduce(const Recorder *recorder, Locals locals, Text *top) {
    /* A few calls are read at a glance, and need no paragraphs. */
    enum { FEW_STEPS = 1 };
    bool has_paragraphs =
        recorder->plan->step_count > FEW_STEPS || driver_apis(recorder) != 1U << API_CL;
    Text body = {0};
    Text part = {0};
    text_add(&body, "\nstatic void reproduce(");
    add_locals(locals, true, &body);
    text_add(&body, ") {\n");
    const Statement *next = functions_add_phase(recorder, recorder->run.items, PHASE_SETUP, &part);
    text_add(&part, recorder->is_plain ? "" : "    is_supported = true;\n");
    if (has_paragraphs)
        add_paragraph(&part, &body);
    next = functions_add_steps(recorder, next, top, &part);
    if (has_paragraphs)
        add_paragraph(&part, &body);
    next = functions_add_phase(recorder, next, PHASE_COMPARE, &part);
    functions_add_tear_down(recorder, next, &part);
    add_paragraph(&part, &body);
    text_format(top, "%s}\n", body.bytes);
    text_free(&body);
    text_free(&part);
}

/* The device is the one that the environment names, or else one whose name starts as that of the
 * device on record, or else the first, which is the hardware. */
static void add_wish(const char *variable, const char *seen_on, const char *otherwise, Text *text) {
    size_t size = 0;
    while (seen_on && isalnum((unsigned char)seen_on[size]))
        size++;
    text_format(text, "    const char *wish = getenv(\"%s\")", variable);
    if (size || otherwise)
        text_format(text, " ? getenv(\"%s\") : \"%.*s\"", variable, (int)MIN(size, 32),
                    size ? seen_on : otherwise);
    text_add(text, ";\n");
}

static void add_opening_of_cl(Recorder *recorder, Locals locals, Text *text) {
    Text opening = {0};
    add_wish("CL_DEVICE", recorder->options->devices[API_CL], NULL, text);
    text_add(&opening,
             "    cl_platform_id platforms[16] = {NULL};\n"
             "    char name[256] = \"\";\n"
             "    clGetPlatformIDs(16, platforms, NULL);\n"
             "    for (int i = 15; i >= 0 && !(cl_device && wish && strcasestr(name, wish)); i--)\n"
             "        if (platforms[i] && !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, "
             "&cl_device, NULL))\n"
             "            clGetDeviceInfo(cl_device, CL_DEVICE_NAME, sizeof name, name, NULL);\n");
    if (locals.queue) {
        text_add(text, "    cl_device_id device = NULL;\n");
        define_local(recorder, locals.context, &opening);
        define_local(recorder, locals.queue, &opening);
        c_text_replace(&opening, "cl_device", "device");
    }
    text_format(text, "%s    NEED(%s", opening.bytes, locals.queue ? "" : "cl_device");
    if (locals.queue)
        add_made(locals.queue, text);
    text_add(text, " && (!getenv(\"CL_DEVICE\") || strcasestr(name, wish)));\n");
    text_free(&opening);
}

/* Returns the first statement of the start-up that has the text, and leaves it out from then on.
 * The caller frees it. */
static char *take(Recorder *recorder, const char *piece) {
    for (Statement *next = recorder->once.items; next < recorder->once.items + recorder->once.count;
         next++) {
        if (!strstr(next->text, piece))
            continue;
        char *inner = string_format("%.*s", (int)(strlen(next->text) - strlen("EGL();")),
                                    next->text + strlen("EGL("));
        *next->text = '\0';
        return inner;
    }
    return memory_copy_string("");
}

/* Returns the type to declare it with, if no statement that is left has the context. */
static const char *make_context_local(Recorder *recorder, const char *create) {
    const Statements *const lists[] = {&recorder->once, &recorder->run, &recorder->thread_starts};
    size_t context = symbols_next(&create);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            if (uses_variable(lists[i]->items[j].text, context))
                return "";
    recorder->symbols.items[context].is_local = true;
    return "EGLContext ";
}

/* The program's first context is the one that is tried on each device. If no device has the name
 * on record, a second round takes the first. */
static void add_opening_of_gl(Recorder *recorder, Text *text) {
    const char *seen_on = recorder->options->devices[API_GL];
    char *bind = take(recorder, "eglBindAPI(");
    char *create = take(recorder, "eglCreateContext(");
    char *enter = take(recorder, "eglMakeCurrent(");
    bool is_surfaceless = recorder->options->platform == PLATFORM_SURFACELESS;
    bool has_two_rounds = seen_on && isalnum((unsigned char)*seen_on);
    add_wish("GL_DEVICE", seen_on, "", text);
    text_format(text,
                "    const char *name = NULL;\n"
                "    void *devices[16] = {NULL};\n"
                "    EGLint count = %d;\n"
                "    NEED(epoxy_has_egl() && epoxy_has_egl_extension(NULL, \"%s\"));\n"
                "%s",
                is_surfaceless,
                is_surfaceless ? "EGL_MESA_platform_surfaceless" : "EGL_EXT_platform_device",
                is_surfaceless ? "" : "    eglQueryDevicesEXT(16, devices, &count);\n");
    text_add(text,
             has_two_rounds
                 ? "    for (int i = 0; i < 2 * count && !(name && (i > count || strcasestr(name, "
                   "wish))); i++) {\n"
                   "        name = NULL;\n"
                 : "    for (int i = 0; i < count && !(name && strcasestr(name, wish)); i++) {\n");
    text_format(text,
                "        egl_display = eglGetPlatformDisplayEXT(%s, devices[%s], NULL);\n"
                "        if (!eglInitialize(egl_display, NULL, NULL) || !%s)\n"
                "            continue;\n"
                "        %s%s;\n"
                "        if (%.*s && %s)\n"
                "            name = (const char *)glGetString(GL_RENDERER);\n"
                "    }\n"
                "    NEED(name && %s);\n",
                is_surfaceless ? "EGL_PLATFORM_SURFACELESS_MESA" : "EGL_PLATFORM_DEVICE_EXT",
                has_two_rounds ? "i % count" : "i", bind, make_context_local(recorder, create),
                create, (int)strcspn(create, " "), create, enter,
                has_two_rounds ? "(!getenv(\"GL_DEVICE\") || strcasestr(name, wish))"
                               : "strcasestr(name, wish)");
    free(bind);
    free(create);
    free(enter);
}

static bool has_word(const Text *text, const char *words) {
    Vocabulary vocabulary = {0};
    vocabulary_read(&vocabulary, text_string(text));
    bool found = vocabulary_has_any(&vocabulary, words);
    vocabulary_free(&vocabulary);
    return found;
}

static void add_plain_loop(const Recorder *recorder, Locals locals, const Text *top, Text *text) {
    const ExportOptions *options = recorder->options;
    unsigned long long salt = recorder->plan->program->salt;
    text_add(text, "    for (int number = SIGILL; number <= SIGALRM; number++)\n"
                   "        signal(number, on_signal);\n");
    if (options->seconds > 0)
        text_format(text, "    time_t end = time(NULL) + %.0f;\n", options->seconds);
    text_format(text, "    for (long run = 0; run < runs%s; run++) {\n",
                options->seconds > 0 ? " && (argc > 1 || run < 2 || time(NULL) <= end)" : "");
    if (has_word(top, "make_pattern") && recorder->has_literal)
        text_format(text, "        salt = %#llx;\n", salt);
    else if (has_word(top, "make_pattern"))
        text_format(text, "        salt = run %% 2 ? mix(%#llx, run) : %#llx;\n", salt, salt);

    text_add(text, has_word(top, "this_run check_for_leaks") ? "        this_run = run;\n" : "");
    text_add(text, "        alarm(seconds);\n"
                   "        reproduce(");
    add_locals(locals, false, text);
    text_add(text, ");\n    }\n"
                   "    END(0, \"PASS: the bug did not show on %s\\n\", name);\n"
                   "}\n");
}

static bool once_has(const Recorder *recorder, const char *piece) {
    for (size_t i = 0; i < recorder->once.count; i++)
        if (strstr(recorder->once.items[i].text, piece))
            return true;
    return false;
}

static void add_plain_main(Recorder *recorder, Locals locals, bool has_arrays, const Text *top,
                           Text *text) {
    const ExportOptions *options = recorder->options;
    text_format(text,
                "\nint main(int argc, char **argv) {\n"
                "    long runs = argc > 1 ? atol(argv[1]) : %llu, seconds = %.0f;\n"
                "    if (runs < 1 || argc > 3 || (argc > 2 && sscanf(argv[2], \"%%ld\", &seconds) "
                "!= 1))\n"
                "        END(2, \"usage: %%s [RUNS [SECONDS]]\\n\", argv[0]);\n%s",
                (unsigned long long)options->runs, ceil(options->timeout + recorder->allowance),
                has_arrays ? "" : "    allocate_data();\n");
    if (driver_apis(recorder) == 1U << API_CL)
        add_opening_of_cl(recorder, locals, text);
    else
        add_opening_of_gl(recorder, text);
    if (strstr(top->bytes, "EXT(") || strstr(top->bytes, "OES(") ||
        strstr(top->bytes, "Sync(egl") || strstr(top->bytes, "eglCreateImage("))
        text_add(text, "    epoxy_set_resolver_failure_handler(on_missing_function);\n");
    for (size_t i = 0; i < recorder->once.count; i++)
        if (*recorder->once.items[i].text && !locals.queue)
            text_format(text, "    %s\n", recorder->once.items[i].text);
    start_up_require(recorder, text);
    add_plain_loop(recorder, locals, top, text);
    if (driver_apis(recorder) == 1U << API_GL && !has_word(top, "egl_display") &&
        !has_word(text, "require_egl as_egl_allows") && !once_has(recorder, "egl_display")) {
        c_text_replace(text, "        egl_display = ", "        void *display = ");
        c_text_replace(text, "egl_display", "display");
    }
}

void short_form_write(Recorder *recorder, bool has_arrays, Text *top, Text *bottom) {
    recorder->is_plain = can_be_plain(recorder);
    cuts_apply(recorder);
    short_spelling_apply(recorder, has_arrays);
    Locals locals = find_locals(recorder);
    add_reproduce(recorder, locals, top);
    if (recorder->is_plain) {
        add_plain_main(recorder, locals, has_arrays, top, bottom);
        return;
    }
    char *run = string_format("        salt = %#llx;\n        reproduce();\n",
                              (unsigned long long)recorder->plan->program->salt);
    bool keeps_salt = recorder->has_literal && has_word(top, "make_pattern");
    functions_add_start_up(recorder, bottom);
    functions_add_main(recorder, has_arrays ? "" : "    allocate_data();\n",
                       keeps_salt ? run : strchr(run, '\n') + 1, bottom);
    free(run);
}
