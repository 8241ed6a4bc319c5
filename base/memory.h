/* Allocation that cannot fail: running out of memory ends the process as Fencepost's own failure.
 * The caller frees what these return with free(). */
#pragma once

#include <stddef.h>

#define MEBIBYTE 1048576.0
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Makes room for `needed` elements in a heap array whose capacity is kept beside it. */
#define RESERVE(array, capacity, needed)                                                           \
    ((array) = memory_reserve((array), &(capacity), (needed), sizeof(__typeof__(*(array)))))

/* A growing array, empty when zeroed. LIST_ADD appends an element; the owner frees `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    } // NOLINT(bugprone-macro-parentheses)
#define LIST_ADD(list, ...)                                                                        \
    do {                                                                                           \
        RESERVE((list).items, (list).capacity, (list).count + 1);                                  \
        (list).items[(list).count++] = (__VA_ARGS__);                                              \
    } while (0)

/* In ascending order. */
void sort_doubles(double *values, size_t count);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_uninitialized(size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *source, size_t size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *string) __attribute__((returns_nonnull));
void *memory_reserve(void *array, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));
