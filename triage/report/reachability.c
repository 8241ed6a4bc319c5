#include "triage/report/reachability.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Some one of the bridges must work with all of the abilities, in one of the profiles and on one of
 * the platforms. For those two, 0 is any. */
typedef struct {
    BridgeSet bridges;
    AbilitySet abilities;
    unsigned profiles, platforms;
} Needs;

#define CL_BRIDGES (ONLY(CL_HOST) | ONLY(CL_GL) | ONLY(CL_EGL) | ONLY(OPAQUE_FD))
#define CUDA_BRIDGES (ONLY(CUDA_GL) | ONLY(CUDA_EGL) | ONLY(EGL_STREAM) | ONLY(OPAQUE_FD))
#define CORE (1U << PROFILE_CORE)
#define ES (1U << PROFILE_ES)
#define GLX (1U << PLATFORM_GLX)

/* The first row that matches a call's name counts. */
static const struct {
    const char *pattern;
    Needs needs;
} call_needs[] = {
    {"cuEventCreateFromEGLSync", {ONLY(CUDA_EGL), ABLE(CUDA_EVENT_FROM_EGL)}},
    {"cuGraphicsEGL*", {ONLY(CUDA_EGL)}},
    {"cuGraphics*EglFrame", {ONLY(CUDA_EGL) | ONLY(EGL_STREAM)}},
    {"cuGraphicsUnregister*", {ONLY(CUDA_GL) | ONLY(CUDA_EGL)}},
    {"cuGraphics*", {ONLY(CUDA_GL)}},
    {"cu*@(External|Mipmapped)*", {ONLY(OPAQUE_FD)}},
    {"eglStreamConsumer*", {ONLY(EGL_STREAM), ABLE(GL_CONSUMER)}},
    {"@(cuEGL|egl*)Stream*", {ONLY(EGL_STREAM)}},
    {"cu*", {CUDA_BRIDGES}},
    {"clCreateEventFromGLsync*", {ONLY(CL_GL), ABLE(CL_GL_EVENT)}},
    {"clCreateEventFromEGLSync*", {ONLY(CL_EGL), ABLE(CL_EVENT_FROM_EGL)}},
    {"cl*EGL*", {ONLY(CL_EGL)}},
    {"cl*GL*", {ONLY(CL_GL)}},
    {"cl*@(External|Semaphore|BufferWithProperties|ImageWithProperties)*", {ONLY(OPAQUE_FD)}},
    {"clEnqueue@(Map|Unmap)*", {ONLY(CL_HOST)}},
    {"cl*", {CL_BRIDGES}},
    {"glCreateSyncFromCLevent*", {ONLY(CL_GL), ABLE(GL_SYNC_FROM_CL)}},
    {"@(gl|vk)*Semaphore*", {ONLY(OPAQUE_FD), ABLE(GL_SEMAPHORES)}},
    {"vkMapMemory", {ONLY(OPAQUE_FD), ABLE(MAPPED_IMPORT)}},
    {"@(vk*|gl*Mem*EXT)", {ONLY(OPAQUE_FD)}},
    {"@(mmap|munmap|ioctl)", {ONLY(DMA_BUF), ABLE(DMA_BUF_MMAP)}},
    {"@(gbm_bo*|eglQueryDmaBuf*)", {ONLY(DMA_BUF)}},
    {"gbm_*", {ALL_BRIDGES, .platforms = 1U << PLATFORM_GBM}},
    {"@(glX|X)*", {ALL_BRIDGES, .platforms = GLX}},
    {"eglDupNativeFence*", {ALL_BRIDGES, ABLE(NATIVE_FENCES)}},
    {"egl*Sync", {ALL_BRIDGES, ABLE(EGL_FENCES)}},
    {"egl*", {ALL_BRIDGES, .platforms = ~GLX}},
    {"glClearTexSubImage*", {ALL_BRIDGES, ABLE(CLEAR_TEXTURE)}},
    {"glCopyImageSubData*", {ALL_BRIDGES, ABLE(COPY_IMAGE)}},
    {"gl@(ClearBufferSubData|GetBufferSubData|GetTex*Image)", {ALL_BRIDGES, .profiles = CORE}},
    {"gl*@(1D|3D|Renderbuffer*|TexImage2D|TextureLayer|TextureView|TexBufferRange)",
     {ALL_BRIDGES, .profiles = CORE}},
    {"*", {ALL_BRIDGES}},
};

/* The names of a JSON array that are in a table, as a bit for each. */
static uint64_t set_of(const json_t *list, const char *const *names, size_t count) {
    uint64_t set = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        for (size_t bit = 0; name && bit < count; bit++)
            set |= (uint64_t)(strcmp(name, names[bit]) == 0) << bit;
    }
    return set;
}

/* The list is that of a summary or of a history. */
static void add_bridges(Machine *machine, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        BridgeSet named = 0;
        if (!bridge_set_parse(field_text(entry, "name"), &named, 0, NULL))
            continue;
        BridgeRecord *record = &machine->bridges[__builtin_ctz(named)];
        const char *status = field_text(entry, "status");
        record->programs += field_count(entry, "programs");
        if (strcmp(status, "unusable") == 0) {
            record->asked = true;
            record->reason = field_text(entry, "reason");
        } else if (strcmp(status, "ran") == 0) {
            record->asked = record->usable = true;
        } else if (json_object_get(entry, "lacks")) {
            record->asked = record->usable = true;
            record->abilities |=
                ~set_of(json_object_get(entry, "lacks"), ability_phrases, ABILITY_COUNT);
            record->profiles |=
                set_of(json_object_get(entry, "profiles"), profile_names, PROFILE_COUNT);
            record->platforms |=
                set_of(json_object_get(entry, "platforms"), platform_names, PLATFORM_COUNT);
        }
    }
}

Machine machine_of(const CampaignDir *folder) {
    Machine machine = {0};
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++)
        add_bridges(&machine, json_object_get(json_array_get(folder->campaigns, i), "bridges"));
    for (size_t i = 0; i < json_array_size(folder->histories); i++)
        add_bridges(&machine, json_object_get(json_array_get(folder->histories, i), "bridges"));
    return machine;
}

CoverageStatus machine_bridge_standing(const BridgeRecord *record) {
    return record->programs ? STANDING_TRIED
           : record->usable ? STANDING_UNTRIED
           : record->asked  ? STANDING_IMPOSSIBLE
                            : STANDING_LEFT_OUT;
}

static Reachability reachability(CoverageStatus standing, const char *reason, const char *more) {
    Reachability result = {standing};
    snprintf(result.reason, sizeof result.reason, "%s%s", reason, more);
    return result;
}

static Reachability reachability_on(const BridgeRecord *record, Bridge bridge, Needs needs) {
    if (!record->asked)
        return reachability(STANDING_LEFT_OUT, "no campaign ran a bridge that needs it", "");
    if (!record->usable)
        return needs.bridges == 1U << bridge
                   ? reachability(STANDING_IMPOSSIBLE, bridges[bridge].name, " is unusable")
                   : reachability(STANDING_IMPOSSIBLE, "no bridge that needs it is usable", "");
    AbilitySet lacking = needs.abilities & ~record->abilities;
    if (lacking)
        return reachability(STANDING_IMPOSSIBLE, "it needs ",
                            ability_phrases[__builtin_ctzll(lacking)]);
    if (needs.profiles && !(needs.profiles & record->profiles))
        return reachability(STANDING_LEFT_OUT, "no campaign ran with the GL profile ",
                            profile_names[__builtin_ctz(needs.profiles)]);
    if (needs.platforms && !(needs.platforms & record->platforms))
        return reachability(STANDING_LEFT_OUT, "no campaign ran on the GL platform ",
                            platform_names[__builtin_ctz(needs.platforms)]);
    return (Reachability){STANDING_UNTRIED};
}

/* The best over the bridges. `import` is what opaque-fd needs besides, to reach the API. A bridge
 * that works speaks for the driver, so it counts before one that was left out. */
static Reachability best_reachability(const Machine *machine, Needs needs, AbilitySet import) {
    Reachability best = {STANDING_COUNT};
    bool best_works = false;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeRecord *record = &machine->bridges[bridge];
        if (!bridge_set_has(needs.bridges, bridge))
            continue;
        Needs own = needs;
        own.abilities |= bridge == BRIDGE_OPAQUE_FD ? import : 0;
        Reachability one = reachability_on(record, bridge, own);
        bool works =
            record->usable && (bridge != BRIDGE_OPAQUE_FD || !(import & ~record->abilities));
        if (works != best_works ? works : one.standing < best.standing) {
            best = one;
            best_works = works;
        }
    }
    return best;
}

static AbilitySet import_into(Api api) {
    return api == API_CL ? ABLE(CL_IMPORT) : api == API_CUDA ? ABLE(CUDA_IMPORT) : 0;
}

Reachability machine_call_reachability(const Machine *machine, const char *call) {
    size_t row = 0;
    while (row + 1 < COUNT_OF(call_needs) &&
           fnmatch(call_needs[row].pattern, call, FNM_EXTMATCH) != 0)
        row++;
    Api api = strncmp(call, "cl", 2) == 0   ? API_CL
              : strncmp(call, "cu", 2) == 0 ? API_CUDA
                                            : API_GL;
    return best_reachability(machine, call_needs[row].needs, import_into(api));
}

static void add_needs(Needs *needs, AbilitySet *import, Action action) {
    const ActionInfo *info = &actions[action];
    if (info->needs)
        needs->abilities |= (AbilitySet)1 << info->needs;
    if (info->sync == SYNC_EGL_FENCE)
        needs->abilities |= ABLE(EGL_FENCES);
    if (info->sync == SYNC_NATIVE_FENCE)
        needs->abilities |= ABLE(NATIVE_FENCES);
    if (action_has(action, TRAIT_DESKTOP))
        needs->profiles = CORE;
    if (action == GL_SAMPLE_FRAME) {
        needs->abilities |= ABLE(GL_CONSUMER);
        needs->profiles = ES;
    }
    if (info->api == API_HOST && info->bridges == ONLY(OPAQUE_FD))
        needs->abilities |= ABLE(MAPPED_IMPORT);
    *import |= import_into(info->api);
}

/* The worse of the two. */
static Reachability both(Reachability a, Reachability b) {
    return a.standing >= b.standing ? a : b;
}

Reachability machine_combination_reachability(const Machine *machine, Combination combination) {
    const Action steps[] = {combination.producer, combination.sync, combination.consumer};
    Needs needs = {combination.route == ROUTE_CL ? CL_BRIDGES : CUDA_BRIDGES};
    AbilitySet import = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        add_needs(&needs, &import, steps[i]);
    if (combination.route < BRIDGE_COUNT)
        needs.bridges = 1U << combination.route;
    if (actions[combination.sync].sync == SYNC_SEMAPHORE)
        needs.bridges = ONLY(OPAQUE_FD);
    bool samples = steps[0] == GL_SAMPLE_FRAME || steps[2] == GL_SAMPLE_FRAME;
    Reachability stream = samples ? best_reachability(machine, (Needs){ONLY(EGL_STREAM)}, 0)
                                  : (Reachability){STANDING_UNTRIED};
    if (combination.route != ROUTE_CL_CUDA)
        return both(best_reachability(machine, needs, import), stream);
    Needs in_cl = {ONLY(CL_GL) | ONLY(CL_EGL), needs.abilities};
    return both(best_reachability(machine, in_cl, 0),
                best_reachability(machine, (Needs){ONLY(CUDA_GL) | ONLY(CUDA_EGL)}, 0));
}
