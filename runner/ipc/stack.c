#include "runner/ipc/stack.h"

#include "base/clock.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

/* For all modules together. A finding is not on the disk until this is over. */
#define LOOKUP_SECONDS 5.0

static void add_frame(Stack *stack, uintptr_t address) {
    StackFrame *frame = &stack->frames[stack->count];
    Dl_info info;
    struct link_map *module = NULL;
    *frame = (StackFrame){address};
    stack->count++;
    if (!dladdr1((void *)address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return;
    frame->offset = address - module->l_addr;
    strncpy(frame->module, info.dli_fname, sizeof frame->module - 1);
    if (info.dli_sname)
        strncpy(frame->symbol, info.dli_sname, sizeof frame->symbol - 1);
}

typedef struct {
    Stack *stack;
    uintptr_t innermost;
    bool reached;
} Walk;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    Walk *walk = argument;
    int exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &exact);
    /* A return address is that of the instruction after the call, which may be another line's. */
    if (walk->reached && address)
        add_frame(walk->stack, address - !exact);
    walk->reached |= address == walk->innermost;
    return walk->stack->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_record(Stack *stack, uintptr_t innermost, bool returns) {
    add_frame(stack, innermost - returns);
    _Unwind_Backtrace(visit, &(Walk){stack, innermost});
    stack->done = true;
}

static void copy_name(char *copy, const char *name, size_t size) {
    char *ended = string_format("%.*s", (int)size - 1, name);
    string_copy_plain(copy, size, ended);
    free(ended);
}

void stack_copy(Stack *copy, const Stack *stack) {
    uint32_t count = stack->count;
    copy->count = MIN(count, MAX_FRAMES);
    copy->signal = stack->signal;
    for (size_t i = 0; i < copy->count; i++) {
        StackFrame *frame = &copy->frames[i];
        *frame = (StackFrame){stack->frames[i].offset};
        copy_name(frame->module, stack->frames[i].module, sizeof frame->module);
        copy_name(frame->symbol, stack->frames[i].symbol, sizeof frame->symbol);
    }
}

/* What the command has printed by the deadline, or NULL. */
static FILE *output_of(char *const *arguments, double deadline) {
    int output = memfd_create("fencepost-addr2line", MFD_CLOEXEC);
    if (output < 0)
        return NULL;
    pid_t child = 0;
    posix_spawn_file_actions_t plumbing;
    posix_spawn_file_actions_init(&plumbing);
    posix_spawn_file_actions_adddup2(&plumbing, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&plumbing, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&child, *arguments, &plumbing, NULL, arguments, environ) == 0)
        for (; waitpid(child, NULL, WNOHANG) == 0; clock_sleep(0.002))
            if (clock_now() > deadline)
                kill(child, SIGKILL);
    posix_spawn_file_actions_destroy(&plumbing);
    lseek(output, 0, SEEK_SET);
    return fdopen(output, "r");
}

static bool read_line(FILE *file, char *line, size_t size) {
    char *whole = NULL;
    bool read = file && getline(&whole, &(size_t){0}, file) > 0;
    if (read) {
        whole[strcspn(whole, "\n")] = '\0';
        string_copy_plain(line, size, whole);
    }
    free(whole);
    return read;
}

static void look_up(StackFrame **frames, size_t count, double deadline) {
    enum { FIXED = 4 };
    char offsets[MAX_FRAMES][24];
    char *arguments[FIXED + MAX_FRAMES + 1] = {"addr2line", "-Cfs", "-e", frames[0]->module};
    for (size_t i = 0; i < count; i++) {
        snprintf(offsets[i], sizeof offsets[i], "%" PRIx64, frames[i]->offset);
        arguments[FIXED + i] = offsets[i];
    }
    FILE *output = output_of(arguments, deadline);
    StackFrame found;
    for (size_t i = 0; i < count && read_line(output, found.symbol, sizeof found.symbol) &&
                       read_line(output, found.source, sizeof found.source);
         i++) {
        /* In a stripped library it names the nearest exported function, which is seldom right. */
        if (*found.source == '?' || *found.source == ':')
            continue;
        found.source[strcspn(found.source, " ")] = '\0';
        memcpy(frames[i]->source, found.source, sizeof found.source);
        if (!*frames[i]->symbol && *found.symbol != '?')
            memcpy(frames[i]->symbol, found.symbol, sizeof found.symbol);
    }
    if (output)
        fclose(output);
}

void stack_find_sources(Stack *stack) {
    bool asked[MAX_FRAMES] = {0};
    double deadline = clock_now() + LOOKUP_SECONDS;
    for (size_t i = 0; i < stack->count && clock_now() < deadline; i++) {
        StackFrame *frames[MAX_FRAMES];
        size_t count = 0;
        if (asked[i] || !*stack->frames[i].module)
            continue;
        for (size_t k = i; k < stack->count; k++) {
            if (strcmp(stack->frames[k].module, stack->frames[i].module) == 0) {
                asked[k] = true;
                frames[count++] = &stack->frames[k];
            }
        }
        if (count)
            look_up(frames, count, deadline);
    }
}

void stack_print(const Stack *stack, size_t most, Text *text) {
    for (size_t i = 0; i < MIN(stack->count, most); i++) {
        const StackFrame *frame = &stack->frames[i];
        const char *slash = strrchr(frame->module, '/');
        text_format(text, "#%zu %s%s0x%" PRIx64 "%s%s%s%s\n", i, slash ? slash + 1 : frame->module,
                    *frame->module ? "+" : "", frame->offset, *frame->symbol ? " in " : "",
                    frame->symbol, *frame->source ? " at " : "", frame->source);
    }
}

json_t *stack_to_json(const Stack *stack) {
    json_t *list = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const StackFrame *frame = &stack->frames[i];
        json_array_append_new(list, json_pack("{ss so ss? ss?}", "module", frame->module, "offset",
                                              json_sprintf("0x%" PRIx64, frame->offset), "symbol",
                                              *frame->symbol ? frame->symbol : NULL, "source",
                                              *frame->source ? frame->source : NULL));
    }
    return list;
}
