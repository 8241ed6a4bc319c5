/* Writes a program as C that needs nothing of Fencepost. The executor makes a dry run of the
 * program (driver/dispatch/script.h), so the file makes the calls that a run makes. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "program/capabilities.h"

/* Every round of a block is written out, and a compiler takes minutes over more. */
enum { MAX_EXPORTED_OPERATIONS = 20000 };

/* What the short form can do without. Whichever are chosen, a sound driver passes the file. A cut
 * can only hide a bug, so those outside SAFE_CUTS are for an experiment to try. */
typedef enum {
    CUT_UNUSED_STATE = 1 << 0, /* state, waits and shader code that no call has any use for */
    CUT_HARNESS = 1 << 1,      /* with one API: all but a plain way to open a device and to end */
    CUT_QUERIES = 1 << 2,      /* of the objects' sizes and formats */
    CUT_WITNESSES = 1 << 3,    /* and the waits of sync mode */
    CUT_RANDOM_DATA = 1 << 4,  /* bytes count up instead, or with no check left are zeros */
    CUT_CHECKS = 1 << 5,       /* all but the focus */
    CUT_VALID_AFTER = 1 << 6,  /* with no check left: the valid command after an invalid one */
    CUT_VALID_BEFORE = 1 << 7, /* the same, before it */
    CUT_UNREAD_DATA = 1 << 8,  /* that does not reach the focus */
    CUT_FIRST_WAIT = 1 << 9,   /* for the set-up, where one in-order timeline does everything */
    CUT_LAST_WAIT = 1 << 10,   /* for the steps, on the same condition */
    CUT_GL_SETTINGS = 1 << 11, /* filters, alignments and bindings that change no result */
    CUT_UNUSED_OBJECTS = 1 << 12, /* of OpenCL, and so the source of such kernels */
    CUT_RELEASES = 1 << 13,       /* of small objects, in a short loop */
    CUT_CLEAN_UP = 1 << 14,       /* GL's unbinding, finishing and polling at the end */
    CUT_SALT = 1 << 15,           /* random data comes from rand, and is not the program's own */
    CUT_OTHER_LAYERS = 1 << 16,   /* their uploads and read-backs, and those of other levels */
    CUT_FINAL_CHECKS = 1 << 17,   /* of whole objects, after the last of a log */
    LAST_CUT = CUT_FINAL_CHECKS,
    SAFE_CUTS = CUT_UNUSED_STATE | CUT_HARNESS,
} Cut;

/* The comparison that fails. */
typedef struct {
    size_t check;  /* counts from 1; 0 for none */
    size_t offset; /* of its first wrong byte, in the object; or SIZE_MAX if that varies */
} Focus;

typedef enum {
    FORM_SHORT,
    FORM_PROBE, /* the same calls; a comparison that fails prints its number after a '#' */
    FORM_FULL,  /* every call and check of a run, with no cuts */
    FORM_TRACE, /* no C, but those calls as a trace has them, with their variables for results */
} Form;

typedef struct {
    Platform platform;
    uint64_t runs;
    double seconds;                 /* after which the loop ends early, or 0 */
    double timeout;                 /* of one run, beyond what its work may rightly take */
    const char *devices[API_COUNT]; /* the names of those to prefer, or NULL */
    const char *refused_call;       /* whose error is the bug, or "exit", or NULL */
    uint64_t memory_limit;          /* in MiB, if the bug is that the process holds more; or 0 */
    const char *faulty_call;        /* that crashes, hangs or gives an error; or NULL */
    const char *ways; /* the bug's signatures or patterns, whose errors are named; or NULL */
    Form form;
    unsigned cuts;
    Focus focus;
    const char *tunables; /* of the C library, which the file needs; or NULL */
} ExportOptions;

typedef struct {
    Text code;      /* all but the opening comment */
    Text flags;     /* for the compiler, each after a space */
    double timeout; /* with that work */
} Exported;

/* The program is legal and has its salt. Back ends keep state for the life of a process, so the dry
 * run is made in a child of this one, which must have run no driver. */
bool export_program(const Program *program, const ExportOptions *options, Exported *exported,
                    Error *error);
void exported_free(Exported *exported);
/* Whether a file can read the object back through GL only in the first way, even if its program
 * excuses misreads. OpenGL ES's second way for an imported buffer is not recorded. */
bool export_lacks_second_read(const Program *program, const Object *object);
/* Adds foreign text so that it stays on its line, and inside its comment. */
void export_add_comment(Text *text, const char *string);
