/* Prints calls as they are made. Handles get names in order of appearance, such as mem1 and event2,
 * so two runs of a program give the same text. A GL object's has the number that GL gave it. */
#pragma once

#include "base/text.h"
#include "driver/dispatch/dispatch.h"
#include "oracle/plan.h"

typedef struct Tracer Tracer;

/* The caller frees it with trace_free. It is not thread-safe. */
Tracer *trace_new(void);
void trace_free(Tracer *tracer);
/* The columns that start a call's line. */
void trace_print_place(Place place, const Plan *plan, Text *text);
/* Before a call, on its thread: where it is made, and the call up to its closing parenthesis. */
void trace_call(Tracer *tracer, const Call *call, const Word *arguments, Place place,
                const Plan *plan, Text *text);
/* Directly after it: what it returned and made, and the line's end. */
void trace_result(Tracer *tracer, const Call *call, const Word *arguments, Word result, Text *text);
