#include "runner/discovery/missing_parts.h"

#include "base/memory.h"
#include "finding/untested.h"

#include <stdlib.h>

/* What one bridge has, in all of its GL configurations together. */
typedef struct {
    unsigned profiles;
    AbilitySet abilities;
    FormatSet shared, in_gl;
    bool has_buffers;
} BridgeSupport;

static BridgeSupport support_of(const Capabilities *capabilities, Bridge bridge) {
    BridgeSupport support = {.abilities = capabilities->abilities};
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const GlConfig *gl_config = &capabilities->gl_configs[platform][profile];
            if (!bridge_set_has(gl_config->bridges, bridge))
                continue;
            support.profiles |= 1U << profile;
            support.abilities |= gl_config->abilities;
            support.shared |= gl_config->shared_formats[bridge];
            support.in_gl |= gl_config->formats;
            support.has_buffers |= !bridge_set_has(gl_config->bufferless, bridge);
        }
    }
    return support;
}

static Error reason_of(const Omission *omission) {
    Error cause;
    Error why;
    startup_explain(&omission->failure, &cause);
    error_set(&why, 0, "%s%.900s", omission->is_bug ? "its start-up trial is a finding: " : "",
              cause.message);
    return why;
}

/* The failure of the part's trial on any platform, and in any profile unless it is a profile's or a
 * bridge's. A part of GL itself is found whichever bridge is asked about. */
static Error find_reason(const Discovery *discovery, StartupTrial part, const char *otherwise) {
    Error why;
    for (size_t i = discovery->omission_count; i-- > 0;) {
        StartupTrial tried = discovery->omissions[i].trial;
        tried.platform = part.platform;
        tried.profile = part.kind > TRIAL_BRIDGE ? part.profile : tried.profile;
        tried.bridge = tried.bridge ? tried.bridge : part.bridge;
        if (startup_same_part(&tried, &part))
            return reason_of(&discovery->omissions[i]);
    }
    error_set(&why, 0, "%s", otherwise);
    return why;
}

static void add_part(const Discovery *discovery, StartupTrial part, const char *otherwise,
                     json_t *list) {
    Text what = {0};
    startup_print_part(&part, &what);
    untested_add(list, what.bytes, find_reason(discovery, part, otherwise).message);
    text_free(&what);
}

static void add_formats(FormatSet set, const char *where, const char *why, json_t *list) {
    Text names = {0};
    for (; set; set &= set - 1)
        text_format(&names, "%s%s", names.size ? ", " : "", formats[__builtin_ctzll(set)].name);
    if (names.size)
        untested_format(list, why, "%s images %s", names.bytes, where);
    text_free(&names);
}

/* One entry for each reason. */
static void add_refused_formats(const Discovery *discovery, StartupTrial part, FormatSet missing,
                                const char *where, const char *otherwise, json_t *list) {
    json_t *by_reason = json_object();
    for (; missing; missing &= missing - 1) {
        part.format = (Format)__builtin_ctzll(missing);
        Error why = find_reason(discovery, part, otherwise);
        json_int_t set = json_integer_value(json_object_get(by_reason, why.message));
        json_object_set_new_nocheck(by_reason, why.message,
                                    json_integer(set | (json_int_t)1 << part.format));
    }
    for (void *at = json_object_iter(by_reason); at; at = json_object_iter_next(by_reason, at))
        add_formats((FormatSet)json_integer_value(json_object_iter_value(at)), where,
                    json_object_iter_key(at), list);
    json_decref(by_reason);
}

static void add_bridge_formats(const Discovery *discovery, Bridge bridge,
                               const BridgeSupport *support, json_t *list) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    StartupTrial part = {TRIAL_FORMAT, .api = API_GL, .bridge = 1U << bridge};
    bool has_siblings = bridge_is(bridge, SHARING_NATIVE);
    FormatSet wanted = support->in_gl & capabilities->apis[bridges[bridge].importer].formats;
    /* A stream's frames have layouts of their own. */
    if (!bridges[bridge].images || bridge_is(bridge, SHARING_FRAMES))
        return;
    char *where =
        string_format(has_siblings ? "as EGLImages on %s" : "on %s", bridges[bridge].name);
    add_refused_formats(discovery, part, wanted & ~support->shared, where,
                        has_siblings ? "they need EGL and GL_EXT_EGL_image_storage"
                                     : "Fencepost does not share them on that bridge",
                        list);
    free(where);
    for (part.api = FIRST_DRIVER_API; part.api < API_COUNT; part.api++) {
        const ApiCapabilities *can = &capabilities->apis[part.api];
        if (!(bridges[bridge].optional_importers >> part.api & 1U) ||
            !(capabilities_apis(capabilities, part.bridge) >> part.api & 1U))
            continue;
        where = string_format("on %s in %s", bridges[bridge].name, apis[part.api].title);
        add_refused_formats(discovery, part,
                            support->shared & can->formats & ~can->imported_formats, where,
                            "it does not import them", list);
        free(where);
    }
}

static void add_profiles(const Discovery *discovery, Bridge bridge, const BridgeSupport *support,
                         json_t *list) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
        bool in_gl = false;
        for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
            in_gl |= capabilities->gl_configs[platform][profile].usable;
        StartupTrial part = {in_gl ? TRIAL_BRIDGE : TRIAL_PROFILE, .api = API_GL,
                             .bridge = in_gl ? 1U << bridge : 0, .profile = profile};
        if (!in_gl)
            add_part(discovery, part,
                     discovery->requested_profiles >> profile & 1U ? "the driver does not have it"
                                                                   : "--gl-profile leaves it out",
                     list);
        else if (!(support->profiles >> profile & 1U))
            untested_format(list, find_reason(discovery, part, "it does not work there").message,
                            "%s with the GL profile %s", bridges[bridge].name,
                            profile_names[profile]);
    }
}

static const char *usual_reason(const Discovery *discovery, Ability ability, AbilitySet present) {
    Api importer = 0;
    while (importer < API_COUNT && apis[importer].import_ability != ability)
        importer++;
    if (importer == API_COUNT)
        return "the drivers do not offer it";
    if (*discovery->api_reasons[importer].message)
        return discovery->api_reasons[importer].message;
    return present & ABLE(GL_SEMAPHORES) ? "its device does not start"
                                         : "it needs semaphores in GL";
}

static void add_abilities(const Discovery *discovery, Bridge bridge, const BridgeSupport *support,
                          json_t *list) {
    AbilitySet missing = bridge_abilities(bridge) & ~support->abilities;
    if (support->abilities & ABLE(GL_SEMAPHORES)) {
        if (missing & ABLE(MAPPED_IMPORT))
            untested_add(list, "imported memory that the host maps",
                         "the driver has semaphores, and nothing else need order such memory");
        missing &= ~ABLE(MAPPED_IMPORT);
    }
    for (; missing; missing &= missing - 1) {
        Ability ability = (Ability)__builtin_ctzll(missing);
        add_part(discovery,
                 (StartupTrial){TRIAL_ABILITY, .api = API_GL, .ability = ability, 1U << bridge},
                 usual_reason(discovery, ability, support->abilities), list);
    }
}

static void add_limits(const Capabilities *capabilities, Api api, json_t *list) {
    const ApiCapabilities *can = &capabilities->apis[api];
    FormatSet known = capabilities_unlimited().apis[api].formats;
    char *where = string_format("in %s", apis[api].title);
    char *shaped = string_format("of other shapes than 2D in %s", apis[api].title);
    add_formats(known & ~can->formats, where,
                api == API_GL ? "the driver cannot render to them or read them back"
                              : "the device does not list them",
                list);
    add_formats(can->formats & ~can->shaped_formats, shaped,
                "the device lacks them in some shape, or its limits are too low", list);
    if (can->formats && can->max_image_side < MAX_IMAGE_SIDE)
        untested_format(list, "that is the device's limit", "image sides over %u in %s",
                        can->max_image_side, apis[api].title);
    free(shaped);
    free(where);
}

void discovery_list_untested(const Discovery *discovery, BridgeSet shared, json_t *list) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    json_t *lacking = json_array();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(shared & capabilities->bridges, bridge))
            continue;
        BridgeSupport support = support_of(capabilities, bridge);
        add_profiles(discovery, bridge, &support, lacking);
        if (!support.has_buffers)
            add_part(discovery,
                     (StartupTrial){TRIAL_BUFFERS, .api = API_GL, .bridge = 1U << bridge},
                     "they do not work", lacking);
        add_abilities(discovery, bridge, &support, lacking);
        add_bridge_formats(discovery, bridge, &support, lacking);
    }
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (capabilities->apis[api].usable)
            add_limits(capabilities, api, lacking);
    /* A part with a bug in one GL configuration may still work in another. */
    for (size_t i = 0; i < discovery->omission_count; i++) {
        const Omission *omission = &discovery->omissions[i];
        Text what = {0};
        startup_print_part(&omission->trial, &what);
        if (omission->trial.kind > TRIAL_PROFILE)
            text_format(&what, " (%s)", profile_names[omission->trial.profile]);
        if (omission->is_bug)
            untested_add(list, what.bytes, reason_of(omission).message);
        text_free(&what);
    }
    untested_add_all(list, lacking);
    json_decref(lacking);
}

json_t *discovery_list_present(const Discovery *discovery, BridgeSet shared) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    json_t *present = json_object();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(shared & capabilities->bridges, bridge))
            continue;
        BridgeSupport support = support_of(capabilities, bridge);
        json_t *parts = json_array();
        for (unsigned set = support.profiles; set; set &= set - 1)
            json_array_append_new(parts,
                                  json_sprintf("profile %s", profile_names[__builtin_ctz(set)]));
        if (bridges[bridge].buffers && support.has_buffers)
            json_array_append_new(parts, json_string("buffers"));
        /* A driver that gains semaphores has lost nothing. */
        for (AbilitySet set = support.abilities & bridge_abilities(bridge) & ~ABLE(MAPPED_IMPORT);
             set; set &= set - 1)
            json_array_append_new(parts, json_string(ability_phrases[__builtin_ctzll(set)]));
        for (FormatSet set = support.shared; set; set &= set - 1)
            json_array_append_new(parts,
                                  json_sprintf("%s images", formats[__builtin_ctzll(set)].name));
        json_object_set_new(present, bridges[bridge].name, parts);
    }
    return present;
}
