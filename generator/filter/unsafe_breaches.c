#include "generator/filter/unsafe_breaches.h"

#include "program/overrun.h"

unsigned unsafe_breaches_asked(const Filter *filter) {
    unsigned asked = filter ? filter->origin_breaches : 0;
    for (size_t i = 0; filter && i < filter->focus.count; i++)
        for (unsigned class = 0; class < BREACH_CLASS_COUNT; class ++)
            asked |= (unsigned)attribute_set_has(filter->focus.items[i].attributes,
                                                 ATTRIBUTE_BREACH_CLASSES + class)
                     << class;
    return asked;
}

bool unsafe_breaches_in(const Program *program, const Capabilities *capabilities,
                        const Filter *filter) {
    Capabilities aimed = *capabilities;
    aimed.asked_breaches |= unsafe_breaches_asked(filter);
    for (size_t i = 0; i < program->step_count; i++)
        if (overrun_is_unsafe(&aimed, program, &program->steps[i]))
            return true;
    return false;
}

unsigned unsafe_breaches_classes(const Program *program) {
    unsigned classes = 0;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        classes |= (unsigned)overrun_escapes(program, step) << breaches[step->breach].class;
    return classes;
}

static bool is_hardware(const Capabilities *capabilities, Api api) {
    return capabilities->apis[api].usable && !capabilities->apis[api].software;
}

/* Appends the API's kinds that are left out, and returns their classes. */
static unsigned list_kinds(Api api, unsigned asked, Text *kinds) {
    unsigned classes = 0;
    for (size_t breach = 0; breach < BREACH_COUNT; breach++) {
        if (!breaches[breach].overruns[api] || asked >> breaches[breach].class & 1U)
            continue;
        if (!classes)
            text_format(kinds, "%sin %s", kinds->size ? "; " : "", apis[api].title);
        text_format(kinds, "%s %s", classes ? "," : "", breach_names[breach]);
        classes |= 1U << breaches[breach].class;
    }
    return classes;
}

bool unsafe_breaches_describe(const Capabilities *capabilities, const Filter *filter, Text *text) {
    unsigned asked = capabilities->asked_breaches | unsafe_breaches_asked(filter);
    unsigned classes = 0;
    Text kinds = {0};
    /* GL makes the objects that the other APIs share. */
    for (Api api = API_GL; api < API_COUNT; api++)
        if (capabilities->apis[api].usable &&
            (is_hardware(capabilities, api) || is_hardware(capabilities, API_GL)))
            classes |= list_kinds(api, asked, &kinds);
    if (classes) {
        text_format(text,
                    "invalid calls that could write outside their program's memory on hardware, "
                    "where padding cannot contain them (%s); --focus",
                    kinds.bytes);
        for (unsigned left = classes; left; left &= left - 1)
            text_format(text, "%c%s", left == classes ? ' ' : ',',
                        attribute_name(ATTRIBUTE_BREACH_CLASSES + __builtin_ctz(left)));
        text_add(text, " asks for them");
    }
    text_free(&kinds);
    return classes != 0;
}
