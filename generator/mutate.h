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
/* Whether a program is small enough to edit and run thousands of times. */
bool mutate_can_take(const Program *program);
