/* Puts the exported file together: headers, helpers, variables, functions and kernels. */
#include "driver/export/recorder.h"

#include "base/process.h"
#include "base/status.h"
#include "driver/exec/call_catalog.h"
#include "driver/export/error_names.h"
#include "driver/export/runtime.h"
#include "kernels/sources.h"
#include "program/validate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The model is faster when it is optimized, but a long function then takes minutes to compile. */
enum { MOST_OPTIMIZED_OPERATIONS = 500 };
enum { MOST_ARRAY_BYTES = 256 << 20 };

/* A header is included, and its library linked, if the file has one of the words. */
typedef struct {
    const char *word, *lines, *flags;
} Header;

static const Header plain_headers[] = {
    {"main", "#define _GNU_SOURCE\n", ""},
    {"cl_platform_id", "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n",
     " -l:libOpenCL.so.1"},
    {"eglInitialize", "#include <epoxy/egl.h>\n", " -lepoxy"},
    {"mallinfo2", "#include <dlfcn.h>\n#include <glob.h>\n#include <malloc.h>\n", " -ldl"},
    {"pollfd", "#include <errno.h>\n#include <poll.h>\n", ""},
    {"isnormal NAN INFINITY", "#include <math.h>\n", ""},
    {"pthread_create", "#include <pthread.h>\n", " -pthread"},
    {"main", "#include <signal.h>\n", ""},
    {"va_list", "#include <stdarg.h>\n", ""},
    {"bool", "#include <stdbool.h>\n", ""},
    {"main", "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n", ""},
    {"time_t timespec", "#include <time.h>\n", ""},
    {"main", "#include <unistd.h>\n", ""},
    {NULL},
};

static const Header usual_headers[] = {
    {"main",
     "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <execinfo.h>\n#include <pthread.h>\n"
     "#include <signal.h>\n#include <stdarg.h>\n#include <stdatomic.h>\n#include "
     "<stdbool.h>\n#include <stdint.h>\n"
     "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n#include "
     "<unistd.h>\n",
     " -pthread -ldl"},
    {"isnormal NAN INFINITY", "#include <math.h>\n", ""},
    {"mallinfo2", "#include <glob.h>\n#include <malloc.h>\n", ""},
    {"pollfd", "#include <errno.h>\n#include <poll.h>\n", ""},
    {"note_gl_device", "\n#include <epoxy/egl.h>\n#include <epoxy/gl.h>\n", " -lepoxy"},
    {"x_display", "#include <epoxy/glx.h>\n#include <sys/prctl.h>\n", " -lX11"},
    /* The loader has the plain name only where its development package is installed. */
    {"cl_device",
     "\n#define CL_TARGET_OPENCL_VERSION 300\n#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n"
     "#include <CL/cl.h>\n#include <CL/cl_egl.h>\n#include <CL/cl_gl.h>\n",
     " -l:libOpenCL.so.1"},
    {"cuda_device", "\n#include <cuda.h>\n", " -I/usr/local/cuda/include"},
    {"cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage", "#include <cudaGL.h>\n", ""},
    {"CUeglFrame CUeglStreamConnection", "#include <cudaEGL.h>\n", ""},
    {"vk_device", "\n#include <sys/resource.h>\n#include <vulkan/vulkan_core.h>\n", " -lvulkan"},
    {"gbm",
     "\n#include <errno.h>\n#include <fcntl.h>\n#include <gbm.h>\n#include <glob.h>\n#include "
     "<linux/dma-buf.h>\n"
     "#include <sys/ioctl.h>\n#include <sys/mman.h>\n",
     " -lgbm"},
    {NULL},
};

static void add_headers(const Header *headers, const Vocabulary *vocabulary, Exported *exported) {
    for (size_t i = 0; headers[i].word; i++) {
        if (!vocabulary_has_any(vocabulary, headers[i].word))
            continue;
        text_add(&exported->code, headers[i].lines);
        text_add(&exported->flags, headers[i].flags);
    }
}

/* What runtime/cuda.inc and runtime/cl.inc look up. */
static void add_lists(const Recorder *recorder, const Vocabulary *vocabulary, Text *text) {
    const char *start = "\n#define CUDA_CALLS(X)";
    if (vocabulary_has_any(vocabulary, "cuCtxCreate_v2"))
        text_add(text, "\nCUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice); "
                       "/* each Toolkit's own differs */\n");
    for (size_t i = 0; i < vocabulary->count; i++) {
        const char *word = vocabulary->items[i].word;
        if (call_catalog_api(word) != API_CUDA)
            continue;
        text_format(text, "%s \\\n    X(%s)", start, word);
        start = "";
    }
    text_add(text, *start ? "" : "\n");
    text_add(text, recorder->extensions.count ? "\n#define CL_EXTENSIONS(X)" : "");
    for (size_t i = 0; i < recorder->extensions.count; i++) {
        const Call *call = recorder->extensions.items[i].call;
        Text types = {0};
        text_add(&types, call->argument_types);
        c_text_replace(&types, ", cl_uint, const cl_event *",
                       ", \\\n      cl_uint, const cl_event *");
        text_format(text, " \\\n    X(%s, %s, \\\n      %s)", call->result_type, call->name,
                    types.bytes);
        text_free(&types);
    }
    text_add(text, recorder->extensions.count ? "\n" : "");
}

/* The short form's blocks are arrays, unless a compiler could not address them. */
static bool has_arrays(const Recorder *recorder) {
    return recorder->options->form != FORM_FULL &&
           validate_cost(recorder->plan->program).memory <= MOST_ARRAY_BYTES;
}

/* In the struct, "b0_data" is "b0". Other names may be C's own. */
static int size_of_member(const char *name) {
    size_t stem = strspn(name + 1, "0123456789") + 1;
    bool is_of_object = strchr("btw", *name) && stem > 1 && strcmp(name + stem, "_data") == 0;
    return (int)(strlen(name) -
                 (is_of_object || strcmp(name, "fill_data") == 0 ? strlen("_data") : 0));
}

/* Each member is aligned as an array of its own would be, since a driver may look at that. */
static void add_pool(Symbols *symbols, const Indices *used, Text *text) {
    const char *start = "static struct {\n    _Alignas(16) uint8_t ";
    for (size_t i = 0; i < used->count; i++) {
        Symbol *block = &symbols->items[used->items[i]];
        if (!block->is_pooled)
            continue;
        char *member = string_format("data.%.*s", size_of_member(block->text), block->text);
        text_format(text, "%s%s[%zu]", start, member + strlen("data."), block->size);
        free(block->text);
        block->text = member;
        block->is_local = true;
        start = ", ";
    }
    text_add(text, *start == ',' ? ";\n} data;\n" : "");
}

static void add_variables(const Symbols *symbols, const Indices *used, bool as_arrays, Text *text) {
    bool *declared = memory_zeroed(used->count, sizeof(bool));
    for (size_t i = 0; i < used->count; i++) {
        const char *type = symbols->items[used->items[i]].type;
        int base = (int)strcspn(type, "*");
        if (declared[i] || symbols->items[used->items[i]].is_local)
            continue;
        text_format(text, "static %.*s", base - (type[base] == '*'), type);
        for (size_t j = i; j < used->count; j++) {
            const Symbol *symbol = &symbols->items[used->items[j]];
            if (strcmp(symbol->type, type) != 0 || symbol->is_local)
                continue;
            text_add(text, j == i ? " " : ", ");
            if (as_arrays && symbol->size)
                text_format(text, "%s[%zu]", symbol->text, symbol->size);
            else
                text_format(text, "%s%s", type + base, symbol->text);
            declared[j] = true;
        }
        text_add(text, ";\n");
    }
    free(declared);
    if (as_arrays)
        return;
    text_add(text, "\nstatic void allocate_data(void) {\n");
    for (size_t i = 0; i < used->count; i++) {
        const Symbol *block = &symbols->items[used->items[i]];
        if (block->size)
            text_format(text, "    %s = allocate(%zu);\n", block->text, block->size);
    }
    text_add(text, "}\n");
}

/* PTX is a compiler's output, and stays as it is. */
static void shorten_kernels(const Recorder *recorder, const char *functions, Text *sources) {
    for (size_t i = 0; i < recorder->sources.count; i++)
        if (recorder->sources.items[i] != source_launch_ptx &&
            recorder_cuts(recorder, CUT_UNUSED_STATE))
            c_text_resolve_channel(functions, &sources[i]);
    for (bool goes_on = recorder_cuts(recorder, CUT_UNUSED_STATE); goes_on;) {
        Text users = {0};
        text_add(&users, functions);
        for (size_t i = 0; i < recorder->sources.count; i++)
            text_add(&users, text_string(&sources[i]));
        goes_on = false;
        for (size_t i = 0; i < recorder->sources.count; i++)
            if (recorder->sources.items[i] != source_launch_ptx)
                goes_on |= c_text_drop_unused(users.bytes, &sources[i]);
        text_free(&users);
    }
}

/* Those that the functions name. */
static void add_kernels(const Recorder *recorder, const char *functions,
                        const Vocabulary *vocabulary, Text *declarations, Text *text) {
    Text *sources = memory_zeroed(recorder->sources.count, sizeof(Text));
    for (size_t i = 0; i < recorder->sources.count; i++)
        if (vocabulary_has_any(vocabulary, source_name(recorder->sources.items[i])))
            text_add(&sources[i], recorder->sources.items[i]);
    shorten_kernels(recorder, functions, sources);
    for (size_t i = 0; i < recorder->sources.count; i++) {
        const char *name = source_name(recorder->sources.items[i]);
        if (!vocabulary_has_any(vocabulary, name))
            continue;
        text_format(declarations, "extern const char %s[];\n", name);
        text_add(text, "\n");
        if (recorder->sources.items[i] == source_launch_ptx)
            text_format(
                text,
                "#if 0 /* The PTX below is what nvcc -arch=compute_75 -ptx makes of this, with "
                "the types above. */\n%s#endif\n",
                strstr(source_launch_cu, "template"));
        c_text_define(name, text_string(&sources[i]), text);
        text_free(&sources[i]);
    }
    free(sources);
}

/* The words that the declarations will have, which may need helpers too. */
static void read_declarations(const Recorder *recorder, const char *functions,
                              Vocabulary *vocabulary) {
    for (size_t index; (index = symbols_next(&functions)) != SIZE_MAX;) {
        vocabulary_read(vocabulary, recorder->symbols.items[index].type);
        vocabulary_read(vocabulary, recorder->symbols.items[index].size && !has_arrays(recorder)
                                        ? "allocate"
                                        : "");
    }
    for (size_t i = 0; i < recorder->extensions.count; i++)
        vocabulary_read(vocabulary, recorder->extensions.items[i].call->argument_types);
}

/* The parts of a file. In the short form, the bug's calls come before all that they can. */
typedef struct {
    Text top, bottom; /* the program's functions, with marks for their variables */
    Text ahead;       /* what `top` needs to know of the helpers */
    Text helpers;
    Text variables, kernels;
    Vocabulary vocabulary; /* of all these */
} Parts;

static void write_parts(Recorder *recorder, Parts *parts) {
    bool is_full = recorder->options->form == FORM_FULL;
    Indices used = {0};
    if (is_full)
        functions_write(recorder, &parts->top);
    else
        short_form_write(recorder, has_arrays(recorder), &parts->top, &parts->bottom);
    char *functions = string_format("%s%s", parts->top.bytes, text_string(&parts->bottom));
    vocabulary_read(&parts->vocabulary, functions);
    read_declarations(recorder, functions, &parts->vocabulary);
    runtime_select(&parts->vocabulary, recorder->is_plain, error_names_any(recorder->options->ways),
                   &parts->helpers);
    error_names_insert(recorder->options->ways, &parts->helpers);
    symbols_settle(&recorder->symbols, functions, parts->helpers.bytes, &used);
    add_kernels(recorder, functions, &parts->vocabulary, &parts->variables, &parts->kernels);
    add_pool(&recorder->symbols, &used, &parts->variables);
    add_variables(&recorder->symbols, &used, has_arrays(recorder), &parts->variables);
    if (!is_full) {
        /* The plain harness has all its macros in one place. */
        char *users = string_format("%s%s%s", recorder->is_plain ? "NEED CHECK call_failed " : "",
                                    text_string(&parts->variables), parts->top.bytes);
        runtime_hoist(users, &parts->helpers, &parts->ahead);
        free(users);
    }
    free(functions);
    free(used.items);
}

static void add_functions(const Recorder *recorder, const Text *functions, Text *code) {
    Text resolved = {0};
    symbols_resolve(&recorder->symbols, text_string(functions), &resolved);
    if (recorder->options->form == FORM_SHORT)
        short_spelling_roll_loops(&resolved);
    if (recorder->options->form != FORM_FULL)
        short_spelling_drop_zeros(&resolved);
    c_text_wrap(text_string(&resolved), code);
    text_free(&resolved);
}

/* The C library reads its tunables only as a process starts. */
static void add_restart(const char *tunables, Text *code) {
    text_format(
        code,
        "\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n\n"
        "/* The bug shows only if freed memory is overwritten. */\n"
        "__attribute__((constructor)) static void start_again(int count, char **arguments) {\n"
        "    const char *tunables = \"%s\";\n"
        "    const char *old = getenv(\"GLIBC_TUNABLES\");\n"
        "    if (!count || (old && strcmp(old, tunables) == 0))\n"
        "        return;\n"
        "    setenv(\"GLIBC_TUNABLES\", tunables, 1);\n"
        "    execv(\"/proc/self/exe\", arguments);\n"
        "}\n",
        tunables);
}

static void assemble(Recorder *recorder, Exported *exported) {
    bool is_full = recorder->options->form == FORM_FULL;

    Text *code = &exported->code;
    Parts parts = {0};
    exported->timeout = recorder->options->timeout + recorder->allowance;
    write_parts(recorder, &parts);
    bool is_plain = recorder->is_plain;
    text_add(&exported->flags,
             !is_plain && recorder->plan->count <= MOST_OPTIMIZED_OPERATIONS ? " -O1" : "");
    add_headers(is_plain ? plain_headers : usual_headers, &parts.vocabulary, exported);
    text_add(code, is_full ? "\n/* ---- Helpers ---- */\n" : "");
    add_lists(recorder, &parts.vocabulary, code);
    if (is_full)
        text_format(code, "%s\n/* ---- The program ---- */\n\n", parts.helpers.bytes);
    else
        text_format(code, "\n%s", text_string(&parts.ahead));
    c_text_wrap(text_string(&parts.variables), code);
    add_functions(recorder, &parts.top, code);
    text_add(code, is_full ? "" : text_string(&parts.helpers));
    add_functions(recorder, &parts.bottom, code);
    if (recorder->options->tunables)
        add_restart(recorder->options->tunables, code);
    if (parts.kernels.size)
        text_format(code, "\n/* ---- Kernels ---- */\n%s", parts.kernels.bytes);
    vocabulary_free(&parts.vocabulary);
    Text *const texts[] = {&parts.top,     &parts.bottom,    &parts.ahead,
                           &parts.helpers, &parts.variables, &parts.kernels};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}

static bool needs_egl(const Program *program) {
    AbilitySet abilities = 0;
    bool needs = false;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        needs |= bridge_set_has(program_bridges(program), bridge) && bridges[bridge].egl;
    for (size_t i = 0; i < program->object_count; i++)
        needs |= program->objects[i].egl_image;
    for (size_t i = 0; i < program->step_count; i++)
        abilities |= (AbilitySet)1 << actions[program->steps[i].action].needs;
    return needs || abilities & (ABLE(EGL_FENCES) | ABLE(NATIVE_FENCES) | ABLE(EGL_SYNC_FROM_CL));
}

static bool can_export(const Plan *plan, const ExportOptions *options, Error *error) {
    Capabilities unlimited = capabilities_unlimited();
    if (!HAVE_CUDA && program_used_apis(plan->program) >> API_CUDA & 1U)
        return error_set(error, 0,
                         "it uses CUDA, and this Fencepost was built without the CUDA Toolkit: %s",
                         backend_CUDA.advice);
    if (plan->count > MAX_EXPORTED_OPERATIONS)
        return error_set(
            error, 0,
            "it runs %zu steps and witnesses, and export writes at most %d: minimize it, "
            "or lower its repeat counts",
            plan->count, MAX_EXPORTED_OPERATIONS);
    if (!capabilities_suffice(&unlimited, plan->program, NULL, NULL))
        return error_set(error, 0, "no device can run it: replay says what it needs");
    return options->platform != PLATFORM_GLX || !needs_egl(plan->program) ||
           error_set(error, 0,
                     "it needs EGL, and the GL platform is glx: choose another with --gl-platform");
}

static bool export_here(const Program *original, const ExportOptions *options, Exported *exported,
                        Error *error) {
    Program program = *original;
    Plan plan;
    Recorder recorder;
    program.check = options->cuts & CUT_WITNESSES ? CHECK_END : program.check;
    plan_build(&plan, &program, program.check);
    uint8_t *plain_data = options->cuts & CUT_RANDOM_DATA ? short_plan_plain_fills(&plan) : NULL;
    recorder_init(&recorder, &plan, options);
    if (can_export(&plan, options, &recorder.error))
        dry_run(&recorder, options->platform);
    bool is_written = !*recorder.error.message;
    if (is_written && options->form == FORM_TRACE)
        dry_trace_write(&recorder, &exported->code);
    else if (is_written)
        assemble(&recorder, exported);
    *error = recorder.error;
    recorder_free(&recorder);
    plan_free(&plan);
    free(plain_data);
    return is_written;
}

/* What the child sends. Its flags and then its code follow. */
typedef struct {
    Error error;
    double timeout;
    size_t flags_size;
} Reply;

__attribute__((noreturn)) static void reply_to(int descriptor, const Program *program,
                                               const ExportOptions *options) {
    Exported exported = {0};
    Reply reply = {0};
    FILE *stream = fdopen(descriptor, "w");
    export_here(program, options, &exported, &reply.error);
    reply.timeout = exported.timeout;
    reply.flags_size = exported.flags.size;
    bool is_sent =
        stream && fwrite(&reply, sizeof reply, 1, stream) &&
        fprintf(stream, "%s%s", text_string(&exported.flags), text_string(&exported.code)) >= 0 &&
        fclose(stream) == 0;
    _exit(is_sent ? STATUS_CLEAN : STATUS_OWN_FAILURE);
}

bool export_program(const Program *program, const ExportOptions *options, Exported *exported,
                    Error *error) {
    int ends[2];
    int status = 0;
    char bytes[1 << 14];
    Text all = {0};
    Reply reply;
    *exported = (Exported){0};
    if (pipe2(ends, O_CLOEXEC) != 0)
        fatal("cannot make a pipe: %s", strerror(errno));
    pid_t child = process_fork("the dry run");
    if (!child)
        reply_to(ends[1], program, options);
    close(ends[1]);
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(ends[0], bytes, sizeof bytes))) > 0;)
        text_append(&all, bytes, (size_t)size);
    close(ends[0]);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (status || all.size < sizeof reply) {
        text_free(&all);
        return error_set(error, 0, "its dry run did not finish");
    }
    memcpy(&reply, all.bytes, sizeof reply);
    *error = reply.error;
    exported->timeout = reply.timeout;
    text_append(&exported->flags, all.bytes + sizeof reply, reply.flags_size);
    text_add(&exported->code, all.bytes + sizeof reply + reply.flags_size);
    text_free(&all);
    return !*error->message;
}

void exported_free(Exported *exported) {
    text_free(&exported->code);
    text_free(&exported->flags);
}
