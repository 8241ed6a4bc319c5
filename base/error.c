#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, uint32_t line, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    error->line = line;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    /* Messages quote the input, which must not be able to drive the terminal. */
    for (char *at = error->message; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = '?';
    return false;
}

void error_report(const Error *error, const char *file) {
    if (error->line)
        fprintf(stderr, "%s:%u: %s\n", file, error->line, error->message);
    else
        fprintf(stderr, "%s: %s\n", file, error->message);
}
