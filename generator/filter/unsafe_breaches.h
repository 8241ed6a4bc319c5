/* The breaches that a campaign on hardware leaves out unless the user asks for them, because a
 * driver that accepted one could write outside its program's memory: see program/overrun.h. */
#pragma once

#include "base/text.h"
#include "generator/filter/filter.h"

/* The classes that the aim asks for, as a bit for each: those that --focus names, and those of the
 * program of --from. The term `breach` names none. In these three, `filter` may be NULL. */
unsigned unsafe_breaches_asked(const Filter *filter);
/* Whether the program has one that is left out. */
bool unsafe_breaches_in(const Program *program, const Capabilities *capabilities,
                        const Filter *filter);
/* Appends one line, with no newline, on what is left out and how to ask for it. If nothing is, it
 * appends nothing and returns false. */
bool unsafe_breaches_describe(const Capabilities *capabilities, const Filter *filter, Text *text);

/* The classes of the program's breaches that could write outside its memory, on any device. */
unsigned unsafe_breaches_classes(const Program *program);
