/* Why an input was refused, and where. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t line; /* 0 when no one line is at fault */
    char message[1024];
} Problem;

/* Fills the problem in, unless it is NULL, and returns false for `return refuse(...)`. */
bool refuse(Problem *problem, uint32_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints "FILE:LINE: message" on standard error. */
void problem_report(const Problem *problem, const char *file);
