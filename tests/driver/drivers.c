#include "tests/driver/drivers.h"

#include "base/file.h"
#include "finding/known.h"
#include "generator/generate.h"
#include "runner/discovery/discovery.h"

#include <stdio.h>
#include <stdlib.h>

static Discovery *discovery;
static Breadcrumb breadcrumb;
static Runner runner;

static Triggers avoided;

bool is_known_to_fail(Action action) {
    for (const Trigger *trigger = avoided.items; trigger < avoided.items + avoided.count; trigger++)
        if (trigger->count == 1 && action_set_has(&trigger->steps->actions, action) &&
            attribute_set_is_empty(attributes_unusual(trigger->steps->attributes)) &&
            !trigger_has_breach(trigger))
            return true;
    return false;
}

void avoid_known_bugs(const Description *description) {
    KnownList list = {0};
    char *folder = file_beside_executable("../../corpus/known");
    EXPECT(known_load((const char *[]){folder}, 1, &list), "the known lists cannot be read");
    known_add_triggers(&list, description, &avoided);
    known_free(&list);
    free(folder);
}

bool meets_known_bug(const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    bool meets = triggers_find(&avoided, rows, step_attributes_count(&plan));
    free(rows);
    plan_free(&plan);
    return meets;
}

static void open_all(void) {
    Error error;
    discovery = discovery_take_in_forks(&(DeviceOptions){0}, ALL_BRIDGES, &error);
    EXPECT(discovery, "%s", error.message);
    const Capabilities *found = &discovery->description.capabilities;
    EXPECT(runner_open(&runner, &breadcrumb, &discovery->selection,
                       capabilities_apis(found, ALL_BRIDGES), found->bridges, NULL, &error),
           "%s", error.message);
    avoid_known_bugs(&runner.device.description);
}

Runner *runner_with(BridgeSet needed) {
    if (!runner.executor)
        open_all();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (bridge_set_has(needed & ~discovery->description.capabilities.bridges, bridge)) {
            print_message("# SKIP %s: %s\n", bridges[bridge].name,
                          discovery->reasons[bridge].message);
            skip();
        }
    }
    return &runner;
}

void add_cases(struct CMUnitTest tests[CASE_COUNT], const char *name, CMUnitTestFunction test) {
    static Case cases[CASE_COUNT];
    for (size_t i = 0; i < CASE_COUNT; i++) {
        Case *each = &cases[i];
        *each = (Case){(Bridge)(i / PROFILE_COUNT), (Profile)(i % PROFILE_COUNT)};
        snprintf(each->name, sizeof each->name, "%s: %s, %s", name, bridges[each->bridge].name,
                 profile_names[each->profile]);
        tests[i] = (struct CMUnitTest){each->name, test, .initial_state = each};
    }
}

Runner *runner_for(const Case *wanted, Capabilities *within) {
    runner_with(1U << wanted->bridge);
    *within = capabilities_restrict(runner.device.description.capabilities, 1U << wanted->bridge);
    BridgeSet left = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        within->gl_configs[platform][!wanted->profile] = (GlConfig){0};
        left |= within->gl_configs[platform][wanted->profile].bridges;
    }
    if (!left) {
        print_message("# SKIP %s works with the other profile only\n",
                      bridges[wanted->bridge].name);
        skip();
    }
    return &runner;
}

void generate_for_driver(const Capabilities *within, uint64_t seed, Program *program) {
    generate_from_seed(seed, within, program);
    for (uint64_t again = 1; meets_known_bug(program); again++) {
        program_free(program);
        generate_from_seed(random_mix(seed, again), within, program);
    }
}

TestCase *generated_trial(const Capabilities *within, uint64_t seed) {
    Program program;
    generate_for_driver(within, seed, &program);
    program.salt = seed;
    return test_case_new(&program);
}

TestCase *written_trial(const char *body) {
    Program program = legal_program(body);
    return test_case_new(&program);
}

bool is_in(const char *list, const char *name) {
    char word[CALL_NAME_SIZE + 2];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}
