#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(Problem *problem, uint32_t line, const char *format, ...) {
    if (!problem)
        return false;
    va_list arguments;
    va_start(arguments, format);
    problem->line = line;
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    /* Messages quote the input, which must not be able to drive the terminal. */
    for (char *at = problem->message; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = '?';
    return false;
}

void problem_report(const Problem *problem, const char *file) {
    if (problem->line)
        fprintf(stderr, "%s:%u: %s\n", file, problem->line, problem->message);
    else
        fprintf(stderr, "%s: %s\n", file, problem->message);
}
