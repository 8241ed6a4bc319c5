/* Puts faults under a dispatcher, and notes the steps at which each fires. Calls may come on any
 * thread. */
#pragma once

#include "driver/device/description.h"
#include "driver/exec/executor.h"
#include "driver/faults/fault.h"
#include "program/capabilities.h"

/* Plain data, which a supervisor can read. */
typedef struct {
    _Atomic uint64_t chances; /* calls that would have got the fault, but for its rarity */
    _Atomic uint64_t fired;
    /* A bit for each step of the program in hand: in its usual run, and in its serial one. */
    _Atomic uint8_t steps[2][MAX_STEPS / 8];
} InjectionLog;

/* The caller sets the first five, which are borrowed, and zeroes the rest. */
typedef struct Planter {
    const Fault *fault;
    InjectionLog *injections;
    uint64_t seed;
    bool certain;         /* a rare fault takes every chance */
    struct Planter *next; /* another fault, which gets the calls that this has not answered */
    const Breadcrumb *breadcrumb;
    const Plan *plan;
    atomic_uint in_driver;
    Word memory[FAULT_MEMORY_WORDS];
} Planter;

/* Every worker that opens the selection will have the fault. There is room for MAX_PLANTED. */
void fault_plant(const Fault *fault, Selection *selection);

/* These two are for a planter and those that follow it. */
void planter_attach(Planter *planter, Dispatch *dispatch);
/* Each plan is named before it runs. */
void planter_watch(Planter *planter, const Plan *plan);

static inline bool injection_log_has(const InjectionLog *injections, bool serial, size_t step) {
    return injections->steps[serial][step / 8] >> step % 8 & 1U;
}

/* A program that is written as Fault.directed is, in a profile that the device can run it in. The
 * caller frees it. False, with what the device lacks, if there is none. */
bool fault_read_program(const char *body, const Capabilities *capabilities, Program *program,
                        Error *error);
/* The same for the fault's directed program, or the one that stands in for it. */
bool fault_directed(const Fault *fault, const Capabilities *capabilities, Program *program,
                    Error *error);
