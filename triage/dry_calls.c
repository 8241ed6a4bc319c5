#include "triage/dry_calls.h"

#include "base/json_field.h"
#include "driver/export/export.h"
#include "finding/calls.h"
#include "program/validate.h"

#include <stdlib.h>
#include <string.h>

json_t *dry_calls_list(const Program *program, const Finding *finding, Platform platform) {
    ExportOptions options = {platform, .form = FORM_TRACE};
    Exported trace = {0};
    json_t *calls = NULL;
    if (validate_cost(program).steps <= MOST_TRACED_STEPS &&
        export_program(program, &options, &trace, &(Error){0}))
        calls = calls_from_trace(text_string(&trace.code), finding);
    exported_free(&trace);
    return calls;
}

/* A new array of the set-up's calls of the same function as `call`. */
static json_t *list_alike(const json_t *calls, const char *call) {
    json_t *alike = json_array();
    FOR_EACH_ITEM (item, calls)
        if (strcmp(field_text(item, "place"), "set-up") == 0 &&
            strncmp(field_text(item, "call"), call, strcspn(call, "(") + 1) == 0)
            json_array_append(alike, item);
    return alike;
}

/* The variable of what the call makes or binds, or NULL. */
static const char *find_subject(const char *call) {
    const char *result = strstr(call, ") = ");
    if (result)
        return result + strlen(") = ");
    if (string_starts_with(call, "glTextureView"))
        return strchr(call, '(') + 1;
    return string_starts_with(call, "glBind") ? strrchr(call, ' ') + 1 : NULL;
}

/* A variable has its object's name, and then an underscore. Of "a" and "a_b", the longer counts. */
static const char *find_name(const Program *program, const char *variable) {
    const char *found = "";
    for (size_t i = 0; variable && i < program->object_count + program->view_count; i++) {
        const char *name = i < program->object_count
                               ? program->objects[i].name
                               : program->views[i - program->object_count].name;
        if (string_starts_with(variable, name) && variable[strlen(name)] == '_' &&
            strlen(name) > strlen(found))
            found = name;
    }
    return found;
}

/* The dry run's call in the place of this one, or NULL if the two runs differ in such calls. */
static const json_t *find_counterpart(const json_t *item, const json_t *traced, const json_t *dry) {
    json_t *own = list_alike(traced, field_text(item, "call"));
    json_t *others = list_alike(dry, field_text(item, "call"));
    const json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(own); i++)
        if (json_array_get(own, i) == item && json_array_size(own) == json_array_size(others))
            found = json_array_get(others, i);
    json_decref(own);
    json_decref(others);
    return found;
}

void dry_calls_name_objects(json_t *traced, const Program *program, const Finding *finding) {
    json_t *dry = dry_calls_list(program, finding, finding->platform);
    FOR_EACH_ITEM (item, traced) {
        const char *call = field_text(find_counterpart(item, traced, dry), "call");
        const char *name = find_name(program, find_subject(call));
        if (*name)
            json_object_set_new(item, "call",
                                json_sprintf("%s /* %s */", field_text(item, "call"), name));
    }
    json_decref(dry);
}
