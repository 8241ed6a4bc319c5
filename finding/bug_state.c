#include "finding/bug_state.h"

#include <string.h>

const char *const check_status_names[CHECK_STATUS_COUNT] = {
    "not-checked", "cannot-run", "undecided", "gone", "fails-otherwise", "occurs"};

CheckStatus check_status_named(const char *name) {
    CheckStatus status = CHECK_STATUS_COUNT - 1;
    while (status && strcmp(name, check_status_names[status]) != 0)
        status--;
    return status;
}

const char *const bug_state_names[BUG_STATE_COUNT] = {"untested", "changed", "still there",
                                                      "fixed"};

BugState bug_state_of(CheckStatus status, bool is_fixed_in_part) {
    if (status <= CHECK_GONE)
        return status == CHECK_GONE ? BUG_FIXED : BUG_UNTESTED;
    return status == CHECK_OCCURS && !is_fixed_in_part ? BUG_STILL_THERE : BUG_CHANGED;
}

void bug_state_print_counts(const size_t counts[BUG_STATE_COUNT], Text *text) {
    size_t start = text->size;
    for (BugState state = BUG_STATE_COUNT; state-- > 0;)
        if (counts[state])
            text_format(text, "%s%zu %s", text->size > start ? ", " : "Known bugs: ", counts[state],
                        bug_state_names[state]);
    text_add(text, text->size > start ? ".\n" : "");
}
