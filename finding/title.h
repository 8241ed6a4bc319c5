/* A finding's title and severity: what a bug tracker's list shows of it. */
#pragma once

#include "finding/finding.h"
#include "generator/filter/trigger.h"

/* The worst first. Wrong data is worse than a crash, since nothing tells the application of it. */
typedef enum {
    SEVERITY_WRONG_DATA,
    SEVERITY_CRASH,
    SEVERITY_HANG,
    SEVERITY_VALID_CALL_REFUSED,
    SEVERITY_LEAK,
    SEVERITY_INVALID_CALL_ACCEPTED,
    SEVERITY_COUNT
} Severity;

/* As files have them, and as a person would say them. */
extern const char *const severity_names[SEVERITY_COUNT];
extern const char *const severity_words[SEVERITY_COUNT];

Severity finding_severity(const Finding *finding);
/* Whether it is a call that had to fail, and gave no error or the wrong one. */
bool finding_is_missed_error(const Finding *finding);
/* Of such a call: why it had to fail, as a noun phrase; and the error that it gave, or "no error".
 */
void finding_print_condition(const Finding *finding, Text *text);
void finding_print_error(const Finding *finding, Text *text);
/* One line in the API's words, with no newline. `trigger` may be NULL. */
void finding_print_title(const Finding *finding, const Trigger *trigger, Text *text);
