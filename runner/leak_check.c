#include "runner/leak_check.h"

#include "base/file.h"
#include "base/memory.h"
#include "generator/edit/edit.h"
#include "oracle/legality/legality.h"
#include "program/validate.h"

#include <sys/resource.h>

/* Within the worker's memory limit, with the rounds that then look for the cause. */
enum { MOST_BYTES = 256 << 20, MOST_DESCRIPTORS = 512, MOST_DEVICE_BYTES = 1 << 30 };

typedef struct {
    const Device *device;
    TestCase *test;
    LeakRound *round;
    void *context;
    Growth growth;
} Search;

static bool run_rounds(void *context, uint32_t count, ResourceUsage *after) {
    const Search *search = context;
    while (count--)
        if (!search->round(search->context, search->test))
            return false;
    *after = resource_usage_take(search->device);
    return true;
}

static int64_t spare_descriptors(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (int64_t)MIN(limit.rlim_cur, INT32_MAX) - (int64_t)file_count_open();
}

/* Without spare descriptors a valid call would fail. What cannot be tried counts as not leaking. */
static bool has_room_to_probe(const Growth *growth) {
    return growth->resource != RESOURCE_DESCRIPTORS ||
           2 * (GROWTH_WARM_UP + GROWTH_PROBE) * growth->rate < (double)spare_descriptors();
}

/* Takes the program over. */
static bool leaks_too(Search search, Program *part) {
    if (!has_room_to_probe(&search.growth) || !validate_program(part, NULL) ||
        !legality_holds(part)) {
        program_free(part);
        return false;
    }
    TestCase *test = test_case_new(part);
    search.test = test;
    bool recurs = leak_rate_recurs(run_rounds, &search, &search.growth);
    test_case_free(test);
    return recurs;
}

static Program first_steps(const Program *program, size_t count) {
    Program part;
    size_t depth = 0;
    program_copy(&part, program);
    part.step_count = count - (count && part.steps[count - 1].action == CL_LAUNCH_WITH_NEXT);
    for (size_t i = 0; i < part.step_count; i++)
        depth += (part.steps[i].action == ACTION_REPEAT) - (part.steps[i].action == ACTION_DONE);
    while (depth--)
        program_insert_step(&part, part.step_count, (Step){.action = ACTION_DONE});
    return part;
}

/* The fewest of the program's first steps with which it leaks. */
static size_t count_leaking_steps(const Search *search) {
    const Program *program = &search->test->program;
    size_t low = 0;
    size_t high = program->step_count;
    while (low < high) {
        size_t middle = low ? (low + high) / 2 : 0;
        Program part = first_steps(program, middle);
        if (leaks_too(*search, &part))
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static bool needs_churn(const Search *search, size_t count) {
    const Program *program = &search->test->program;
    if (!program->steps[count - 1].churn)
        return false;
    Program part = first_steps(program, count);
    part.steps[count - 1].churn = CHURN_NONE;
    return !leaks_too(*search, &part);
}

/* The last view without which, and without those after it, the set-up does not leak; or NULL. */
static const View *find_leaking_view(const Search *search) {
    const Program *program = &search->test->program;
    for (size_t kept = program->view_count; kept-- > 0;) {
        Program part = first_steps(program, 0);
        part.view_count = kept;
        if (!leaks_too(*search, &part))
            return &program->views[kept];
    }
    return NULL;
}

/* The last object without which, and without those after it, the set-up does not leak. */
static uint32_t find_leaking_object(const Search *search) {
    const Program *program = &search->test->program;
    for (uint32_t kept = (uint32_t)program->object_count; kept-- > 0;) {
        if (program->objects[kept].plane)
            continue;
        Program part = first_steps(program, 0);
        part.view_count = 0;
        while (part.object_count > kept)
            edit_remove_object(&part, kept);
        if (!leaks_too(*search, &part))
            return kept;
    }
    return 0;
}

bool leak_check_measure(const Device *device, TestCase *test, LeakRound *round, void *context,
                        Finding *finding) {
    Search search = {device, test, round, context};
    ResourceUsage room = {{[RESOURCE_DESCRIPTORS] = MIN(spare_descriptors() / 3, MOST_DESCRIPTORS),
                           [RESOURCE_REFERENCES] = INT32_MAX,
                           [RESOURCE_HEAP] = MOST_BYTES,
                           [RESOURCE_MAPPINGS] = MOST_BYTES,
                           [RESOURCE_DEVICE_MEMORY] = MOST_DEVICE_BYTES}};
    if (!test->program.object_count || !leak_rate_find(run_rounds, &search, &room, &search.growth))
        return false;
    Leak leak = {search.growth, (uint32_t)count_leaking_steps(&search)};
    if (leak.step) {
        leak.is_of_churn = needs_churn(&search, leak.step);
    } else {
        leak.view = find_leaking_view(&search);
        leak.object = leak.view ? leak.view->of.object : find_leaking_object(&search);
    }
    finding_from_leak(finding, &test->plan, &leak);
    return true;
}

bool leak_check_probe(const Device *device, TestCase *test, Growth sought, LeakRound *round,
                      void *context, Finding *finding) {
    Search search = {device, test, round, context};
    if (!has_room_to_probe(&sought) || !leak_rate_remains(run_rounds, &search, &sought))
        return false;
    finding_from_leak(finding, &test->plan, &(Leak){sought});
    return true;
}
