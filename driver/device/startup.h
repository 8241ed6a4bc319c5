/* Start-up tries each part of a driver by itself, so that one part that fails costs no other. A
 * discovery logs the parts that fail, and leaves them out. A worker tries only what the discovery
 * found to work, and does not start if that fails. */
#pragma once

#include "driver/device/device.h"

enum { MAX_OMISSIONS = 512 };

/* A part that is left out, and why. */
typedef struct {
    StartupTrial trial;
    bool is_bug;
    bool is_fatal; /* the trial ended or hung its process, so it is not made again */
    Failure failure;
} Omission;

/* The log outlives the process, and the discovery starts another with the same log. */
struct StartupLog {
    Omission omissions[MAX_OMISSIONS];
    uint32_t count;
    /* Set when too many formats were fatal. Only those that have passed are then kept. */
    bool abandons_formats;
    FormatSet passed[PLATFORM_COUNT][PROFILE_COUNT][API_COUNT];
};

/* False if the trial is not to be made. Otherwise make its calls, and then call startup_end. A
 * part's claim is never stronger than the claim of what it is a part of. */
bool startup_begin(Device *device, StartupTrial trial);
/* Whether the trial has passed. In a discovery, this recovers the dispatcher. */
bool startup_end(Device *device);
/* Changes the claim of the trial in progress, once the driver has said more. */
void startup_claim(Device *device, Claim claim);
/* A whole trial of an ability. Returns the ability as a set if it works, and otherwise none. */
AbilitySet startup_try_ability(Device *device, Ability ability, Claim claim,
                               void (*make_calls)(void *context), void *context);

typedef void FormatCalls(void *context, Format format);
/* A whole trial of a format. Only rgba8 can be required: a driver may refuse the others. */
bool startup_try_format(Device *device, StartupTrial trial, FormatCalls *make_calls, void *context);
/* Returns those of the formats that work. A worker tries just one, for what the calls set up. */
FormatSet startup_try_formats(Device *device, Api api, FormatSet possible, Claim claim,
                              FormatCalls *make_calls, void *context);

/* Whether a trial's error is a bug, and not a refusal that the specifications allow. */
bool startup_is_bug(const StartupTrial *trial, const Failure *failure);
bool startup_same_part(const StartupTrial *a, const StartupTrial *b);
/* NULL if the part is not left out. */
Omission *startup_log_find(StartupLog *log, const StartupTrial *trial);
/* Replaces an earlier omission of the same part. */
void startup_log_add(StartupLog *log, const Omission *omission);
/* Copies a trial that a dying driver may have written over. */
StartupTrial startup_checked(StartupTrial trial);
/* Puts a failure into words. Returns false. */
bool startup_explain(const Failure *failure, Error *error);
/* As in "rgba8 images on gl-gl", without the GL configuration. */
void startup_print_part(const StartupTrial *trial, Text *text);
