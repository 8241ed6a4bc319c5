/* The driver calls by which a user can name steps. Calls that only bind or set state are left out.
 * tests/driver/step_calls_test.c holds all this against the record of real runs. */
#pragma once

#include "program/program.h"

#include <stddef.h>

/* The step's calls, from 0 on, and then NULL. */
const char *step_call(Action action, size_t index);
/* The call that does this step's work: that of its row, or the like for its target's shape. */
const char *step_main_call(const Program *program, const Step *step);
/* These ignore letter case. */
bool step_makes_call(Action action, const char *call);
/* Whether Fencepost also makes the call unasked, to set up, read back or bind objects. */
bool call_is_made_unasked(const char *call);
/* The call that shares the object, or else the one that makes it. */
const char *object_main_call(const Object *object);
const char *view_main_call(const View *view);
/* The call that shares the object with the API of this acquire. */
const char *acquire_sharing_call(const Program *program, const Step *acquire);
