/* The script of a dry run, and what it has written down. Private to driver/export/. */
#pragma once

#include "driver/backend/backend.h"
#include "driver/dispatch/script.h"
#include "driver/export/export.h"
#include "driver/export/symbols.h"
#include "driver/spelling/spelling.h"

#include <pthread.h>

/* What a call makes current on its thread, in the order in which they are to be restored. */
typedef enum { CURRENT_NOTHING, CURRENT_API, CURRENT_GL, CURRENT_CUDA, CURRENT_COUNT } Current;

typedef enum {
    ROLE_CALL,
    ROLE_DATA,  /* makes the bytes that a call is given */
    ROLE_MODEL, /* works out the expected bytes */
    ROLE_CHECK, /* reads bytes back, or compares them */
} Role;

typedef struct {
    char *text;  /* empty once it has been cut */
    Place place; /* the data of a run is made in PHASE_IDLE */
    uint8_t thread;
    size_t order;
    Current sets;
    Word dispensable; /* a variable, if the statement does nothing but make it */
    Role role;
    bool is_call; /* into a driver */
    size_t check; /* its number, for ROLE_CHECK */
} Statement;

typedef LIST(Statement) Statements;

typedef struct {
    Word variable;
    uint32_t stall, consumer;
} ScriptedGate;

typedef struct {
    const Call *call;
} Extension;

/* Ends each statement that makes the data of CUT_SALT. */
#define RANDOM_BYTE " = rand();"

/* Of the focus. A texel or a word is enough to see what went wrong. */
enum { LITERAL_SIZE = 4 };

/* A byte of a region, as it is read after some of the plan's operations. */
typedef struct {
    Region region;
    size_t index;
    bool converts;
    uint32_t operations;
} Sighting;

typedef struct {
    Script script;
    Speller speller;
    pthread_mutex_t lock; /* a program's threads are real in a dry run too */
    const Lane *lane;
    const Plan *plan;
    const ExportOptions *options;
    Role role;             /* of the statements that are being written */
    size_t checks;         /* that this run has begun */
    size_t last_log_check; /* its number, or 0 */
    uint32_t followed;     /* the operations that its model has been through */
    bool has_literal;      /* the focus is compared with one, so the file needs no model */
    Sighting sighting;     /* of the focus, then */
    bool is_focus_logged;
    bool is_plain;      /* the file has the harness of CUT_HARNESS */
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
static inline Recorder *recorder_of_lane(const Lane *lane) {
    return (Recorder *)lane->dispatch->script;
}

static inline bool recorder_cuts(const Recorder *recorder, Cut cut) {
    return recorder->options->cuts & cut;
}

void recorder_init(Recorder *recorder, const Plan *plan, const ExportOptions *options);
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

/* short_checks.c: what the short form has in place of the model's helpers. Each of the last five
 * is false if it has written nothing, and the helpers are needed. */
/* Gives the plan's fills the data of CUT_RANDOM_DATA. The caller frees what it returns, last. */
uint8_t *short_plan_plain_fills(Plan *plan);
void short_poison(const Lane *lane, const uint8_t *bytes, size_t size);
/* Sees to it that a read of all of the object, which skips some bytes, cannot pass. */
void short_prepare_read(const Lane *lane, const Object *object);
bool short_initial_data(const Lane *lane, uint32_t object);
bool short_fill_data(const Lane *lane, const Operation *fill);
bool short_expect_write(const Lane *lane, const Operation *operation);
bool short_expect_kernel(const Lane *lane, const Step *step);
/* `region` is NULL for all of the object. */
bool short_compare(const Lane *lane, uint32_t object, const Region *region, bool converts,
                   const uint8_t *actual);

/* Whether the focus's literal depends on what these bytes of the object hold at first. */
bool short_reaches_focus(const Recorder *recorder, size_t object, size_t start, size_t end);

/* cuts.c. Empties the statements that the options' cuts take out. */
void cuts_apply(Recorder *recorder);

/* gl_regroup.c, for a program on one GL context. The first moves each object's upload to where the
 * object is made and still bound. The second gives one call all the names that are to be deleted.
 */
void gl_regroup_uploads(Statements *run);
void gl_regroup_deletions(Statements *run);

/* short_form.c */

/* Adds the functions with the bug's calls to `top`, and the rest to `bottom`. */
void short_form_write(Recorder *recorder, bool has_arrays, Text *top, Text *bottom);

/* short_spelling.c. Rewrites the statements and the variables' names as a person would have them.
 */
void short_spelling_apply(Recorder *recorder, bool has_arrays);
/* Turns statements that repeat into loops, also where they go through the faces of a cube map. */
void short_spelling_roll_loops(Text *code);
/* Takes out the offsets of zero that were there for the sake of c_text_roll_loops. */
void short_spelling_drop_zeros(Text *code);

/* names.c */
/* Names the handles of a lane that has been set up after its timelines and objects. */
void names_give(Symbols *symbols, const Lane *lane);
/* A name for what a step makes. The caller frees it. */
char *names_in_step(const Plan *plan, const Operation *operation, const char *noun);

/* dry_run.c. Fills in `run`, `once` and `thread_starts`, or `error`. */
void dry_run(Recorder *recorder, Platform platform);

/* dry_trace.c. Adds FORM_TRACE. */
void dry_trace_write(Recorder *recorder, Text *text);

/* functions.c. Adds the functions that do what the recorder has written down, and `main`. */
void functions_write(const Recorder *recorder, Text *text);
/* These are its parts that the short form has too. The first two add the statements from `next` on,
 * up to the end of a phase or of the steps, and return the one that follows. The functions of a
 * program's threads go to `threads`. */
const Statement *functions_add_phase(const Recorder *recorder, const Statement *next, Phase last,
                                     Text *text);
const Statement *functions_add_steps(const Recorder *recorder, const Statement *next, Text *threads,
                                     Text *text);
void functions_add_tear_down(const Recorder *recorder, const Statement *next, Text *text);
void functions_add_start_up(const Recorder *recorder, Text *text);
/* `allocation` and `run` are statements: those that come first, and those of one run. */
void functions_add_main(const Recorder *recorder, const char *allocation, const char *run,
                        Text *text);

/* start_up.c. The statements that open the devices, and those that need a GL context. */
void start_up_open(const Recorder *recorder, const ExportOptions *options, Text *text);
void start_up_require(const Recorder *recorder, Text *text);
