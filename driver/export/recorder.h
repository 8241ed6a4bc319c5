/* The script of a dry run, and what it has written down. Private to driver/export/. */
#pragma once

#include "driver/dispatch/script.h"
#include "driver/export/export.h"
#include "driver/export/symbols.h"
#include "driver/spelling/spelling.h"

#include <pthread.h>

/* What a call makes current on its thread, in the order in which they are to be restored. */
typedef enum { CURRENT_NOTHING, CURRENT_API, CURRENT_GL, CURRENT_CUDA, CURRENT_COUNT } Current;

typedef struct {
    char *text;
    Place place; /* the data of a run is made in PHASE_IDLE */
    uint8_t thread;
    size_t order;
    Current sets;
    Word dispensable; /* a variable, if the statement does nothing but make it */
} Statement;

typedef LIST(Statement) Statements;

typedef struct {
    Word variable;
    uint32_t stall, consumer;
} ScriptedGate;

typedef struct {
    const Call *call;
} Extension;

typedef struct {
    Script script;
    Speller speller;
    pthread_mutex_t lock; /* a program's threads are real in a dry run too */
    const Lane *lane;
    const Plan *plan;
    bool keeps_objects; /* from run to run */
    Place place;
    bool has_named;
    Symbols symbols;
    Word made;   /* the last variable */
    Error error; /* the first thing that could not be written */
    LIST(const char *) sources;
    LIST(Extension) extensions; /* of OpenCL */

    /* Of the last run. */
    uint32_t allowance; /* the seconds that its work may rightly take */
    Statements run;
    LIST(ScriptedGate) gates;
    /* What only a first run does, and what it leaves current on each thread but the first. */
    Statements once, thread_starts;
} Recorder;

/* recorder.c */
void recorder_init(Recorder *recorder, const Plan *plan);
void recorder_free(Recorder *recorder);
void statements_free(Statements *statements);

/* call_templates.c. How a call is written: $0 and so on are its arguments, $c the whole call, $=
 * the variable that takes its result with an equals sign, and $e the error that it must give. */
typedef struct {
    const char *call, *form;
    Current sets;
    bool is_dispensable;
} CallTemplate;

CallTemplate call_template_of(const Call *call, BridgeSet shared, bool strict);
CallTemplate call_template_of_invalid(const Call *call);
bool call_is_cl_extension(const Call *call);

/* checks.c: the Script's other three functions. */
void checks_begin(const Lane *lane);
void checks_operation(const Lane *lane, uint32_t time);
void checks_object(Lane *lane, Api api, uint32_t index);
/* As in "step 3: gl0 fill b0", safe inside a comment or a string. */
void checks_describe_operation(const Plan *plan, uint32_t time, Text *text);

/* names.c */
/* Names the handles of a lane that has been set up after its timelines and objects. */
void names_give(Symbols *symbols, const Lane *lane);
/* A name for what a step makes. The caller frees it. */
char *names_in_step(const Plan *plan, const Operation *operation, const char *noun);

/* dry_run.c. Fills in `run`, `once` and `thread_starts`, or `error`. */
void dry_run(Recorder *recorder, Platform platform);

/* functions.c. Adds the functions that do what the recorder has written down, and `main`. */
void functions_write(const Recorder *recorder, const ExportOptions *options, Text *text);

/* start_up.c. The statements that open the devices, and those that need a GL context. */
void start_up_open(const Recorder *recorder, const ExportOptions *options, Text *text);
void start_up_require(const Recorder *recorder, Text *text);
