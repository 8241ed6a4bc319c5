/* Turns any bytes into a legal program that the device can run. The caller frees the program. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* The bytes are read as records of fixed size: a few for the declarations, then one for each step.
 * So changing a step's record changes that step, its synchronization, and little else. Too few
 * bytes give a program with no steps, and so do capabilities with no bridge. */
void generate_from_bytes(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                         Program *program);
/* A program of the usual size. */
void generate_from_seed(uint64_t seed, const Capabilities *capabilities, Program *program);
/* Gives a legal program that has none, each by chance: threads, breaches, leak checks, churn and
 * set-ups. */
void generate_extras(Program *program, const Capabilities *capabilities, Random *random);
/* Timelines and objects, and no steps. */
void generate_declarations(uint64_t seed, const Capabilities *capabilities, Program *program);
