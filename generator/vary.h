/* Changes one thing in a small program, to find out whether its failure depends on that. The steps
 * keep their `line`, by which the caller can find them again. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* In each, the program is legal and has its salt. If it returns true, `varied` is legal and within
 * the capabilities, and the caller frees it. */

/* Changes so many things, such as a format, a size, a shape or a range, and no step's action. */
bool vary_attributes(const Program *program, unsigned changes, const Capabilities *capabilities,
                     Random *random, Program *varied);
/* Changes the objects' sizes, and perhaps their shapes. */
bool vary_geometry(const Program *program, const Capabilities *capabilities, Random *random,
                   Program *varied);
/* Gives an access the action and the breach of `like`, mostly with the same operands. */
bool vary_call(const Program *program, size_t index, const Step *like,
               const Capabilities *capabilities, Random *random, Program *varied);
/* Has an access made on plain objects of its own. */
bool vary_objects(const Program *program, size_t index, const Capabilities *capabilities,
                  Random *random, Program *varied);
/* Orders the accesses in another way, without this action. */
bool vary_synchronization(const Program *program, Action action, const Capabilities *capabilities,
                          Random *random, Program *varied);
