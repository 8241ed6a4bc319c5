/* The bridges: each way in which one API exports an object's storage and another imports it. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "program/api.h"

typedef enum {
#define BRIDGE(name, ...) BRIDGE_##name,
#include "program/bridges.def"
#undef BRIDGE
    BRIDGE_COUNT
} Bridge;

typedef unsigned BridgeSet; /* bit N stands for bridge N */
_Static_assert(BRIDGE_COUNT < 8 * sizeof(BridgeSet), "a BridgeSet needs a bit for each bridge");

#define ALL_BRIDGES ((1U << BRIDGE_COUNT) - 1)
#define ONLY(name) (1U << BRIDGE_##name)

/* What holds for a bridge's objects. */
typedef enum {
    SHARING_RESPECIFIABLE = 1 << 0, /* their storage can be replaced in mid-program */
    SHARING_IMMUTABLE = 1 << 1,     /* it cannot, but they can be destroyed and made again */
    SHARING_IMPORTED = 1 << 2,      /* their memory is allocated outside every timeline's API */
    SHARING_NATIVE = 1 << 3,        /* one API's contexts share them, with no wrapper */
    SHARING_REGISTERED = 1 << 4,    /* acquires and releases need the exporter's context current */
    SHARING_ORDERS_USES = 1 << 5,   /* an implicit transfer orders only the home context's uses */
    SHARING_SEMAPHORES = 1 << 6,    /* semaphores hand them over, unless they have share=mapped */
    SHARING_FRAMES = 1 << 7,        /* they are the frames of a stream */
    SHARING_HOST = 1 << 8,          /* the host can always reach them */
    SHARING_ALL_GROUPS = 1 << 9,    /* every share group imports them */
    SHARING_ANY_CONTEXT = 1 << 10,  /* no order depends on which context uses them */
    SHARING_SHAPES = 1 << 11,       /* they can have levels, and other shapes than 2D */
    SHARING_VIEWS = 1 << 12,        /* they can have views */
    SHARING_READ_WRITE = 1 << 13,   /* they take no access= */
    SHARING_JOINS = 1 << 14,        /* one call can acquire or release several of them */
    SHARING_RENEWABLE = SHARING_RESPECIFIABLE | SHARING_IMMUTABLE
} Sharing;

/* A wait on the device for another API's work is promised to order only the objects of its own
 * bridges. So each such family of objects has its own view of what happens before what. */
typedef enum { SCOPE_PLAIN, SCOPE_CL_GL, SCOPE_EGL_IMAGE, SCOPE_IMPORTED, SCOPE_COUNT } Scope;

typedef struct {
    const char *name;
    /* The exporter is the host where the allocator, Vulkan or GBM, has no timelines. */
    Api exporter, importer;
    Scope scope;
    struct {
        Rule held;    /* against a use by an importer that has not acquired the object */
        Rule in, out; /* for an edge to the importer, and from it */
    } rules;
    bool buffers, images;
    bool acquired; /* the importer uses an object only between an acquire and a release */
    bool egl;      /* it needs an EGL display, and so cannot work on GLX */
    ApiSet optional_importers;     /* that an object may be shared with as well */
    BridgeSet companions;          /* that can share the same object */
    const char *sharing_calls[2];  /* of a buffer, and of an image; NULL for none */
    const char *renderbuffer_call; /* where a renderbuffer has a call of its own */
    Ability levels_need,
        writes_need; /* of an image with levels, and one that the importer writes */
} BridgeInfo;

extern const BridgeInfo bridges[BRIDGE_COUNT];

/* The bridges with any of these traits. It compiles to a constant. */
static inline BridgeSet bridges_with(unsigned traits) {
    BridgeSet set = 0;
#define BRIDGE(NAME, name, exporter, importer, own, ...) set |= (own)&traits ? ONLY(NAME) : 0;
#include "program/bridges.def"
#undef BRIDGE
    return set;
}

/* The row of the first bridge of a set that is not empty. */
static inline const BridgeInfo *bridge_set_first(BridgeSet set) {
    return &bridges[__builtin_ctz(set)];
}

static inline bool bridge_set_has(BridgeSet set, Bridge bridge) {
    return set >> bridge & 1U;
}

static inline bool bridge_is(Bridge bridge, unsigned traits) {
    return bridge_set_has(bridges_with(traits), bridge);
}

/* Reads names separated by commas. */
bool bridge_set_parse(const char *list, BridgeSet *set, uint32_t line, Error *error);
void bridge_set_print(BridgeSet set, Text *text);
/* The APIs that these bridges need, and those that they can use besides. */
ApiSet bridge_set_apis(BridgeSet set);
ApiSet bridge_set_optional_importers(BridgeSet set);
/* The optional abilities that matter to the bridge. */
AbilitySet bridge_abilities(Bridge bridge);
