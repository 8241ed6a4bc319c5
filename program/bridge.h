/* The APIs, and the bridges that share objects between them. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

typedef enum { API_HOST, API_GL, API_CL, API_CUDA, API_COUNT } Api;

typedef struct {
    const char *name;    /* in flags, known lists and JSON */
    const char *title;   /* in sentences */
    const char *prefix;  /* of its timelines' names */
    const char *context; /* its word for the timelines that have objects in common */
} ApiInfo;

extern const ApiInfo apis[API_COUNT];

typedef enum { BRIDGE_CL_HOST, BRIDGE_GL_GL, BRIDGE_CUDA_GL, BRIDGE_COUNT } Bridge;

typedef unsigned BridgeSet; /* bit N stands for bridge N */

#define ALL_BRIDGES ((1U << BRIDGE_COUNT) - 1)

typedef struct {
    const char *name;
    Api guest;        /* the API with which a GL object is shared */
    bool images;      /* every bridge shares buffers; this one images too */
    bool host_mapped; /* the host can use the object through a pointer */
} BridgeInfo;

extern const BridgeInfo bridges[BRIDGE_COUNT];

static inline bool bridge_set_has(BridgeSet set, Bridge bridge) {
    return set >> bridge & 1U;
}

/* Reads names separated by commas. */
bool bridge_set_parse(const char *list, BridgeSet *set, uint32_t line, Problem *problem);
void bridge_set_print(BridgeSet set, Text *text);
/* The APIs that these bridges need, as a bit for each. */
unsigned bridge_set_apis(BridgeSet set);
