#include "triage/report/markup.h"
#include "triage/report/page/coverage.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Text *page;
    const Machine *machine;
    const Combinations *table;
    PartName names[ACTION_COUNT];
} Sheet;

/* Those combinations of one route and one sync that go from one API to another. */
typedef struct {
    Route route;
    Action sync;
    Api from, to;
} Block;

typedef struct {
    size_t counts[COVERAGE_STATUS_COUNT], total;
    bool producers[ACTION_COUNT], consumers[ACTION_COUNT];
    Reachability obstacle; /* of some one that was left out or is not possible */
} RouteUsage;

static Reachability reachability_of(const Sheet *sheet, Combination combination) {
    return combinations_count(sheet->table, combination)
               ? (Reachability){COVERAGE_TRIED}
               : reachability_of_combination(sheet->machine, combination);
}

static bool is_access_in(size_t action, Api api) {
    return actions[action].api == api && action_is_access((Action)action);
}

static void count_block(const Sheet *sheet, Block block, RouteUsage *usage) {
    for (size_t producer = 0; producer < ACTION_COUNT; producer++) {
        for (size_t consumer = 0; is_access_in(producer, block.from) && consumer < ACTION_COUNT;
             consumer++) {
            Combination combination = {block.route, (Action)producer, block.sync, (Action)consumer};
            if (!is_access_in(consumer, block.to) || !combination_exists(combination))
                continue;
            Reachability reachability = reachability_of(sheet, combination);
            usage->counts[reachability.status]++;
            usage->total++;
            usage->producers[producer] = usage->consumers[consumer] = true;
            if (!*usage->obstacle.reason)
                usage->obstacle = reachability;
        }
    }
}

/* The call, and then the rest of the name in smaller type. */
static void draw_part(const Sheet *sheet, size_t action) {
    const char *rest = strchr(sheet->names[action].text, '(');
    markup(sheet->page, "%s <small>%s</small>", actions[action].call, rest ? rest : "");
}

static void draw_cell(const Sheet *sheet, Combination combination) {
    if (!combination_exists(combination)) {
        markup(sheet->page, "<td>");
        return;
    }
    Reachability reachability = reachability_of(sheet, combination);
    uint64_t count = combinations_count(sheet->table, combination);
    markup(sheet->page, "<td class=%s", coverage_classes[reachability.status]);
    if (*reachability.reason)
        markup(sheet->page, " title=\"%s\"", reachability.reason);
    markup(sheet->page, ">%s", *reachability.reason ? "" : figure_rough((double)count).text);
}

/* There are thousands of cells, so their optional end tags and quotes are left out. */
static void draw_matrix(const Sheet *sheet, Block block, const RouteUsage *usage) {
    markup(sheet->page, "<div class=\"scroll\"><table class=\"matrix\"><tr>"
                        "<th class=\"corner\">producer &#8595; consumer &#8594;");
    for (size_t consumer = 0; consumer < ACTION_COUNT; consumer++) {
        if (!usage->consumers[consumer])
            continue;
        markup(sheet->page, "<th class=up><span>");
        draw_part(sheet, consumer);
        markup(sheet->page, "</span>");
    }
    for (size_t producer = 0; producer < ACTION_COUNT; producer++) {
        if (!usage->producers[producer])
            continue;
        markup(sheet->page, "\n<tr><th>");
        draw_part(sheet, producer);
        for (size_t consumer = 0; consumer < ACTION_COUNT; consumer++)
            if (usage->consumers[consumer])
                draw_cell(sheet, (Combination){block.route, (Action)producer, block.sync,
                                               (Action)consumer});
    }
    markup(sheet->page, "</table></div>\n");
}

static bool is_open_to_try(const RouteUsage *usage) {
    return usage->counts[COVERAGE_TRIED] || usage->counts[COVERAGE_UNTRIED];
}

static void draw_obstacle(Text *page, const RouteUsage *usage) {
    markup(page, "<p class=\"why\">%s: %s</p>\n", coverage_words[usage->obstacle.status],
           usage->obstacle.reason);
}

static void draw_block(const Sheet *sheet, Block block) {
    RouteUsage usage = {0};
    count_block(sheet, block, &usage);
    if (!usage.total)
        return;
    char *title = string_format("%s \u2192 %s \u2192 %s", apis[block.from].name,
                                sheet->names[block.sync].text, apis[block.to].name);
    coverage_open_group(sheet->page, title, usage.counts);
    free(title);
    if (is_open_to_try(&usage))
        draw_matrix(sheet, block, &usage);
    else
        draw_obstacle(sheet->page, &usage);
    markup(sheet->page, "</details>\n");
}

/* Goes through the route's blocks: by producer's API, consumer's API and sync. */
enum { BLOCK_COUNT = API_COUNT * API_COUNT * ACTION_COUNT };

static bool block_at(Route route, size_t index, Block *block) {
    *block = (Block){route, (Action)(index % ACTION_COUNT), (Api)(index / ACTION_COUNT / API_COUNT),
                     (Api)(index / ACTION_COUNT % API_COUNT)};
    return block->sync == NO_SYNC_CALL || action_is_synchronization(block->sync);
}

static void draw_route(const Sheet *sheet, Route route) {
    static const char *const titles[] = {"cl-cl (OpenCL queues)", "cuda-cuda (CUDA streams)",
                                         "cl-cuda (through a GL object)"};
    RouteUsage usage = {0};
    Block block;
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        if (block_at(route, i, &block))
            count_block(sheet, block, &usage);
    coverage_open_group(sheet->page,
                        route < BRIDGE_COUNT ? route_name(route) : titles[route - BRIDGE_COUNT],
                        usage.counts);
    if (!is_open_to_try(&usage))
        draw_obstacle(sheet->page, &usage);
    for (size_t i = 0; i < BLOCK_COUNT && is_open_to_try(&usage); i++)
        if (block_at(route, i, &block))
            draw_block(sheet, block);
    markup(sheet->page, "</details>\n");
}

void coverage_draw_combinations(Text *page, const CampaignDir *folder, const Machine *machine) {
    Sheet *sheet = memory_zeroed(1, sizeof *sheet);
    sheet->page = page;
    sheet->machine = machine;
    sheet->table = &folder->tried->combinations;
    for (size_t action = 0; action < ACTION_COUNT; action++)
        sheet->names[action] = combination_part_name((Action)action);
    markup(page, "<p>A producer and a consumer use one object from two timelines, and at least one "
                 "of them writes it. The sync is the call that orders the two. Open a bridge for "
                 "its syncs, and a sync for its producers and consumers.</p>\n");
    coverage_draw_legend(page);
    for (size_t route = 0; route < ROUTE_COUNT; route++)
        draw_route(sheet, (Route)route);
    free(sheet);
}
