#include "cli/common/print_timings.h"

json_t *times_report(const Times *times, Text *text) {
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
