/* One JUnit test suite, put together case by case. */
#pragma once

#include "base/text.h"

typedef enum { CASE_PASSED, CASE_FAILED, CASE_BROKEN, CASE_SKIPPED, CASE_RESULT_COUNT } CaseResult;

/* Empty when zeroed. */
typedef struct {
    Text cases;
    size_t counts[CASE_RESULT_COUNT], total;
} Suite;

void junit_writer_add(Suite *suite, const char *group, const char *name, CaseResult result,
                      const char *message, const char *body);
/* Appends the whole XML file, and frees the suite. */
void junit_writer_finish(Suite *suite, double seconds, const char *remarks, Text *xml);
