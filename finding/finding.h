/* One failure, as plain data that can pass between processes. */
#pragma once

#include "driver/exec/executor.h"
#include "finding/leak_rate.h"
#include "finding/workload.h"

typedef enum {
    FINDING_MISMATCH,
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_ERROR,
    FINDING_LEAK,
    FINDING_KIND_COUNT
} FindingKind;

extern const char *const finding_kind_names[FINDING_KIND_COUNT];

/* The cause when the bytes were right, and the call that read them was not. */
#define MISREAD "misread"

/* Steps count from 1, and 0 is none. */
typedef struct {
    FindingKind kind;
    char call[CALL_NAME_SIZE];
    char cause[64];      /* of wrong bytes; or the error, signal or exit status */
    char signature[160]; /* how it looks: KIND:CALL:CLASS */
    Api api;             /* whose driver it is to be filed against */
    char site[96];       /* of a crash: the innermost frame in a driver, if that is telling */
    uint32_t frames[3];  /* of a crash or hang: hashes of the innermost in a driver, or 0 */
    char known_as[112];  /* the accepted bug that it has been recognized as, or empty */
    BridgeSet bridges;
    bool unadvertised; /* one of those works without its extension */
    bool uses_gl;      /* and then in this GL configuration: */
    Platform platform;
    Profile profile;
    uint32_t step;
    uint32_t other_step, wait_step; /* the step that was missed or overtook, and the wait between */
    bool race;                      /* waiting after every step cures it */
    bool serial;     /* it was seen with a wait after every step, so `step` is certain */
    bool at_startup; /* its program only stands for a trial, and has not run */
    bool had_memory; /* it is an out-of-memory error, and a large allocation worked right after */
    bool outlasts_sync; /* such a run of its program was given up, as too long */
    bool awaits_sync;   /* a misread ended that run, or the worker was unfit for one */
    RuleSet rules;
    char symptom[320]; /* one line */
    char detail[2560]; /* lines for a person, each ending in a newline */
    Evidence evidence; /* of a mismatch */
    Growth growth;     /* of a program's own leak, if this process has seen it; or zeros */
    SoakPlace soak;
} Finding;

typedef struct {
    Growth growth;
    uint32_t step; /* with which it starts; or 0, and it comes of making and destroying these: */
    uint32_t object;
    const View *view; /* or NULL */
    bool is_of_churn; /* the step does not leak without that */
} Leak;

/* For a run that ended in a mismatch or an error. */
void finding_from_run(Finding *finding, const Run *run);
/* For a process that died or hung where the breadcrumb says. */
void finding_from_breadcrumb(Finding *finding, FindingKind kind, const char *cause,
                             const Breadcrumb *breadcrumb, const Plan *plan);
/* For a start-up trial. The plan is of the program that stands for it. */
void finding_from_startup(Finding *finding, FindingKind kind, const StartupError *error,
                          const Plan *plan, const Capabilities *capabilities);
void finding_from_leak(Finding *finding, const Plan *plan, const Leak *leak);
/* For a leak over the life of a soak, most of which came of this workload. The plan is one of its.
 */
void finding_from_slow_leak(Finding *finding, const Plan *plan, Workload workload, Growth growth);
/* `code` names the kind of fault, and `line` is the kernel's. The plan is the one in flight. */
void finding_from_gpu_fault(Finding *finding, const Plan *plan, const char *code, const char *line);
bool finding_is_gpu_fault(const Finding *finding);
void finding_add_soak_place(Finding *finding, SoakPlace place);
/* Adds the GL configuration in which a device with these capabilities runs the program that failed.
 */
void finding_add_gl_config(Finding *finding, const Capabilities *capabilities,
                           const Program *program);
/* Says so, once, if one of its bridges works without its extension. */
void finding_note_unadvertised(Finding *finding, const Capabilities *capabilities);
/* Whether it blames the call of a witness, which sync mode does not make. */
bool finding_blames_witness(const Finding *finding);
bool finding_is_accepted_breach(const Finding *finding);
/* Whether it is an error by which a driver says that it is out of memory or resources. */
bool finding_is_lack_of_memory(const Finding *finding);
/* The signature, symptom and detail, for a terminal. */
void finding_print(const Finding *finding, Text *text);
/* What a program's `driver` notes have before the GL platform, and before the load. */
#define NOTED_PLATFORM ", with --gl-platform "
#define NOTED_LOAD "seen with --load"
/* Puts the drivers and the symptom in the notes of the program that failed. */
void finding_annotate(const Finding *finding, const Description *description, Program *program);
/* The name that the driver of Description.exporter goes by, beside those of the APIs. */
#define EXPORTER_NAME "vulkan"
/* As in "gl llvmpipe (Mesa), version 4.5". */
void finding_print_driver(const char *api, const DeviceInfo *device, Text *text);
