/* A breach makes a step issue its call twice: once with a single condition broken, and only just,
 * which the driver must refuse; and once as usual. So it changes neither the program's results nor
 * its legality. docs/breaches.md has the rules. */
#pragma once

#include "program/program.h"

typedef enum {
    BREACH_OF_BOUNDS,
    BREACH_OF_OFFSET,
    BREACH_OF_SIZE,
    BREACH_OF_OVERLAP,
    BREACH_OF_ALIGNMENT,
    BREACH_OF_LIST,
    BREACH_OF_ARGUMENT,
    BREACH_OF_STATE,
    BREACH_OF_VIEW,
    BREACH_OF_SHARING,
    BREACH_CLASS_COUNT
} BreachClass;

typedef enum { AXIS_X, AXIS_Y, AXIS_LAYER } Axis;

/* What the call's arguments would have a driver write, if it accepted them. See overrun.h. */
typedef enum {
    OVERRUN_NONE,    /* nothing outside the program's objects */
    OVERRUN_END,     /* one unit past the end of its target, which padding may contain */
    OVERRUN_ANYWHERE /* a number wraps round, so no padding is enough */
} Overrun;

typedef struct {
    BreachClass class;
    bool of_target; /* these two apply to the first two classes */
    Axis axis;
    Overrun overruns[API_COUNT];
} BreachInfo;

extern const char *const breach_names[BREACH_COUNT];
extern const BreachInfo breaches[BREACH_COUNT];

/* The churn that makes the call which this breach spoils, if it needs any. */
Churn breach_churn(Breach breach);
bool breach_fits(const Program *program, const Step *step, Breach breach);
/* The step's breach. One that an edit to the program has left unfit counts as none. */
Breach step_breach(const Program *program, const Step *step);
bool program_has_breach(const Program *program);
/* The call that the step's breach makes twice; and for a breach of a view, which view. */
const char *breached_call(const Program *program, const Step *step);
const View *breached_view(const Program *program, const Step *step);
/* Where a breach of bounds, offset or overlap puts the start of its operand, along its axis; or
 * the level or layer that one of a mapping asks for. */
int64_t breach_start(const Program *program, const Step *step, Breach breach);
