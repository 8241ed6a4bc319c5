/* Puts the exported file together: headers, helpers, variables, functions and kernels. */
#include "driver/export/recorder.h"

#include "driver/backend/backend.h"
#include "driver/exec/call_catalog.h"
#include "driver/export/runtime.h"
#include "kernels/sources.h"

#include <stdlib.h>

/* The model is faster when it is optimized, but a long function then takes minutes to compile. */
enum { MOST_OPTIMIZED_OPERATIONS = 500 };

/* A header is included, and its library linked, if the file has the word. */
static const struct {
    const char *word, *lines, *flags;
} headers[] = {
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
};

static void add_headers(const Vocabulary *vocabulary, Exported *exported) {
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (!vocabulary_has_any(vocabulary, headers[i].word))
            continue;
        text_add(&exported->code, headers[i].lines);
        text_add(&exported->flags, headers[i].flags);
    }
}

/* What runtime/cuda.inc and runtime/cl.inc look up. */
static void add_lists(const Recorder *recorder, const Vocabulary *vocabulary, Text *text) {
    const char *start = "\n#define CUDA_CALLS(X)";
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
        text_format(text, " \\\n    X(%s, %s, \\\n      %s)", call->result_type, call->name,
                    call->argument_types);
    }
    text_add(text, recorder->extensions.count ? "\n" : "");
}

static void add_variables(const Symbols *symbols, const Indices *used, Text *text) {
    bool *declared = memory_zeroed(used->count, sizeof(bool));
    for (size_t i = 0; i < used->count; i++) {
        const char *type = symbols->items[used->items[i]].type;
        int base = (int)strcspn(type, "*");
        if (declared[i])
            continue;
        text_format(text, "static %.*s", base - (type[base] == '*'), type);
        for (size_t j = i; j < used->count; j++) {
            const Symbol *symbol = &symbols->items[used->items[j]];
            if (strcmp(symbol->type, type) != 0)
                continue;
            text_format(text, "%s %s%s", j == i ? "" : ",", type + base, symbol->text);
            declared[j] = true;
        }
        text_add(text, ";\n");
    }
    free(declared);
    text_add(text, "\nstatic void allocate_data(void) {\n");
    for (size_t i = 0; i < used->count; i++) {
        const Symbol *block = &symbols->items[used->items[i]];
        if (block->size)
            text_format(text, "    %s = allocate(%zu);\n", block->text, block->size);
    }
    text_add(text, "}\n");
}

static void add_kernel(const char *name, const char *source, Text *text) {
    text_add(text, "\n");
    if (source == source_launch_ptx)
        text_format(text,
                    "#if 0 /* The PTX below is what nvcc -arch=compute_75 -ptx makes of this, with "
                    "the types above. */\n%s#endif\n",
                    strstr(source_launch_cu, "template"));
    c_text_define(name, source, text);
}

/* The words that the declarations will have, which may need helpers too. */
static void read_declarations(const Recorder *recorder, const char *functions,
                              Vocabulary *vocabulary) {
    for (size_t index; (index = symbols_next(&functions)) != SIZE_MAX;) {
        vocabulary_read(vocabulary, recorder->symbols.items[index].type);
        vocabulary_read(vocabulary, recorder->symbols.items[index].size ? "allocate" : "");
    }
    for (size_t i = 0; i < recorder->extensions.count; i++)
        vocabulary_read(vocabulary, recorder->extensions.items[i].call->argument_types);
}

static void assemble(Recorder *recorder, const ExportOptions *options, Exported *exported) {
    Text functions = {0};
    Text support = {0};
    Text own = {0};
    Text kernels = {0};
    Vocabulary vocabulary = {0};
    Indices used = {0};
    exported->timeout = options->timeout + recorder->allowance;
    functions_write(recorder, options, &functions);
    vocabulary_read(&vocabulary, functions.bytes);
    read_declarations(recorder, functions.bytes, &vocabulary);
    runtime_select(&vocabulary, &support);
    symbols_settle(&recorder->symbols, functions.bytes, support.bytes, &used);

    text_add(&own, "\n/* ---- The program ---- */\n\n");
    for (size_t i = 0; i < recorder->sources.count; i++) {
        const char *name = source_name(recorder->sources.items[i]);
        if (!vocabulary_has_any(&vocabulary, name))
            continue;
        text_format(&own, "extern const char %s[];\n", name);
        add_kernel(name, recorder->sources.items[i], &kernels);
    }
    add_variables(&recorder->symbols, &used, &own);
    symbols_resolve(&recorder->symbols, functions.bytes, &own);

    text_add(&exported->flags, recorder->plan->count <= MOST_OPTIMIZED_OPERATIONS ? " -O1" : "");
    add_headers(&vocabulary, exported);
    text_add(&exported->code, "\n/* ---- Helpers ---- */\n");
    add_lists(recorder, &vocabulary, &exported->code);
    text_add(&exported->code, support.bytes);
    c_text_wrap(own.bytes, &exported->code);
    if (kernels.size)
        text_format(&exported->code, "\n/* ---- Kernels ---- */\n%s", kernels.bytes);
    vocabulary_free(&vocabulary);
    free(used.items);
    text_free(&functions);
    text_free(&support);
    text_free(&own);
    text_free(&kernels);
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

bool export_program(const Program *program, const ExportOptions *options, Exported *exported,
                    Error *error) {
    Plan plan;
    Recorder recorder;
    *exported = (Exported){0};
    plan_build(&plan, program, program->check);
    recorder_init(&recorder, &plan);
    if (can_export(&plan, options, &recorder.error))
        dry_run(&recorder, options->platform);
    bool is_written = !*recorder.error.message;
    if (is_written)
        assemble(&recorder, options, exported);
    *error = recorder.error;
    recorder_free(&recorder);
    plan_free(&plan);
    return is_written;
}
