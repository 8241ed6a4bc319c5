#include "base/memory.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory)
        fatal("out of memory");
    return memory;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_uninitialized(size_t size) {
    return checked(malloc(MAX(size, 1)));
}

void *memory_copy(const void *source, size_t size) {
    void *copy = memory_uninitialized(size);
    return size ? memcpy(copy, source, size) : copy;
}

char *memory_copy_string(const char *string) {
    return checked(strdup(string));
}

void *memory_reserve(void *array, size_t *capacity, size_t needed, size_t size) {
    if (array && needed <= *capacity)
        return array;
    *capacity = MAX(MAX(needed, 2 * *capacity), 16);
    return checked(reallocarray(array, *capacity, size));
}

static int compare_doubles(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}
