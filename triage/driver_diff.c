#include "triage/driver_diff.h"

#include "base/memory.h"
#include "finding/finding.h"
#include "finding/json.h"
#include "finding/load.h"

#include <stdlib.h>
#include <string.h>

/* The rest of the first note that starts "driver START ", or NULL. The caller frees it. */
static char *find_note(const Program *program, const char *start) {
    char *head = string_format("driver %s ", start);
    char *rest = NULL;
    for (size_t i = 0; i < program->note_count && !rest; i++)
        if (string_starts_with(program->notes[i], head))
            rest = memory_copy_string(program->notes[i] + strlen(head));
    free(head);
    return rest;
}

/* Ends the note before its platform, which is returned. */
static const char *cut_platform(char *note) {
    char *mark = strstr(note, NOTED_PLATFORM);
    if (!mark)
        return NULL;
    *mark = '\0';
    return mark + strlen(NOTED_PLATFORM);
}

static bool differs(json_t *differences, const char *what, const char *noted, const char *here) {
    if (!noted || !here || strcmp(noted, here) == 0)
        return false;
    json_array_append_new(differences,
                          json_pack("{ss so so}", "what", what, "noted", json_from_foreign(noted),
                                    "here", json_from_foreign(here)));
    return true;
}

static void compare_driver(const Program *program, const Program *local, const char *api,
                           json_t *differences, Text *text) {
    char *noted = find_note(program, api);
    char *here = find_note(local, api);
    if (noted && here) {
        const char *noted_platform = cut_platform(noted);
        const char *platform = cut_platform(here);
        if (differs(differences, api, noted, here))
            text_format(text, "  The %s driver differs: it failed on %s\n    and this is %s\n", api,
                        noted, here);
        if (differs(differences, "gl-platform", noted_platform, platform))
            text_format(text, "  It first failed with --gl-platform %s, and this is %s.\n",
                        noted_platform, platform);
    }
    free(noted);
    free(here);
}

json_t *driver_diff_compare(const Program *program, const Description *description, Text *text) {
    json_t *differences = json_array();
    Finding finding = {0};
    Program local;
    program_init(&local);
    /* So that it has the exporter's note if the program does. */
    for (size_t i = 0; i < program->object_count; i++)
        program_add_object(&local, &program->objects[i]);
    finding_add_gl_config(&finding, &description->capabilities, program);
    finding_annotate(&finding, description, &local);
    for (Api api = API_GL; api < API_COUNT; api++)
        if (program_used_apis(program) >> api & 1U)
            compare_driver(program, &local, apis[api].name, differences, text);
    compare_driver(program, &local, EXPORTER_NAME, differences, text);
    char *load = find_note(program, NOTED_LOAD);
    if (differs(differences, "load", load, load_names[load_in_force]))
        text_format(text, "  It first failed with --load %s.\n", load);
    free(load);
    program_free(&local);
    return differences;
}
