/* What start-up is trying, as plain data that can pass between processes. */
#pragma once

#include "program/capabilities.h"

typedef enum {
    TRIAL_NONE,
    TRIAL_API,     /* listing its devices, and opening one */
    TRIAL_PROFILE, /* a GL context of one profile on one platform */
    TRIAL_BRIDGE,  /* what all of a bridge needs, in one such GL configuration */
    TRIAL_BUFFERS, /* on a bridge that shares images too */
    TRIAL_FORMAT,  /* images of one format on a bridge, imported by `api` */
    TRIAL_ABILITY,
    TRIAL_KIND_COUNT
} TrialKind;

/* What the driver has said of it, which decides whether a failure is a bug. */
typedef enum {
    CLAIM_NONE,     /* it is not advertised: no failure is */
    CLAIM_OPTIONAL, /* the driver may refuse it, but not crash or hang */
    CLAIM_REQUIRED, /* it must work */
} Claim;

/* A trial takes its bridge and GL configuration from the trial around it. */
typedef struct {
    TrialKind kind;
    Claim claim;
    Api api;
    Format format;
    Ability ability;
    BridgeSet bridge; /* one, or none for a part of the API itself */
    Platform platform;
    Profile profile;
} StartupTrial;
