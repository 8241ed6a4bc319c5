#include "runner/supervisor/fault_line.h"

#include "base/memory.h"
#include "base/process.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The kernel keeps 15 characters of a program's name. */
#define OUR_NAME "fencepost"

typedef struct {
    char text[3][32];
} Groups;

static bool matches(const char *line, const char *pattern, Groups *groups) {
    regex_t compiled;
    regmatch_t found[COUNT_OF(groups->text) + 1];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return false;
    bool does = regexec(&compiled, line, COUNT_OF(found), found, 0) == 0;
    for (size_t i = 1; does && i < COUNT_OF(found); i++)
        snprintf(groups->text[i - 1], sizeof groups->text[0], "%.*s",
                 found[i].rm_eo - found[i].rm_so, line + MAX(found[i].rm_so, 0));
    regfree(&compiled);
    return does;
}

static bool is_running_fencepost(pid_t process) {
    Text name = process_read(process, "comm");
    bool is = string_starts_with(text_string(&name), OUR_NAME);
    text_free(&name);
    return is;
}

static void read_owner(const char *line, KernelFault *fault) {
    /* NVIDIA's form, amdgpu's, and Intel's. */
    static const char *const names[] = {"name=([^,< ][^, ]*)", "process:? ([^ ]+) pid",
                                        " in ([^ ]+) \\[[0-9]+\\]"};
    Groups groups;
    if (matches(line, "[^a-z]pid[=: ]+([0-9]+)", &groups) ||
        matches(line, " in [^ ]+ \\[([0-9]+)\\]", &groups))
        fault->process = (pid_t)strtol(groups.text[0], NULL, 10);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (matches(line, names[i], &groups)) {
            fault->is_named = string_starts_with(groups.text[0], OUR_NAME);
            fault->has_other_owner = !fault->is_named;
        }
    }
    fault->has_other_owner |= fault->process && is_running_fencepost(fault->process);
}

FaultLine fault_line_read(const char *line, KernelFault *fault) {
    static const struct {
        const char *pattern, *code;
        FaultLine kind;
    } kinds[] = {
        {"page ?fault|mmu fault|gpu fault|VM fault|fault (response|addr)", "page fault",
         LINE_OF_FAULT},
        {"GPU HANG|hangcheck|lockup|(ring|job|sched).* (timeout|timed ?out)|timed ?out job", "hang",
         LINE_OF_FAULT},
        {"fallen off|wedged|VRAM is lost", "lost device", LINE_OF_FAULT},
        {"(GPU|engine|GT[0-9]?:?|chip|mode[12]) reset|resetting", "reset", LINE_OF_RESET},
    };
    Groups groups;
    string_copy_plain(fault->line, sizeof fault->line, line);
    read_owner(line, fault);
    if (matches(line, "Xid[^)]*\\): *([0-9]+)", &groups) ||
        matches(line, "Xid:? *([0-9]+)", &groups)) {
        snprintf(fault->code, sizeof fault->code, "Xid %.8s", groups.text[0]);
        /* These only tell of the clean-up after a process that was killed, or of corrected ECC
         * errors. */
        return matches(groups.text[0], "^(45|63|92)$", &(Groups){0}) ? LINE_OF_NOTHING
                                                                     : LINE_OF_FAULT;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (matches(line, kinds[i].pattern, &groups)) {
            snprintf(fault->code, sizeof fault->code, "%s", kinds[i].code);
            return kinds[i].kind;
        }
    }
    return LINE_OF_NOTHING;
}
