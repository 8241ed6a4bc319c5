#include "runner/supervisor/crash_analysis.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "finding/describe.h"
#include "finding/results.h"
#include "runner/supervisor/footprint.h"
#include "runner/supervisor/gpu_fault.h"
#include "runner/supervisor/kernel_log.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { QUOTED_OUTPUT_SIZE = 700, QUOTED_FRAMES = 8, QUOTED_KERNEL_LINES = 3 };

typedef enum { SEEK_DEATH, SEEK_ERROR, SEEK_LACK_OF_MEMORY } Sought;

/* SIGKILL comes from outside, so it is the driver's doing only if it comes again. */
static bool was_killed(const Worker *worker, Event event) {
    return event == EVENT_DIED && strcmp(worker->ending, "SIGKILL") == 0;
}

static bool was_in_driver(const Worker *worker) {
    const Breadcrumb *breadcrumb = shared_breadcrumb(worker->ipc);
    bool our_exit = strcmp(worker->ending, "exit-3") == 0 && !breadcrumb->in_call;
    if (worker->ipc->checking)
        return false;
    /* Between two programs a driver's threads may still be clearing up after the first. */
    if (breadcrumb->place.phase == PHASE_IDLE)
        return breadcrumb->crashed_elsewhere;
    return breadcrumb->place.phase > PHASE_OPEN && breadcrumb->place.phase < PHASE_COUNT &&
           !our_exit;
}

bool crash_read_breadcrumb(const Worker *worker, Event event, Finding *finding) {
    const Breadcrumb *breadcrumb = shared_breadcrumb(worker->ipc);
    Program program;
    if (!was_in_driver(worker) || !shared_get_program(worker->ipc, &program))
        return false;
    Plan plan;
    plan_build(&plan, &program, program.check);
    if (event == EVENT_HUNG)
        finding_from_breadcrumb(finding, FINDING_HANG, "timeout", breadcrumb, &plan);
    else
        finding_from_breadcrumb(finding, FINDING_CRASH, worker->ending, breadcrumb, &plan);
    finding_add_gl_config(finding, &worker->ipc->description.capabilities, &program);
    plan_free(&plan);
    program_free(&program);
    return true;
}

static bool has_any(const char *text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, words[i]))
            return true;
    return false;
}

bool crash_ran_out_of_memory(const Worker *worker, Event event) {
    static const char *const last_words[] = {"out of memory", "bad_alloc"};
    const Finding *finding = &worker->ipc->finding;
    if (event == EVENT_FINDING)
        return finding_is_lack_of_memory(finding) && !finding->had_memory;
    if (event != EVENT_DIED)
        return false;
    Text output = {0};
    worker_output(worker, 200, &output);
    bool gave_up =
        strcmp(worker->ending, "SIGABRT") == 0 || strncmp(worker->ending, "exit", 4) == 0;
    bool said_so = gave_up && has_any(text_string(&output), last_words, COUNT_OF(last_words));
    text_free(&output);
    return said_so || strcmp(worker->ending, OUT_OF_MEMORY) == 0;
}

static void start_again(Worker *worker, const Worker *failed, bool as_written) {
    const SharedState *ipc = failed->ipc;
    Request request = ipc->request;
    request.task = TASK_LOCATE;
    worker_init(worker, &request, failed->timeout);
    worker->poisons = failed->poisons;
    worker->ipc->locate =
        (LocateTask){as_written, !as_written && strcmp(failed->ending, OUT_OF_MEMORY) == 0};
    memcpy(worker->ipc->frames, ipc->frames, sizeof ipc->frames);
    /* On a device that has died, the first call would take the blame. */
    if (ipc->health == HEALTH_PROVEN)
        worker->ipc->health = HEALTH_PROVEN;
    Program program;
    if (shared_get_program(ipc, &program))
        shared_put_program(worker->ipc, &program);
    program_free(&program);
    worker_start(worker);
}

static bool is_sought(const Worker *worker, Event event, Sought sought) {
    if (sought == SEEK_LACK_OF_MEMORY)
        return crash_ran_out_of_memory(worker, event);
    return event != EVENT_FINISHED && (event != EVENT_FINDING || sought == SEEK_ERROR);
}

/* The call that has hung once need not be sat out again. Another may be compiling a kernel. */
static double timeout_in_call(const Worker *failed, const Worker *worker) {
    bool has_hung = !*failed->ending || strcmp(failed->ending, "SIGKILL") == 0;
    bool is_same = strncmp(shared_breadcrumb(failed->ipc)->call,
                           shared_breadcrumb(worker->ipc)->call, CALL_NAME_SIZE) == 0;
    return has_hung && is_same && failed->stuck_for > 0 && worker->ipc->ready
               ? MIN(failed->timeout, KNOWN_HANG_SECONDS)
               : failed->timeout;
}

/* Runs the program again in a new worker. The finding changes only if that fails as sought. */
static bool locate(Worker *failed, Sought sought, bool as_written, Finding *finding) {
    if (workers_unkillable() || gpu_fault_is_held() || !failed->ipc->program_size)
        return false;
    Worker worker;
    bool located = false;
    start_again(&worker, failed, as_written);
    while (worker.pid && !located && interrupt_age() < INTERRUPT_GRACE_SECONDS) {
        worker.timeout = timeout_in_call(failed, &worker);
        Event event = worker_look(&worker);
        if (event == EVENT_NONE) {
            workers_sleep(&worker, 1);
        } else if (event != EVENT_FINDING) {
            located = !gpu_fault_is_held() && is_sought(&worker, event, sought) &&
                      crash_read_breadcrumb(&worker, event, finding);
        } else if (is_sought(&worker, event, sought)) {
            *finding = worker.ipc->finding;
            located = true;
        } else {
            worker_resume(&worker, false);
        }
    }
    if (located)
        stack_copy(&failed->stack, &worker.stack);
    worker_free(&worker);
    return located;
}

static void quote(Finding *finding, const char *heading, Text *lines, size_t most) {
    char *rest = lines->bytes;
    if (lines->size)
        describe_add_line(finding, heading);
    for (size_t i = 0; i < most && lines->size && rest && *rest; i++) {
        char line[200];
        snprintf(line, sizeof line, "  %s", strsep(&rest, "\n"));
        describe_add_line(finding, line);
    }
    text_clear(lines);
}

/* Where a driver aborts, or dies in the background, a damaged heap may have sent it anywhere. */
static void note_site(const Stack *stack, Finding *finding) {
    bool is_telling =
        finding->kind == FINDING_CRASH && finding->serial && strcmp(finding->cause, "SIGABRT") != 0;
    const StackFrame *frame = stack->frames;
    const char *slash = strrchr(frame->module, '/');
    if (is_telling && stack->count && slash && !string_starts_with(slash, "/libc."))
        snprintf(finding->site, sizeof finding->site, "%.70s+%llx", slash + 1,
                 (unsigned long long)frame->offset);
}

static void note_frames(const Stack *stack, Finding *finding) {
    size_t count = 0;
    memset(finding->frames, 0, sizeof finding->frames);
    for (const StackFrame *frame = stack->frames;
         frame < stack->frames + stack->count && count < COUNT_OF(finding->frames) &&
         !strstr(frame->module, "/fencepost");
         frame++)
        if (!strstr(frame->module, "/libc."))
            finding->frames[count++] =
                XXH32(frame->module, strlen(frame->module), (uint32_t)frame->offset);
}

void crash_add_traces(const Worker *worker, Finding *finding) {
    note_frames(&worker->stack, finding);
    note_site(&worker->stack, finding);
    Text lines = {0};
    if (strcmp(finding->cause, OUT_OF_MEMORY) == 0) {
        text_format(&lines, "The kernel killed it, or it passed the memory limit of %llu MiB.",
                    (unsigned long long)footprint_limit(worker->ipc->needed_memory) >> 20);
        describe_add_line(finding, lines.bytes);
        text_clear(&lines);
    }
    stack_print(&worker->stack, QUOTED_FRAMES, &lines);
    quote(finding, "Stack:", &lines, QUOTED_FRAMES);
    kernel_log_print(worker->trouble_began, &lines);
    quote(finding, "Kernel log:", &lines, QUOTED_KERNEL_LINES);
    text_free(&lines);
}

void crash_explain_loss(const Worker *worker, Event event, Error *error) {
    const SharedState *ipc = worker->ipc;
    Text text = {0};
    text_format(&text, "a worker %s%s ", event == EVENT_HUNG ? "hung" : "ended with ",
                event == EVENT_HUNG ? "" : worker->ending);
    if (was_killed(worker, event))
        text_add(&text, "from outside; is the machine short of memory?");
    else if (ipc->checking)
        text_add(&text, "in a program that only makes a buffer");
    else if (ipc->breadcrumb.place.phase == PHASE_OPEN)
        text_add(&text, "while it started the drivers");
    else
        text_add(&text, "outside the drivers");
    if (event == EVENT_DIED && strcmp(worker->ending, OUT_OF_MEMORY) == 0)
        text_format(&text, ", with a --memory-limit of %llu MiB",
                    (unsigned long long)ipc->memory_limit >> 20);
    Text output = {0};
    worker_output(worker, QUOTED_OUTPUT_SIZE, &output);
    stack_print(&worker->stack, QUOTED_FRAMES / 2, &output);
    error_set(error, 0, "%s%s%s", text.bytes, output.size ? "\nIts last output:\n" : "",
              text_string(&output));
    text_free(&output);
    text_free(&text);
}

bool crash_describe(const Worker *worker, Event event, Finding *finding) {
    if (event == EVENT_FINDING || was_killed(worker, event) ||
        strcmp(worker->ending, GPU_FAULT) == 0 || !crash_read_breadcrumb(worker, event, finding))
        return false;
    crash_add_traces(worker, finding);
    return true;
}

static bool blame_death(Worker *worker, Event event, Finding *finding) {
    bool blamed = !was_killed(worker, event) && crash_read_breadcrumb(worker, event, finding);
    /* Its health is checked after an error, which is then what went wrong first. */
    Sought sought = worker->ipc->checking ? SEEK_ERROR : SEEK_DEATH;
    return (blamed && finding->serial) || locate(worker, sought, false, finding) || blamed;
}

/* An invalid command that a driver has accepted can ruin the heap before the worker reports it. */
static bool blame_breach(Worker *worker, Event event, Finding *finding) {
    return event == EVENT_DIED && locate(worker, SEEK_ERROR, false, finding) &&
           finding_is_accepted_breach(finding);
}

bool crash_analyze(Worker *worker, Event event, Finding *finding, Error *error) {
    const SharedState *ipc = worker->ipc;
    if (event == EVENT_DIED && strcmp(worker->ending, GPU_FAULT) == 0 &&
        gpu_fault_describe(worker, finding))
        return true;
    if (event == EVENT_FINDING) {
        *finding = ipc->finding;
        if (ipc->poisoned && finding->kind == FINDING_ERROR && !finding->serial)
            locate(worker, SEEK_ERROR, false, finding);
    } else if (!blame_death(worker, event, finding) && !blame_breach(worker, event, finding)) {
        crash_explain_loss(worker, event, error);
        return false;
    }
    crash_add_traces(worker, finding);
    return true;
}

bool crash_recurs_alone(Worker *worker, Event event, Finding *finding) {
    if (event == EVENT_FINDING)
        *finding = worker->ipc->finding;
    else
        crash_read_breadcrumb(worker, event, finding);
    worker_kill(worker);
    if (!locate(worker, SEEK_LACK_OF_MEMORY, false, finding) &&
        !locate(worker, SEEK_LACK_OF_MEMORY, true, finding))
        return false;
    describe_add_line(finding, "It ran out again with this program alone in a fresh process.");
    crash_add_traces(worker, finding);
    return true;
}
