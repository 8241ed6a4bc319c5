/* A driver that uses freed memory mostly finds the old bytes there, or the next run's equal object.
 * So it crashes only after many different programs. With the C library set to overwrite what is
 * freed, one program shows it. A program that needs this says so in a note, which its workers heed.
 */
#pragma once

#include "program/program.h"

#define POISON_VARIABLE "GLIBC_TUNABLES"
/* Blocks that go to a thread's cache are not overwritten. */
#define POISON_VALUE "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"

bool poison_is_noted(const Program *program);
void poison_note(Program *program);
/* As program_clear_notes, but for that one. */
void poison_clear_other_notes(Program *program);
