/* Edits programs step by step. What goes in is legal and within the capabilities, and so is what
 * comes out; it has no salt and no notes. */
#pragma once

#include "program/capabilities.h"

void mutate(Program *program, const Capabilities *capabilities, uint64_t seed);
/* Keeps a short run of the program's accesses, and goes on from there with those that promise the
 * rarest features. `hits` is as in features.h. */
void mutate_towards(Program *program, const Capabilities *capabilities, const uint8_t *hits,
                    uint64_t seed);
/* Splices a run of the donor's steps into the program, with the objects that they need. */
void mutate_splice(Program *program, const Program *donor, const Capabilities *capabilities,
                   uint64_t seed);
/* These two keep the program's stalls and threads, more or less. They return false if what comes
 * out is too large or beyond the capabilities. */
/* Makes fewer edits than `mutate`. */
bool mutate_nearby(Program *program, const Capabilities *capabilities, uint64_t seed);
/* Removes the steps that are marked, by index, and orders the rest without them. */
bool mutate_without(Program *program, const Capabilities *capabilities, const bool *unwanted,
                    uint64_t seed);
/* Whether a program is small enough to edit and run thousands of times. */
bool mutate_can_take(const Program *program);
