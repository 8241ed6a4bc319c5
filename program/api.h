/* The APIs, and the kinds of fence and event that they have. */
#pragma once

#include "program/ability.h"
#include "program/format.h"
#include "program/rules.h"

typedef enum {
#define API(name, ...) API_##name,
#include "program/apis.def"
#undef API
    API_COUNT
} Api;

/* Every API from this one on has a driver. */
#define FIRST_DRIVER_API ((Api)(API_HOST + 1))

typedef unsigned ApiSet; /* bit N stands for API N */

/* How an API gets the use of imported memory that passes by semaphores. */
typedef enum {
    IMPORT_NONE,
    IMPORT_LISTED,   /* it owns the memory from a wait that lists it to a signal that does */
    IMPORT_ACQUIRED, /* it owns the memory from an acquire to a release */
    IMPORT_UNOWNED   /* it uses the memory while no API owns it */
} ImportStyle;

typedef struct {
    const char *name;    /* in flags, known lists and JSON */
    const char *title;   /* in sentences */
    const char *prefix;  /* of its timelines' names */
    const char *context; /* its word for the timelines that have objects in common */
    struct {
        Rule order;       /* between two of its timelines */
        Rule launch;      /* against a kernel whose source overlaps its target */
        Rule two_objects; /* against a step that needs two images and is given one */
        Rule deletion;    /* of an object that is still in use */
        Rule import;      /* for its uses of imported memory */
    } rules;
    bool compute;     /* its timelines are queues or streams, many to a context */
    bool needs_flush; /* before anything waits for its signals */
    bool has_queue_order, has_stream_kinds; /* its timelines take order=, or kind= */
    bool errors_are_sticky;                 /* most leave their context unusable */
    ImportStyle import;
    Ability import_ability;      /* that it needs to be a bridge's optional importer */
    unsigned unmappable;         /* the bridges whose objects it cannot map, as a BridgeSet */
    FormatSet formats;           /* that its images can have on any device */
    const char *making_calls[2]; /* of a buffer, and of an image */
    const char *queue_call;      /* that makes a queue or stream */
} ApiInfo;

extern const ApiInfo apis[API_COUNT];

typedef enum {
#define SYNC(name, ...) SYNC_##name,
#include "program/syncs.def"
#undef SYNC
    SYNC_KIND_COUNT
} SyncKind;

typedef struct {
    Api signaller;    /* API_HOST if no single API signals it */
    Rule flush_rule;  /* cited for a wait whose signal has not been flushed */
    char letter;      /* that starts a generated sync's name */
    bool any_context; /* of the signaller's API can wait for it */
} SyncInfo;

extern const SyncInfo sync_info[SYNC_KIND_COUNT];
