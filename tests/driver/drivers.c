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

static bool refused[ACTION_COUNT];
static Terms avoided;

bool is_known_to_fail(Action action) {
    return refused[action];
}

static KnownList load_known(void) {
    KnownList list = {0};
    char *folder = file_beside_executable("../../corpus/known");
    EXPECT(known_load(folder, &list), "the known lists cannot be read");
    free(folder);
    return list;
}

void avoid_known_bugs(const Description *description) {
    KnownList list = load_known();
    known_add_avoided(&list, description, &avoided);
    known_free(&list);
}

void expect_known(void *program, const Finding *finding) {
    KnownList list = load_known();
    EXPECT(known_match(&list, finding, &runner.device.description), "%s in\n%s", finding->signature,
           text_of(program));
    known_free(&list);
}

/* A call that this driver is known to refuse would end every program that has it. */
static void try_known_errors(void) {
    KnownList list = load_known();
    for (size_t i = 0; i < list.count; i++) {
        KnownBug *bug = &list.bugs[i];
        Finding finding;
        if (bug->avoided.count ||
            strncmp(bug->signatures.items[0], "error:", strlen("error:")) != 0 ||
            !capabilities_suffice(&runner.device.description.capabilities, &bug->program, NULL,
                                  NULL))
            continue;
        TestCase *trial = test_case_new(&bug->program);
        if (runner_isolate(&runner, trial, 0, &finding) == OUTCOME_ERROR && finding.step &&
            known_match(&list, &finding, &runner.device.description))
            refused[trial->program.steps[finding.step - 1].action] = true;
        test_case_free(trial);
    }
    known_free(&list);
}

bool meets_known_bug(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (refused[program->steps[i].action])
            return true;
    Plan plan;
    plan_build(&plan, program, program->check);
    bool meets = terms_match_any(&avoided, &plan);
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
    try_known_errors();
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
