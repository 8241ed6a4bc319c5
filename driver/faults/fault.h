/* The faults that the self-test plants at the dispatcher. Each makes a sound driver behave like one
 * with a bug, and acts only on a program's own steps: never on set-up, a witness or a drain. */
#pragma once

#include "driver/dispatch/dispatch.h"
#include "oracle/plan.h"

enum { FAULT_CALLS = 3, FAULT_ACTIONS = 4, FAULT_MEMORY_WORDS = 32 };

typedef enum {
    HARM_ORDER, /* work happens in the wrong order */
    HARM_DATA,  /* a step gives wrong bytes */
    HARM_ERROR, /* a valid call is refused, or an invalid one is accepted */
    HARM_COUNT
} Harm;

typedef struct Fault Fault;

/* A call into which a fault may be injected. */
typedef struct {
    const Fault *fault;
    const Call *call;
    Word *arguments;
    const Plan *plan;
    uint32_t time;      /* the operation */
    const Step *step;   /* and its step */
    bool serial;        /* the run has a wait after every step, and only one thread */
    bool is_concurrent; /* another thread is in the driver */
    Word *memory;       /* FAULT_MEMORY_WORDS, which last from call to call */
    Dispatch *below;    /* for the fault's own calls, which nothing above it sees */
    bool answered;      /* the call is not to be made, and has this result: */
    Word result;
} Injection;

typedef bool Condition(const Injection *injection);
/* Changes the arguments, or answers the call. False if it has left the call alone. */
typedef bool Effect(Injection *injection);

struct Fault {
    const char *name, *title;
    Bridge bridge;
    Harm harm;
    const char *calls[FAULT_CALLS]; /* if none, whichever is named in the step's row */
    Action actions[FAULT_ACTIONS];  /* if none, any that writes */
    Effect *effect;
    /* A program in which it fires and, if this driver lets it, shows. It has no header or `end`. */
    const char *directed;
    const char *instead; /* another, for a device that cannot run that; or NULL */
    Condition *when;     /* or NULL */
    uint32_t one_in;     /* 0 for every time */
    uint8_t argument;    /* that the effect works on, where it can take any */
    bool shared;         /* only where the step's target has the fault's bridge */
    bool invalid;        /* it acts on a breach's invalid call, and on no valid one */
    bool by_name_only;   /* it is for the self-test's cases, or too rare for its usual time */
};

extern const Fault faults[];
extern const size_t fault_count;
extern const char *const harm_names[HARM_COUNT];

/* NULL if there is none. The name need not end after `length`, and may be in any letter case. */
const Fault *fault_find(const char *name, size_t length);
