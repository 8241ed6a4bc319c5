#include "cli/replay/print.h"

#include "finding/json.h"
#include "triage/driver_diff.h"

static void print_way(const Input *input, Way way, Text *text) {
    if (way == WAY_ALONE)
        text_add(text, "Alone");
    else if (way == WAY_BATCH)
        text_format(text, "In its batch of %zu programs", input->batch.count);
    else
        text_format(text, "After the %zu program%s that ran before it", input->before.count,
                    plural(input->before.count));
}

static json_t *report_attempts(const Replayed *replayed, Text *text) {
    const Rate *attempts = replayed->reproduction->attempts;
    json_t *list = json_array();
    for (Way way = 0; way < WAY_COUNT; way++) {
        if (!attempts[way].runs)
            continue;
        json_array_append_new(list, json_pack("{ss sI sI}", "way", way_names[way], "runs",
                                              (json_int_t)attempts[way].runs, "failures",
                                              (json_int_t)attempts[way].failures));
        if (!attempts[WAY_BATCH].runs && !attempts[WAY_HISTORY].runs)
            continue;
        text_add(text, "  ");
        print_way(replayed->input, way, text);
        text_format(text, ", it failed %llu of %llu times.\n",
                    (unsigned long long)attempts[way].failures,
                    (unsigned long long)attempts[way].runs);
    }
    const char *culprit = replayed->reproduction->culprit;
    if (replayed->reproduction->is_in_batch)
        text_format(
            text,
            "  Its batch ran as one wide program, in which the steps below are numbered.%s%s%s\n",
            culprit ? " They come from " : "", culprit ? culprit : "", culprit ? "." : "");
    else if (culprit)
        text_format(text, "  The steps below are those of %s.\n", culprit);
    return list;
}

static void print_pressure(const Replayed *replayed, Text *text) {
    const Reproduction *reproduction = replayed->reproduction;
    if (reproduction->lanes > 1)
        text_format(text,
                    "  Each run was one wide program of %u copies, and the steps below are "
                    "numbered in that.\n",
                    reproduction->lanes);
    else if (replayed->options->lanes > 1)
        text_add(text,
                 "  --lanes had no effect: this program cannot be merged with copies of itself.\n");
    if (reproduction->stall_step)
        text_format(
            text,
            "  It failed most with a stall added as step %u, so later steps are numbered one "
            "higher here.\n",
            reproduction->stall_step);
    else if (reproduction->stalls_tried)
        text_format(text, "  Stalls were tried in %zu place%s, and did not help.\n",
                    reproduction->stalls_tried, plural(reproduction->stalls_tried));
    else if (replayed->options->given & FLAG(STALLS))
        text_add(text, "  --stalls had no effect: there is no race here for a stall to provoke.\n");
}

static void report_pass(const Replayed *replayed, json_t *entry, Text *text) {
    const Options *options = replayed->options;
    uint64_t runs = replayed->reproduction->result.runs;
    Rate noted = rate_of_program(&replayed->input->program);
    text_add(text, "  That rules out a failure rate of ");
    rate_print_value(rate_ruled_out(runs), text);
    text_format(text, " or more, with %.0f%% confidence.\n", RATE_CONFIDENCE * 100);
    json_object_set_new(entry, "ruled_out", json_real(rate_ruled_out(runs)));
    if (noted.failures) {
        text_add(text, "  Where it was measured, it failed in ");
        rate_print(noted, text);
        text_add(text, ".\n");
    }
    if (options->given & FLAG(RULE_OUT))
        json_object_set_new(entry, "rule_out_met",
                            json_boolean(!replayed->reproduction->shortfall));
}

static void print_shortfall(const Replayed *replayed, Text *text) {
    const Reproduction *reproduction = replayed->reproduction;
    unsigned long long needed = reproduction->needed_runs;
    if (reproduction->shortfall == SHORTFALL_INTERRUPTED)
        text_add(text, "it was interrupted");
    else if (reproduction->shortfall == SHORTFALL_GPU_FAULT)
        text_add(text, "nothing is run after a GPU fault");
    else if (reproduction->shortfall == SHORTFALL_DRIVERS_UNUSABLE)
        text_add(text, "an error left the drivers unusable");
    else if (replayed->options->given & FLAG(RULE_OUT))
        text_format(text, "it stopped before %g was ruled out, which takes %llu runs",
                    replayed->options->rule_out, needed);
    else if (needed)
        text_format(text,
                    "the rate in its notes takes %llu runs, and the default time ended first: give "
                    "--runs or --rule-out",
                    needed);
    else
        text_add(text, "no run came to its end");
}

/* Null for an input that has a verdict, or that cannot run here, or with it. */
static json_t *why_cut_short(const Replayed *replayed) {
    Text why = {0};
    if (replayed->reproduction->shortfall)
        print_shortfall(replayed, &why);
    else if (replayed->objection)
        text_add(&why, replayed->objection);
    json_t *value = why.size ? json_from_foreign(why.bytes) : json_null();
    text_free(&why);
    return value;
}

static void print_measures(const Reproduction *reproduction, Text *text) {
    unsigned long long runs = reproduction->sync.runs;
    text_add(text, reproduction->rate.runs > reproduction->result.runs
                       ? "  With more runs to measure it, the rate is "
                       : "  The rate is ");
    rate_print(reproduction->rate, text);
    text_add(text, ".\n");
    if (reproduction->diagnosis == DIAGNOSIS_RACE)
        text_format(text, "  Sync mode cures it (0 of %llu runs), so it is a race.\n", runs);
    if (reproduction->diagnosis == DIAGNOSIS_DATA)
        text_format(text, "  It fails in sync mode too, so it is %snot a race.\n",
                    reproduction->result.kinds[0].finding.kind == FINDING_MISMATCH
                        ? "a data bug and "
                        : "");
    if (reproduction->diagnosis == DIAGNOSIS_UNCLEAR)
        text_format(
            text, "  Sync mode passed %llu runs, which does not show that it cures it: %s.\n", runs,
            reproduction->way != WAY_ALONE || reproduction->lanes > 1 ? "it runs alone there"
            : finding_blames_witness(&reproduction->result.kinds[0].finding)
                ? "it has no witnesses"
                : "that may be chance");
}

static json_t *report_findings(const Replayed *replayed, Text *text) {
    const ReplayResult *result = &replayed->reproduction->result;
    json_t *findings = json_array();
    Finding noted;
    input_noted_bug(replayed->input, &noted);
    for (size_t i = 0; i < result->kind_count; i++) {
        const ReplayFailure *failure = &result->kinds[i];
        const KnownBug *bug = known_of(replayed->known, &failure->finding);
        json_array_append_new(findings, json_from_finding(&failure->finding, bug, failure->hits));
        finding_print(&failure->finding, text);
        if (bug)
            text_format(text, "    This is the known bug %s.\n", bug->name);
    }
    if (result->failures && !replay_find_bug(result, &noted))
        text_format(text, "  That is not the bug in its notes, which is %s.\n", noted.signature);
    return findings;
}

static json_t *report_others(const Replayed *replayed, Text *text) {
    const Reproduction *reproduction = replayed->reproduction;
    json_t *list = json_array();
    for (size_t i = 0; i < reproduction->others.count; i++) {
        const OtherFailure *other = &reproduction->others.items[i];
        const char *path = other->path ? other->path : replayed->input->path;
        const KnownBug *bug = known_of(replayed->known, &other->finding);
        json_t *finding = json_from_finding(&other->finding, bug, other->hits);
        json_object_set_new(finding, "program", json_from_foreign(path));
        json_array_append_new(list, finding);
        text_format(text, "  Apart from that, %s failed %llu time%s with %s%s.\n", path,
                    (unsigned long long)other->hits, plural(other->hits),
                    bug ? "the known bug " : "", bug ? bug->name : other->finding.signature);
    }
    if (reproduction->companions_left_out)
        text_format(text,
                    "  Left out of its company: %zu program%s that cannot run here, or with it.\n",
                    reproduction->companions_left_out, plural(reproduction->companions_left_out));
    return list;
}

static json_t *report_times(const Times *times, Text *text) {
    json_t *rows = json_array();
    text_format(text, "  %-28s %-38s %8s %10s %10s\n", "Host time in", "call", "times", "total ms",
                "each us");
    for (size_t action = 0; action < ACTION_COUNT; action++) {
        const ActionInfo *info = &actions[action];
        uint64_t count = times->counts[action];
        double seconds = times->seconds[action];
        if (!count ||
            !(action_is_synchronization((Action)action) || action_awaits_operands((Action)action)))
            continue;
        text_format(text, "  %-4s %-8s %-14s %-38s %8llu %10.2f %10.1f\n", apis[info->api].name,
                    verb_names[info->verb], info->via ? info->via : "", info->call,
                    (unsigned long long)count, seconds * 1e3, seconds * 1e6 / (double)count);
        json_array_append_new(rows, json_pack("{ss ss ss? ss sI sf}", "api", apis[info->api].name,
                                              "verb", verb_names[info->verb], "via", info->via,
                                              "call", info->call, "count", (json_int_t)count,
                                              "seconds", seconds));
    }
    return rows;
}

json_t *replay_print_result(const Replayed *replayed, Text *text) {
    const Reproduction *reproduction = replayed->reproduction;
    const ReplayResult *result = &reproduction->result;
    const Input *input = replayed->input;
    json_t *cut_short = why_cut_short(replayed);
    const char *why = json_string_value(cut_short);
    const char *status = !result->runs      ? "skipped"
                         : result->failures ? "failed"
                         : why              ? "cut-short"
                                            : "passed";
    json_t *entry = json_pack("{so ss sI sI s[] so}", "input", json_from_foreign(input->path),
                              "status", status, "runs", (json_int_t)result->runs, "failures",
                              (json_int_t)result->failures, "findings", "cut_short", cut_short);
    if (!result->runs)
        return entry;
    text_format(text, "%s: %s: %llu of %llu runs failed\n", input->path, why ? "cut short" : status,
                (unsigned long long)result->failures, (unsigned long long)result->runs);
    if (why)
        text_format(text, "  There is no verdict: %s.\n", why);
    if (result->failures)
        print_measures(reproduction, text);
    else
        report_pass(replayed, entry, text);
    json_object_set_new(entry, "differences",
                        driver_diff_compare(&input->program, replayed->description, text));
    print_pressure(replayed, text);
    json_object_set_new(entry, "attempts", report_attempts(replayed, text));
    json_object_set_new(entry, "findings", report_findings(replayed, text));
    json_object_set_new(entry, "other_findings", report_others(replayed, text));
    // clang-format off
    json_object_update_new(entry, json_pack("{so ss so? ss? so? si si sI}",
        "rate", rate_to_json(reproduction->rate),
        "way", way_names[reproduction->way],
        "failed_program", reproduction->culprit ? json_from_foreign(reproduction->culprit) : NULL,
        "diagnosis", diagnosis_names[reproduction->diagnosis],
        "sync", reproduction->sync.runs ? rate_to_json(reproduction->sync) : NULL,
        "lanes", (int)reproduction->lanes,
        "stall_step", (int)reproduction->stall_step,
        "companions_left_out", (json_int_t)reproduction->companions_left_out));
    // clang-format on
    if (replayed->options->given & FLAG(TIMES))
        json_object_set_new(entry, "times", report_times(&result->times, text));
    return entry;
}
