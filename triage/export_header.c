#include "triage/export_header.h"

#include "base/memory.h"
#include "driver/export/export.h"
#include "program/print.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 98, MOST_LISTED_STEPS = 200, SHORT_INDENT = 3 };

/* Foreign lines are always indented, so that none can pass for the build command. */
static void add_wrapped(Text *text, int indent, const char *line) {
    do {
        size_t size = strlen(line);
        size_t room = (size_t)(COLUMNS - indent);
        const char *space = size > room ? memrchr(line, ' ', room) : NULL;
        size = space && space > line ? (size_t)(space - line) : size;
        char *part = string_format("%.*s", (int)size, line);
        text_format(text, "%*s", indent, "");
        export_add_comment(text, part);
        text_add(text, "\n");
        free(part);
        line += size + strspn(line + size, " ");
        indent = 6;
    } while (*line);
}

static void add_lines(Text *text, const char *lines) {
    char *copy = memory_copy_string(lines);
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        add_wrapped(text, 2, line);
    free(copy);
}

static size_t add_notes(Text *text, const Program *program, const char *key, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < program->note_count && count < most; i++) {
        if (!string_starts_with(program->notes[i], key))
            continue;
        add_wrapped(text, 2, program->notes[i] + strlen(key));
        count++;
    }
    return count;
}

/* As one word of a shell's, which is also safe in a comment: a file's name has no slash. */
static void add_file_name(Text *text, const char *name, size_t size) {
    bool is_plain = true;
    bool is_printable = true;
    for (size_t i = 0; i < size; i++) {
        is_plain &= isalnum((unsigned char)name[i]) || strchr("._-+", name[i]);
        is_printable &= name[i] >= ' ' && name[i] <= '~' && name[i] != '\'';
    }
    text_add(text, *name == '-' || *name == '@' ? "./" : "");
    if (is_printable) {
        text_format(text, is_plain ? "%.*s" : "'%.*s'", (int)size, name);
        return;
    }
    text_add(text, "\"$(printf '");
    for (size_t i = 0; i < size; i++)
        text_format(text, isalnum((unsigned char)name[i]) ? "%c" : "\\%03o",
                    (unsigned char)name[i]);
    text_add(text, "')\"");
}

/* Adds the command, and gives the path of what it builds. */
static void add_build_command(const ExportHeader *note, Text *path, Text *text) {
    size_t size = strlen(note->file);
    bool is_c = size > strlen(".c") && strcmp(note->file + size - strlen(".c"), ".c") == 0;
    Text executable = {0};
    add_file_name(&executable, note->file, is_c ? size - strlen(".c") : size);
    text_add(&executable, is_c ? "" : ".out");
    text_format(text, "cc -g -o %s %s", executable.bytes, is_c ? "" : "-x c ");
    add_file_name(text, note->file, size);
    text_format(text, "%s\n", note->flags);
    text_format(path, "%s%s", strncmp(executable.bytes, "./", 2) == 0 ? "" : "./",
                executable.bytes);
    text_free(&executable);
}

static void add_usage(const ExportHeader *note, Text *text) {
    Text executable = {0};
    text_add(text, "\nBuild it with:\n\n");
    add_build_command(note, &executable, text);
    text_format(text,
                "\nRun it as %s [RUNS [SECONDS]]. Its exit status is\n"
                "   1  if the bug shows: wrong data, an error from a call, a crash, a call of "
                "exit, or a run that\n"
                "      takes more than SECONDS (%.0f; give 0 under a debugger)\n"
                "   0  if it does not\n"
                "  77  if this machine lacks a driver or a feature that it needs\n"
                "GL_DEVICE, CL_DEVICE and CUDA_DEVICE in the environment choose devices by a part "
                "of their names.\n",
                executable.bytes, ceil(note->timeout));
    if (note->memory_limit)
        text_format(text, "The status is also 1 if the process comes to hold more than %llu MiB.\n",
                    (unsigned long long)note->memory_limit);
    if (note->program->measures_leaks)
        text_add(text, "It is also 1 if descriptors, OpenCL references or memory grow steadily "
                       "from run to run.\n");
    text_free(&executable);
}

static void add_rate(const ExportHeader *note, Text *text) {
    Text words = {0};
    if (note->rate.failures) {
        text_add(&words, "It failed in ");
        rate_print(note->rate, &words);
        text_add(&words, ". ");
    } else if (note->rate.runs) {
        text_format(&words, "When it was last tried by itself, it did not fail in %llu runs. ",
                    (unsigned long long)note->rate.runs);
    } else {
        text_add(&words, "No rate of failure has been measured. ");
    }
    text_format(&words, "This file makes up to %llu runs", (unsigned long long)note->runs);
    if (note->seconds > 0)
        text_format(&words, " in %.0f seconds", note->seconds);
    if (note->rate.failures && note->runs >= rate_runs_to_show(note->rate))
        text_add(&words, ", in which it shows 999 times in 1,000 even at the lower of those rates");
    text_add(&words, ".");
    text_add(text, "\nHow often:\n");
    add_wrapped(text, 2, words.bytes);
    text_free(&words);
}

static void add_program(const Program *program, Text *text) {
    Program bare;
    Text listing = {0};
    program_copy(&bare, program);
    program_clear_notes(&bare);
    print_numbered_program(&bare, &listing);
    text_add(text, "\nThe program, whose calls are in run_steps below. glN is a GL context, clN an "
                   "OpenCL queue and cuN\n"
                   "a CUDA stream. A check, or a witness of a step, copies to a log that is "
                   "compared at the end. A stall\n"
                   "only delays its timeline.\n");
    add_lines(text, program->step_count <= MOST_LISTED_STEPS ? listing.bytes
                                                             : "It is too long to list here.");
    text_free(&listing);
    program_free(&bare);
}

static RuleSet rules_of(const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    RuleSet set = plan.rules;
    for (size_t i = 0; i < program->note_count; i++)
        if (string_starts_with(program->notes[i], "symptom "))
            set |= rules_of_signature(program->notes[i] + strlen("symptom "));
    plan_free(&plan);
    return set;
}

static void add_rules(const Program *program, Text *text) {
    RuleSet set = rules_of(program);
    text_add(text, "\nWhy the sequence is legal, by these rules (Fencepost's docs/rules.md cites "
                   "their sources):\n"
                   "  The commands of one GL context, in-order queue or stream take effect in the "
                   "order of their calls.\n");
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        if (!(set >> rule & 1U))
            continue;
        char *line = string_format(
            "%s: %s%s", rules[rule].id, rules[rule].text,
            rules[rule].policy ? " (This is our reading: the specifications are unclear.)" : "");
        add_wrapped(text, 2, line);
        free(line);
    }
}

static void add_way_of_reading(const Program *program, int indent, Text *text) {
    bool may_misread = false;
    if (!program->excuses_misreads)
        return;
    for (size_t i = 0; i < program->object_count; i++)
        may_misread |= export_lacks_second_read(program, &program->objects[i]);
    add_wrapped(
        text, indent,
        may_misread
            ? "It may also fail for another bug, in which the driver reads right data back wrongly."
            : "Results are not read back by the usual calls, since the driver has another bug in "
              "those.");
}

void export_header_write(const ExportHeader *note, Text *text) {
    const Program *program = note->program;
    text_add(text,
             note->has_bug
                 ? "/* A reproducer for a driver bug, found by Fencepost:\n"
                 : "/* A Fencepost program as plain API calls. It has not been seen to fail.\n");
    if (note->has_bug)
        add_notes(text, program, "symptom ", 1);
    add_usage(note, text);
    text_add(text, "\nDriver:\n");
    if (!add_notes(text, program, "driver ", SIZE_MAX))
        text_add(text, "  None is on record.\n");
    text_add(text,
             "\nExpected:\n  Every valid call succeeds and returns, and every object and log holds "
             "what check_results works out.\n");
    add_way_of_reading(program, 2, text);
    text_add(text, "\nActual:\n");
    if (*note->detail)
        add_lines(text, note->detail);
    else if (!add_notes(text, program, "symptom ", 1))
        text_add(text, "  No failure is on record.\n");
    add_rate(note, text);
    add_program(program, text);
    add_rules(program, text);
    text_add(text, "*/\n");
}

/* Notes such as "driver gl NAME", of the APIs that the program uses. */
static void add_drivers(const ExportHeader *note, Text *text) {
    const Program *program = note->program;
    size_t before = text->size;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        char *key = string_format("driver %s ", apis[api].name);
        for (size_t i = 0; program_used_apis(program) >> api & 1U && i < program->note_count; i++) {
            if (!string_starts_with(program->notes[i], key))
                continue;
            const char *driver = program->notes[i] + strlen(key);
            const char *platform = strstr(driver, NOTED_PLATFORM);
            char *line = string_format(
                "%s: %.*s", apis[api].title,
                (int)(platform ? (size_t)(platform - driver) : strlen(driver)), driver);
            add_wrapped(text, SHORT_INDENT, line);
            free(line);
        }
        free(key);
    }
    if (text->size == before && *note->listed_driver)
        add_wrapped(text, SHORT_INDENT, note->listed_driver);
}

/* The lines of a mismatch's detail that have its bytes. */
static void add_bytes_on_record(const char *detail, Text *text) {
    char *copy = memory_copy_string(detail);
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));) {
        bool is_place = string_starts_with(line, "from byte ");
        char *words = string_format("%s%s", is_place ? "Seen with random data, " : "", line);
        if (is_place || string_starts_with(line, "expected ") ||
            string_starts_with(line, "actual "))
            add_wrapped(text, SHORT_INDENT, words);
        free(words);
    }
    free(copy);
}

/* The readings of ours that ask more of a driver than a specification plainly does. The others only
 * ask more of the program. */
static void add_assumptions(const Program *program, Text *text) {
    static const Rule demanding[] = {RULE_FMT_14, RULE_MOD_8, RULE_LIFE_16, RULE_LIFE_11,
                                     RULE_LIFE_5, RULE_EXT_9, RULE_CUEGL_3};
    RuleSet set = rules_of(program);
    for (size_t i = 0; i < COUNT_OF(demanding); i++) {
        if (!(set >> demanding[i] & 1U))
            continue;
        char *line = string_format("It assumes that %s.", rules[demanding[i]].text);
        add_wrapped(text, SHORT_INDENT, line);
        free(line);
    }
}

void export_header_write_short(const ExportHeader *note, Text *text) {
    Text executable = {0};
    size_t start = text->size;
    add_wrapped(text, SHORT_INDENT,
                *note->title
                    ? note->title
                    : "A Fencepost program as plain API calls. It has not been seen to fail.");
    memcpy(text->bytes + start, "/*", strlen("/*"));
    /* A list's titles start in lower case, and so do the names of calls. */
    char *first = text->bytes + start + SHORT_INDENT;
    if (strchr(" ,", first[strspn(first, "abcdefghijklmnopqrstuvwxyz")]))
        *first = (char)toupper((unsigned char)*first);
    add_drivers(note, text);
    if (*note->outcome)
        add_wrapped(text, SHORT_INDENT, note->outcome);
    else
        add_bytes_on_record(note->detail, text);
    if (note->rate.failures && note->rate.failures < note->rate.runs)
        text_format(text, "   It failed in %llu of %llu runs.\n",
                    (unsigned long long)note->rate.failures, (unsigned long long)note->rate.runs);
    add_assumptions(note->program, text);
    add_way_of_reading(note->program, SHORT_INDENT, text);
    text_add(text,
             "   The exit status is 1 if the bug shows, 0 if not, and 77 if it cannot run here.\n");
    add_build_command(note, &executable, text);
    text_add(text, "*/\n");
    text_free(&executable);
}
