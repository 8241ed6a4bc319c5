/* Tables that give an API's error codes their names. */
#pragma once

#include <stddef.h>
#include <stdio.h>

typedef struct {
    int code;
    const char *name;
} ErrorName;

// clang-format off
#define ERROR_NAME(code) {(code), #code}
// clang-format on

/* A code that is not in the table is given as a number, which lasts until the thread's next one. */
static inline const char *error_name(const ErrorName *names, size_t count, int code) {
    static _Thread_local char number[24];
    for (size_t i = 0; i < count; i++)
        if (names[i].code == code)
            return names[i].name;
    snprintf(number, sizeof number, "error %d", code);
    return number;
}
