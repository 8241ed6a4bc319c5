/* Settles by experiment which of a mismatch's suspects is at fault. This knows nothing of how
 * programs run. */
#pragma once

#include "finding/finding.h"

/* Runs the program until it fails, and at most this often. It stores the failure, which need not be
 * a mismatch: a lost wait can crash a driver too. */
typedef bool Fails(void *context, const Program *program, unsigned runs, Finding *finding);

/* `finding` is a mismatch of `program` that has suspects, and is signed anew if another call proves
 * to be at fault. It keeps those suspects that could not be cleared. */
void blame_settle(const Program *program, Finding *finding, Fails *fails, void *context);
/* Gives the verdict of a finding that has been settled to another of the same race, in `program`.
 */
void blame_carry_over(const Finding *settled, const Program *program, Finding *finding);
