/* Writes a program as C that needs nothing of Fencepost. The executor makes a dry run of the
 * program (driver/dispatch/script.h), so the file makes the calls that a run makes. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "program/capabilities.h"

/* Every round of a block is written out, and a compiler takes minutes over more. */
enum { MAX_EXPORTED_OPERATIONS = 20000 };

typedef struct {
    Platform platform;
    uint64_t runs;
    double seconds;                 /* after which the loop ends early, or 0 */
    double timeout;                 /* of one run, beyond what its work may rightly take */
    const char *devices[API_COUNT]; /* the names of those to prefer, or NULL */
    const char *refused_call;       /* whose error is the bug, or "exit", or NULL */
    uint64_t memory_limit;          /* in MiB, if the bug is that the process holds more; or 0 */
} ExportOptions;

/* The caller frees both. */
typedef struct {
    Text code;      /* all but the opening comment */
    Text flags;     /* for the compiler, each after a space */
    double timeout; /* with that work */
} Exported;

/* The program is legal and has its salt. Back ends keep state for the life of a process, so this is
 * called once, in a process that runs no driver. */
bool export_program(const Program *program, const ExportOptions *options, Exported *exported,
                    Error *error);
/* Adds foreign text so that it stays on its line, and inside its comment. */
void export_add_comment(Text *text, const char *string);
