/* Runs a plan twice on devices that do not exist. The second run is the exported loop. What only
 * the first does, such as making contexts and building kernels, is the file's start-up. */
#include "driver/export/recorder.h"

#include "driver/bridges/opaque_fd.h"
#include "driver/cl/state.h"
#include "driver/exec/executor.h"
#include "driver/gl/state.h"

#if HAVE_CUDA
#include "driver/cuda/state.h"
#endif

#include <stdlib.h>

static bool has_wide_elements(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].element > sizeof(uint32_t))
            return true;
    return false;
}

/* The names are those of variables in runtime/. */
static void describe_fake_device(Device *device, const Program *program, Platform platform) {
    static GlDevice gl;
    static ClDevice cl;
    static Exporter exporter;
    Dispatch *dispatch = device->dispatch;
    Capabilities *capabilities = &device->description.capabilities;
    *capabilities = capabilities_unlimited();
    GlConfig gl_config = *capabilities_gl_config(capabilities, program);
    memset(capabilities->gl_configs, 0, sizeof capabilities->gl_configs);
    capabilities->gl_configs[platform][program->profile] = gl_config;
    capabilities->abilities = has_wide_elements(program) ? ABLE(CL_INT64) : 0;

    GlDisplay *display = &gl.displays[platform];
    *display = (GlDisplay){platform, .can_release_unflushed = true};
    if (platform == PLATFORM_GLX) {
        display->x = (void *)script_wide(dispatch, "x_display");
        display->config = (void *)script_wide(dispatch, "glx_config");
    } else {
        display->egl = (void *)script_wide(dispatch, "egl_display");
    }
    cl.platform = (void *)script_wide(dispatch, "cl_platform");
    cl.handle = (void *)script_wide(dispatch, "cl_device");
    cl.major_version = 3;
    exporter.handle = (void *)script_wide(dispatch, "vk_device");
    device->gl = &gl;
    device->cl = &cl;
    device->bridged[BRIDGE_OPAQUE_FD] = &exporter;
#if HAVE_CUDA
    static CudaDevice cuda;
    cuda.handle = script_narrow(dispatch, "cuda_device");
    device->cuda = &cuda;
#endif
}

static int compare_operations(const void *first, const void *second) {
    const Statement *a = first;
    const Statement *b = second;
    if (a->place.operation != b->place.operation)
        return a->place.operation < b->place.operation ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Threads write in any order, and the plan's is one in which they could have. */
static void put_in_order(Statements *run) {
    size_t first = 0;
    while (first < run->count && run->items[first].place.phase != PHASE_STEPS)
        first++;
    size_t end = first;
    while (end < run->count && run->items[end].place.phase == PHASE_STEPS)
        end++;
    if (end > first)
        qsort(run->items + first, end - first, sizeof(Statement), compare_operations);
}

static void keep(Statements *statements, const Statement *statement) {
    LIST_ADD(*statements, *statement);
    statements->items[statements->count - 1].text = memory_copy_string(statement->text);
}

/* What a thread has current in the first run, and what it has in the statements that were kept. */
typedef struct {
    const Statement *wanted[CURRENT_COUNT], *kept[CURRENT_COUNT];
} Currents;

static void catch_up(Currents *currents, Statements *statements) {
    for (Current i = CURRENT_API; i < CURRENT_COUNT; i++) {
        const Statement *wanted = currents->wanted[i];
        if (wanted && (!currents->kept[i] || strcmp(currents->kept[i]->text, wanted->text) != 0))
            keep(statements, wanted);
        currents->kept[i] = wanted;
    }
}

static bool are_alike(const Statement *a, const Statement *b) {
    return a->place.phase == b->place.phase && a->place.operation == b->place.operation &&
           symbols_alike(a->text, b->text);
}

/* Where objects are kept, the first run's set-up makes them, and is all a part of the start-up. */
static bool may_be_common(const Recorder *recorder, const Statement *statement) {
    return !statement->sets && !(recorder->keeps_objects && statement->place.phase <= PHASE_SETUP);
}

static const Statement *skip_uncommon(const Recorder *recorder, const Statement *next) {
    while (next < recorder->run.items + recorder->run.count && !may_be_common(recorder, next))
        next++;
    return next;
}

/* False if the second run does something that the first does not. */
static bool subtract(Recorder *recorder, const Statements *first) {
    Currents currents[MAX_THREADS] = {0};
    const Statement *end = recorder->run.items + recorder->run.count;
    const Statement *next = skip_uncommon(recorder, recorder->run.items);
    for (const Statement *own = first->items; own < first->items + first->count; own++) {
        if (own->sets) {
            currents[own->thread].wanted[own->sets] = own;
        } else if (next < end && are_alike(own, next)) {
            next = skip_uncommon(recorder, next + 1);
        } else {
            catch_up(&currents[0], &recorder->once);
            keep(&recorder->once, own);
        }
    }
    catch_up(&currents[0], &recorder->once);
    for (size_t thread = 1; thread < MAX_THREADS; thread++) {
        /* A thread ends each run with no GL context. */
        currents[thread].wanted[CURRENT_GL] = NULL;
        catch_up(&currents[thread], &recorder->thread_starts);
    }
    return next == end;
}

static void mark_variables(const char *text, bool *marks) {
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        marks[index] = true;
}

/* Drops the start-up's statements that only make what nothing uses. False if the loop uses a
 * variable of the first run, which are those below `first_count`, that the start-up does not set.
 */
static bool prune(Recorder *recorder, size_t first_count) {
    bool *needed = memory_zeroed(recorder->symbols.count, sizeof(bool));
    bool *provided = memory_zeroed(recorder->symbols.count, sizeof(bool));
    bool is_whole = true;
    for (size_t i = 0; i < recorder->run.count; i++)
        mark_variables(recorder->run.items[i].text, needed);
    for (size_t i = recorder->once.count; i-- > 0;) {
        Statement *statement = &recorder->once.items[i];
        const Symbol *made = symbols_find(&recorder->symbols, statement->dispensable);
        if (made && !needed[made - recorder->symbols.items])
            *statement->text = '\0';
        mark_variables(statement->text, needed);
        mark_variables(statement->text, provided);
    }
    for (size_t i = 0; i < first_count; i++)
        is_whole &= !needed[i] || provided[i];
    free(needed);
    free(provided);
    return is_whole;
}

static void run_once(Recorder *recorder, Executor *executor, bool serial) {
    Run run = {recorder->plan, recorder->plan->program->salt, .serial = serial};
    if (recorder->keeps_objects)
        executor_run_and_keep(executor, &run);
    else
        executor_run(executor, &run);
    if (!serial && plan_is_threaded(recorder->plan))
        put_in_order(&recorder->run);
}

void dry_run(Recorder *recorder, Platform platform) {
    static Breadcrumb breadcrumb;
    static Dispatch dispatch;
    static Device device;
    static Executor *executor;
    bool serial = recorder->plan->program->check == CHECK_SYNC;
    dispatch = (Dispatch){&breadcrumb, .strict = serial, .script = &recorder->script};
    device = (Device){&dispatch};
    dispatch_move(&dispatch, PHASE_IDLE, NO_STEP);
    describe_fake_device(&device, recorder->plan->program, platform);
    /* A stream needs EGL even with no GL timeline, and a device that is open has a context current.
     */
    const Program *program = recorder->plan->program;
    if (program_bridges(program) & ONLY(EGL_STREAM) && !(program_used_apis(program) >> API_GL & 1U))
        gl_enter_config(&device, platform, program->profile, 0, 0, 0);
    executor = executor_new(&device);
    run_once(recorder, executor, serial);
    Statements first = recorder->run;
    size_t first_count = recorder->symbols.count;
    recorder->run = (Statements){0};
    run_once(recorder, executor, serial);
    recorder->allowance = breadcrumb.allowance;
    if (!subtract(recorder, &first) || !prune(recorder, first_count))
        error_set(&recorder->error, 0,
                  "export cannot tell what the first run does from what every run does");
    statements_free(&first);
}
