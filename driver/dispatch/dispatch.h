/* The one way into a driver. Every call passes through dispatch_pass, which notes it in the
 * breadcrumb, checks its result, and lets it be intercepted and recorded. A Dispatch belongs to one
 * thread, and takes no lock. The typed call_NAME functions come from call_table.h. */
#pragma once

#include "driver/dispatch/breadcrumb.h"
#include "driver/dispatch/call_group.h"

#include <stddef.h>

enum { MAX_ARGUMENTS = 15 };

typedef uintptr_t Word; /* any argument or result */

/* How a call says that it failed. */
typedef enum {
    FAILS_SILENTLY,  /* it cannot, or its caller checks the result */
    FAILS_GL_ERROR,  /* through glGetError, which only a strict dispatcher polls at once */
    FAILS_ZERO,      /* by returning zero or NULL */
    FAILS_EGL_ERROR, /* the same, with the cause in eglGetError */
    FAILS_STATUS,    /* by returning a code that is not zero */
    FAILS_LAST,      /* by storing such a code through its last argument, which is never NULL */
} Failing;

/* One row of a calls.def. */
typedef struct Call {
    char name[CALL_NAME_SIZE];
    CallGroup group;
    const char *result_type, *argument_types; /* as C spells them */
    const char *kinds;                        /* see driver/spelling/kinds.h */
    Failing failing;
    size_t count;
    Word (*invoke)(const Word *arguments);
    /* Names the error with this code, or for GL and EGL the pending one. NULL if there is none. */
    const char *(*error)(const struct Call *call, int code);
    const char *symbol; /* in its library */
    void *entry;        /* the function pointer that gets the symbol's address */
} Call;

/* All the calls of this build, which the linker gathers into one array. */
extern const Call first_call[] __asm__("__start_fencepost_calls") __attribute__((weak));
extern const Call end_of_calls[] __asm__("__stop_fencepost_calls") __attribute__((weak));

static inline Api call_api(const Call *call) {
    return call_groups[call->group].api;
}

typedef struct {
    Place place;
    char call[CALL_NAME_SIZE];
    char error[64];        /* the same whenever this failure recurs */
    char detail[1024];     /* such as a compiler's log */
    bool accepted_invalid; /* the call was invalid, and the driver may have acted on it */
    bool is_from_driver;   /* and not Fencepost's own word that something is lacking */
} Failure;

typedef struct {
    const Call *call;
    Place place;
    Word arguments[MAX_ARGUMENTS], result;
    bool is_invalid; /* on purpose */
} CallRecord;

/* The owner frees `call_records`. */
typedef struct {
    CallRecord *call_records;
    size_t count, capacity;
} Record;

typedef struct Dispatch Dispatch;
typedef struct Script Script;

/* Stands in for the driver, on the thread of the dispatcher that is calling. It may change the
 * arguments, and use `call->invoke` or not. A program's threads share its context, and may use it
 * at once. */
typedef Word Interceptor(Dispatch *dispatch, const Call *call, Word *arguments);

/* A filter is offered each call before anything is done with it, and says whether it has taken it.
 */
typedef struct {
    bool (*take)(Dispatch *dispatch, const Call *call, Word *arguments, Word *result);
} CallFilter;

/* Why a call must fail, and the name of the error that it must get. */
typedef struct {
    const char *option, *kind, *error; /* such as "breach", "size" and "CL_INVALID_VALUE" */
} Refusal;

struct Dispatch {
    Breadcrumb *breadcrumb;
    Breadcrumb *thread_breadcrumbs; /* for a program's threads after the first, or NULL */
    bool strict;
    /* After a failure, calls return zero without reaching the driver, so that no caller has to
     * check each one, unless a clean-up is under way. */
    bool failed;
    unsigned clean_ups;
    Failure failure; /* the first */
    Record *record;
    Interceptor *intercept;
    void *intercept_context;
    CallFilter *filter;
    const Refusal *refusal; /* during an invalid call */
    Script *script;         /* in a dry run: see script.h */
};

Word dispatch_pass(Dispatch *dispatch, const Call *call, Word *arguments);
/* Fails the dispatcher unless the driver refuses the call with that error. */
void dispatch_pass_invalid(Dispatch *dispatch, const Call *call, Word *arguments,
                           const Refusal *refusal);
void dispatch_move(Dispatch *dispatch, Phase phase, uint32_t operation);
/* For a failure that only the caller can see. The detail may be NULL. */
void dispatch_fail(Dispatch *dispatch, const char *call, const char *error, const char *detail);
/* The same, for a call that says in its own way that it has failed. */
void dispatch_fail_in_driver(Dispatch *dispatch, const char *call, const char *error,
                             const char *detail);
/* Calls between these two reach the driver even after a failure. They nest. */
void dispatch_begin_clean_up(Dispatch *dispatch);
void dispatch_end_clean_up(Dispatch *dispatch);
/* Lets calls reach the driver again, and says whether one had failed. `failure` stays readable. */
bool dispatch_recover(Dispatch *dispatch);
