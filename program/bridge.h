/* The APIs, and the bridges that share objects between them. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "program/ability.h"

typedef enum { API_HOST, API_GL, API_CL, API_CUDA, API_COUNT } Api;

typedef struct {
    const char *name;    /* in flags, known lists and JSON */
    const char *title;   /* in sentences */
    const char *prefix;  /* of its timelines' names */
    const char *context; /* its word for the timelines that have objects in common */
} ApiInfo;

extern const ApiInfo apis[API_COUNT];

typedef enum {
    BRIDGE_CL_HOST,
    BRIDGE_GL_GL,
    BRIDGE_CUDA_GL,
    BRIDGE_CL_GL,
    BRIDGE_CUDA_EGL,
    BRIDGE_CL_EGL,
    BRIDGE_EGL_STREAM,
    BRIDGE_OPAQUE_FD,
    BRIDGE_DMA_BUF,
    BRIDGE_COUNT
} Bridge;

typedef unsigned BridgeSet; /* bit N stands for bridge N */

#define ALL_BRIDGES ((1U << BRIDGE_COUNT) - 1)
#define ONLY(name) (1U << BRIDGE_##name)
/* Those that stand on storage of GL's own, which can be replaced in mid-program. */
#define RESPECIFIABLE_BRIDGES                                                                      \
    (ONLY(GL_GL) | ONLY(CUDA_GL) | ONLY(CL_GL) | ONLY(CUDA_EGL) | ONLY(CL_EGL))
/* Those whose memory GL imports. */
#define IMPORTING_BRIDGES (ONLY(OPAQUE_FD) | ONLY(DMA_BUF))
/* Those whose objects keep their storage, but can be destroyed and made again in mid-program. */
#define IMMUTABLE_BRIDGES (IMPORTING_BRIDGES | ONLY(CL_HOST))
#define RENEWABLE_BRIDGES (RESPECIFIABLE_BRIDGES | IMMUTABLE_BRIDGES)

typedef struct {
    const char *name;
    Api guest; /* the API that it needs besides GL, or GL itself */
    bool buffers, images;
    bool acquired;        /* the guest uses an object only between an acquire and a release */
    bool egl;             /* it cannot work on GLX */
    unsigned importers;   /* APIs that an object may be shared with as well, as a bit for each */
    BridgeSet companions; /* that can share the same object */
    AbilitySet abilities; /* the optional ones that matter to it */
} BridgeInfo;

extern const BridgeInfo bridges[BRIDGE_COUNT];

static inline bool bridge_set_has(BridgeSet set, Bridge bridge) {
    return set >> bridge & 1U;
}

/* Reads names separated by commas. */
bool bridge_set_parse(const char *list, BridgeSet *set, uint32_t line, Error *error);
void bridge_set_print(BridgeSet set, Text *text);
/* The APIs that these bridges need, as a bit for each. */
unsigned bridge_set_apis(BridgeSet set);
