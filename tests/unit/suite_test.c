/* corpus/suite/ has each bridge's every way of synchronizing, in each direction. Run from the
 * repository root. */
#include "base/file.h"
#include "generator/coverage/sync_matrix.h"
#include "tests/unit/support.h"

#include <glob.h>

static bool covered[BRIDGE_COUNT][API_COUNT][API_COUNT][ACTION_COUNT];

static void note_program(const char *path, Combinations *table) {
    Text text = {0};
    Program program;
    Plan plan;
    Error error = {0};
    EXPECT(file_read(path, MAX_TEXT_SIZE, &text, &error) &&
               legality_parse(text.bytes, text.size, &program, &error),
           "%s:%u: %s", path, error.line, error.message);
    plan_build(&plan, &program, program.check);
    combinations_add_plan(table, &plan);
    plan_free(&plan);
    program_free(&program);
    text_free(&text);
}

static void read_suite(void) {
    Combinations *table = memory_zeroed(1, sizeof *table);
    glob_t found;
    assert_int_equal(glob("corpus/suite/*.fp", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        note_program(found.gl_pathv[i], table);
    for (size_t slot = 0; slot < COMBINATION_SLOTS; slot++) {
        Combination one;
        if (combinations_at(table, slot, &one) && one.route < BRIDGE_COUNT)
            covered[one.route][actions[one.producer].api][actions[one.consumer].api][one.sync] =
                true;
    }
    globfree(&found);
    free(table);
}

static void expect_pair(Action producer, Action consumer) {
    Api from = actions[producer].api;
    Api to = actions[consumer].api;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        for (int sync = 0; sync < ACTION_COUNT; sync++)
            EXPECT(covered[bridge][from][to][sync] ||
                       !combination_exists(
                           (Combination){(Route)bridge, producer, (Action)sync, consumer}),
                   "no program takes %s from %s to %s by %s", bridges[bridge].name, apis[from].name,
                   apis[to].name, combination_part_name((Action)sync).text);
}

static void every_way_of_synchronizing_has_a_program(void **state) {
    (void)state;
    read_suite();
    for (int producer = 0; producer < ACTION_COUNT; producer++)
        for (int consumer = 0; consumer < ACTION_COUNT; consumer++)
            if (action_is_access((Action)producer) && action_is_access((Action)consumer))
                expect_pair((Action)producer, (Action)consumer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_of_synchronizing_has_a_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
