#include "driver/export/error_names.h"

#include "driver/cl/calls.h"
#include "driver/export/c_text.h"
#include "driver/gl/calls.h"

#include <stdlib.h>
#include <string.h>

/* The codes among which each API has its errors, and a call whose table names them. */
static const struct {
    const Call *call;
    int first, last;
} ranges[] = {
    {&info_clFinish, -1199, -1},
    {&info_glGetError, GL_INVALID_ENUM, GL_CONTEXT_LOST},
    {&info_glGetError, EGL_NOT_INITIALIZED, EGL_BAD_DEVICE_EXT},
};

/* Adds `status == -30 ? " = CL_INVALID_VALUE" : ` for each error of `ways`. The file gets numbers,
 * since it may not include the header that defines a name. `if_cl` follows OpenCL's conditions. */
static void add_choices(const char *ways, const char *if_cl, Text *text) {
    Vocabulary words = {0};
    vocabulary_read(&words, ways);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const Call *call = ranges[i].call;
        for (int code = ranges[i].first; code <= ranges[i].last; code++) {
            const char *name = call->error(call, code);
            /* A code with no name is given as "error N". */
            if (strchr(name, ' ') || !vocabulary_has_any(&words, name))
                continue;
            if (call_api(call) == API_CL)
                text_format(text, "status == %d%s ? \" = %s\" : ", code, if_cl, name);
            else
                text_format(text, "status == %#x ? \" = %s\" : ", (unsigned)code, name);
        }
    }
    vocabulary_free(&words);
}

bool error_names_any(const char *ways) {
    Text choices = {0};
    add_choices(ways ? ways : "", "", &choices);
    bool has_any = choices.size;
    text_free(&choices);
    return has_any;
}

/* Replaces `old` by `start`, the name of `status` or an empty string, and a closing bracket. */
static void insert(const char *ways, const char *if_cl, const char *old, const char *start,
                   Text *helpers) {
    Text new = {0};
    text_add(&new, start);
    add_choices(ways, if_cl, &new);
    text_add(&new, "\"\")");
    c_text_replace(helpers, old, new.bytes);
    text_free(&new);
}

void error_names_insert(const char *ways, Text *helpers) {
    if (!error_names_any(ways))
        return;
    /* In runtime/named.inc. */
    insert(ways, "", "ERROR_NAMES)", "", helpers);
    /* In runtime/verdict.inc. check_status also gets the codes of Vulkan and the system, which
     * overlap OpenCL's. */
    c_text_replace(helpers, "char error[32];", "char error[96];");
    insert(ways, " && strstr(call, \"cl\")", "\"error %#x\" : \"error %d\", status)",
           "\"error %#x%s\" : \"error %d%s\", status,\n             ", helpers);
    c_text_replace(helpers, "but gave %d\", line, call,", "but gave %d%s\", line, call,");
    insert(ways, "", "name, required, status)", "name, required, status, ", helpers);
}
