#include "finding/title.h"

#include "finding/way.h"
#include "finding/wording.h"

#include <fnmatch.h>
#include <string.h>

/* Between an error and the condition that its invalid call broke. */
#define FOR_BREACH " for "

/* A longer title is not read to its end. The report has all of the conditions. */
enum { LONGEST_WITH_TWO_CONDITIONS = 110 };

const char *const severity_names[SEVERITY_COUNT] = {
    "wrong-data", "crash", "hang", "valid-call-refused", "leak", "invalid-call-accepted"};
const char *const severity_words[SEVERITY_COUNT] = {"wrong data",  "crash", "hang",
                                                    "false error", "leak",  "missing error"};

bool finding_is_missed_error(const Finding *finding) {
    return finding->kind == FINDING_ERROR && strstr(finding->cause, FOR_BREACH);
}

Severity finding_severity(const Finding *finding) {
    static const Severity of_kind[FINDING_KIND_COUNT] = {SEVERITY_WRONG_DATA, SEVERITY_CRASH,
                                                         SEVERITY_HANG, SEVERITY_VALID_CALL_REFUSED,
                                                         SEVERITY_LEAK};
    return finding_is_missed_error(finding) ? SEVERITY_INVALID_CALL_ACCEPTED
                                            : of_kind[finding->kind];
}

void finding_print_condition(const Finding *finding, Text *text) {
    const char *mark = strstr(finding->cause, FOR_BREACH);
    const char *keyword = mark ? mark + strlen(FOR_BREACH) : "";
    for (size_t breach = BREACH_NONE + 1; breach < BREACH_COUNT; breach++) {
        if (strcmp(keyword, breach_names[breach]) == 0) {
            wording_breach((Breach)breach, finding->api, text);
            return;
        }
    }
    Attribute attribute = ATTRIBUTE_QUEUE_KINDS - 1;
    while (attribute > ATTRIBUTE_CHURN && strcmp(keyword, attribute_name(attribute)) != 0)
        attribute--;
    wording_attribute(attribute > ATTRIBUTE_CHURN ? attribute : ATTRIBUTE_BREACH, finding->api,
                      text);
}

void finding_print_error(const Finding *finding, Text *text) {
    const char *mark = strstr(finding->cause, FOR_BREACH);
    text_append(text, finding->cause,
                mark ? (size_t)(mark - finding->cause) : strlen(finding->cause));
}

static const char *look_up(const char *const (*pairs)[2], size_t count, const char *key,
                           const char *otherwise) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, pairs[i][0]) == 0)
            return pairs[i][1];
    return otherwise;
}

static const char *wrong_data_in_words(const Finding *finding) {
    static const char *const effects[][2] = {{"stale", "leaves old data"},
                                             {"torn", "leaves old data"},
                                             {"early", "sees a later command's data"},
                                             {"misplaced", "gives data from the wrong place"},
                                             {"bystander", "changes bytes outside its destination"},
                                             {"off-by-one", "rounds to the wrong value"},
                                             {MISREAD, "reads back wrong data"}};
    if (!finding->race && finding_blames_witness(finding) && finding->other_step)
        return "reads old data";
    return finding->race ? "does not order the commands around it"
                         : look_up(effects, COUNT_OF(effects), finding->cause, "gives wrong data");
}

static void print_leak(const Finding *finding, Text *text) {
    static const char *const resources[][2] = {{"descriptors", "file descriptors"},
                                               {"references", "object references"},
                                               {"heap", "heap memory"},
                                               {"mappings", "mapped memory"},
                                               {"device-memory", "device memory"}};
    const char *resource = look_up(resources, COUNT_OF(resources), finding->cause, finding->cause);
    if (finding_is_slow_leak(finding))
        text_format(text, "A long run of the '%s' workload leaks %s", finding->call, resource);
    else
        text_format(text, "%s leaks %s", finding->call, resource);
}

static void print_crash(const Finding *finding, Text *text) {
    if (finding_is_gpu_fault(finding))
        text_format(text, "The kernel logs a GPU fault (%s)", finding->cause);
    else if (string_starts_with(finding->signature, "crash:driver-thread:"))
        text_format(text, "A driver thread crashes (%s) during %s", finding->cause, finding->call);
    else if (strcmp(finding->cause, "out-of-memory") == 0)
        text_format(text, "%s exhausts memory", finding->call);
    else
        text_format(text, "%s crashes (%s)", finding->call, finding->cause);
}

static void print_effect(const Finding *finding, Text *text) {
    if (finding->kind == FINDING_MISMATCH) {
        text_format(text, "%s %s", finding->call, wrong_data_in_words(finding));
    } else if (finding->kind == FINDING_CRASH) {
        print_crash(finding, text);
    } else if (finding->kind == FINDING_HANG) {
        text_format(text, "%s never returns", finding->call);
    } else if (finding->kind == FINDING_LEAK) {
        print_leak(finding, text);
    } else if (!finding_is_missed_error(finding)) {
        bool is_in_words = fnmatch("a* *", finding->cause, 0) == 0;
        text_format(text, is_in_words ? "%s gives %s" : "A valid %s fails (%s)", finding->call,
                    finding->cause);
    } else {
        text_format(text, "%s gives %s", finding->call,
                    finding_is_accepted_breach(finding) ? "" : "the wrong error, ");
        finding_print_error(finding, text);
        text_add(text, finding_is_accepted_breach(finding) ? " for " : ", for ");
        finding_print_condition(finding, text);
    }
}

void finding_print_title(const Finding *finding, const Trigger *trigger, Text *text) {
    bool has_condition = finding_is_missed_error(finding);
    AttributeSet needed = {0};
    Names phrases = {0};
    size_t start = text->size;
    print_effect(finding, text);
    for (size_t i = 0; trigger && i < trigger->count; i++)
        needed = attribute_set_union(needed, trigger->steps[i].attributes);
    /* Every race has a hand-off, and the call says which kind of object it takes. */
    needed = attribute_set_without(needed, ATTRIBUTE_HAND_OFF, ATTRIBUTE_HAND_OFF + 1);
    needed = attribute_set_without(needed, ATTRIBUTE_BUFFER, ATTRIBUTE_PRIVATE);
    if (has_condition)
        needed = attribute_set_only(needed, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_VIEW);
    wording_list_attributes(needed, finding->api, &phrases);
    if (phrases.count)
        text_format(text, "%s%s", has_condition ? ", on " : " with ", phrases.items[0]);
    if (phrases.count > 1 &&
        text->size - start + strlen(phrases.items[1]) < LONGEST_WITH_TWO_CONDITIONS)
        text_format(text, " and %s", phrases.items[1]);
    names_free(&phrases);
}
