/* An object's `flag=`: what OpenCL makes it with, or CUDA registers or maps it with. A flag changes
 * no result, and may take some steps away. */
#pragma once

#include "program/program.h"

extern const char *const object_flag_names[OBJECT_FLAG_COUNT];

/* Both say why not, unless `error` is NULL. */
bool object_flag_suits(const Object *object, Error *error);
bool object_flag_allows_step(const Object *object, const Step *step, bool is_target, Error *error);

static inline bool object_flag_lets_host_read(ObjectFlag flag) {
    return flag != OBJECT_FLAG_HOST_WRITE_ONLY && flag != OBJECT_FLAG_HOST_NO_ACCESS;
}

static inline bool object_flag_lets_host_write(ObjectFlag flag) {
    return flag != OBJECT_FLAG_HOST_READ_ONLY && flag != OBJECT_FLAG_HOST_NO_ACCESS;
}
