#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((format(printf, 1, 0))) static void print(const char *format, va_list arguments) {
    fflush(stdout);
    fputs("fencepost: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

Status complain(Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    return status;
}

void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    /* Exit handlers belong to drivers, whose threads may still be running. */
    _exit(STATUS_OWN_FAILURE);
}
