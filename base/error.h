/* Why an input was refused, and where. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t line; /* 0 when no one line is at fault */
    char message[1024];
} Error;

/* Fills the error in, unless it is NULL, and returns false for `return error_set(...)`. */
bool error_set(Error *error, uint32_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints "FILE:LINE: message" on standard error. */
void error_report(const Error *error, const char *file);
