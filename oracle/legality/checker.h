/* Follows steps one at a time, tracking happens-before (a vector clock per timeline), ownership and
 * visibility, and refuses the first one that the rules do not allow. */
#pragma once

#include "program/program.h"
#include "program/rules.h"

/* What is missing, which tells repair what to add. */
typedef enum {
    NEED_ORDER,     /* `timeline` must follow `other_timeline` up to `anchor` */
    NEED_OWNERSHIP, /* the object is with `owner`, and must be with `wanted` */
    NEED_STEP,      /* `remedy` must come first, and perhaps more after it */
    NEED_BARRIER,   /* a barrier for `use`, on the step's timeline */
    NEED_PUBLISH,   /* a barrier after the shader write `other`: a full one, or for `use` */
    NEED_REBIND,
    NEED_FLUSH,  /* of the signal `other` */
    NEED_REMOVAL /* no synchronization can make this step legal */
} Need;

/* Steps are named by the positions given to checker_step. */
typedef struct {
    Need need;
    Rule rule;
    const char *why; /* completes "this step ..." */
    uint32_t step;
    uint32_t other;  /* the earlier step in the conflict, or NO_STEP */
    uint32_t anchor; /* `other`, or the later barrier that made it visible */
    uint32_t object;
    uint8_t timeline, other_timeline;
    bool has_event; /* waiting for the event of `other` itself would do */
    Use use;
    Api owner, wanted;
    Step remedy;
} Violation;

typedef struct Checker Checker;

/* The program is valid, and outlives the checker. */
Checker *checker_new(const Program *program);
void checker_free(Checker *checker);

/* Takes the next step. A refused access leaves the checker able to go on without it. */
bool checker_step(Checker *checker, const Step *step, uint32_t position, Violation *violation);

/* The wait that ordered the last step after another timeline's use of its source, or of its target;
 * NO_STEP if it needed none. */
uint32_t checker_edge(const Checker *checker, bool target);
/* Whether the last step may run beside an earlier one on another part of that operand's object. */
bool checker_is_concurrent(const Checker *checker, bool target);
/* The rules on which the steps so far have depended. */
RuleSet checker_rules(const Checker *checker);
/* How many commands the timeline has had, and how many of those the next command of `later` would
 * follow in a use of the object. */
uint32_t checker_commands(const Checker *checker, uint8_t timeline);
uint32_t checker_commands_before(const Checker *checker, uint8_t timeline, uint8_t later,
                                 uint32_t object);
