/* Makes a valid program legal, and only just: it adds what the checker finds missing, picking among
 * the legal ways to give it, and then removes all synchronization that is not needed. */
#pragma once

#include "program/capabilities.h"

/* Each choice depends on `seed` and on the step that needs it, so that editing one step leaves the
 * others' synchronization alone. Steps that nothing can make legal are removed. */
void repair(Program *program, const Capabilities *capabilities, const GlConfig *gl_config,
            uint64_t seed);
/* Gives each launch a kernel of its own, so that it can be edited alone. Repair rejoins them. */
void repair_split_launches(Program *program);
/* Drops the syncs that no step uses, and names and numbers the others in the order of their first
 * use, as the parser does. */
void repair_rename_syncs(Program *program);
/* Removes the synchronization of a legal program that it stays legal without. */
void repair_prune(Program *program);
