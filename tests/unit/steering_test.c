/* Steering, on a model campaign whose bug is set off by the steps that a term matches. */
#include "generator/filter/steering.h"
#include "generator/generate.h"
#include "tests/unit/support.h"

/* Programs are drawn from a pool, and one that has something to avoid is passed over. */
enum { POOL = 800 };

static Program programs[POOL];
static Plan plans[POOL];
static StepAttributes *rows[POOL];

static int fill_pool(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_restrict(capabilities_unlimited(), ONLY(CL_HOST));
    for (size_t i = 0; i < POOL; i++) {
        generate_from_seed(i, &capabilities, &programs[i]);
        plan_build(&plans[i], &programs[i], CHECK_END);
        rows[i] = attributes_of_plan(&plans[i]);
    }
    return 0;
}

static int empty_pool(void **state) {
    (void)state;
    for (size_t i = 0; i < POOL; i++) {
        free(rows[i]);
        plan_free(&plans[i]);
        program_free(&programs[i]);
    }
    return 0;
}

static const StepAttributes *find(size_t program, const Term *terms, size_t count) {
    for (size_t i = 0; i < step_attributes_count(&plans[program]); i++)
        for (size_t j = 0; j < count; j++)
            if (term_matches(&terms[j], &rows[program][i]))
                return &rows[program][i];
    return NULL;
}

typedef struct {
    uint64_t hits, late_hits; /* the late ones are in the second half */
    uint64_t rested;
    char trigger[256];
} Night;

/* A program that has the bug's step sets it off once in `one_in` times. */
static Night spend(const char *bug, HitCost hit_cost, uint32_t one_in, uint64_t runs) {
    static Terms avoided;
    Steering *steering = memory_zeroed(1, sizeof *steering);
    Random random = {1};
    Night night = {0};
    Term fault;
    assert_true(term_parse(bug, &fault, NULL));
    for (uint64_t run = 0; run < runs; run++) {
        avoided.count = 0;
        if (steering_rests(steering, steering->bugs))
            steering_add_terms(steering->bugs, &random, &avoided);
        size_t program = random_below(&random, POOL);
        for (int try = 0; try < POOL && find(program, avoided.items, avoided.count); try++)
            program = random_below(&random, POOL);
        const StepAttributes *culprit =
            random_one_in(&random, one_in) ? find(program, &fault, 1) : NULL;
        if (culprit) {
            /* An innocent step is suspected first. */
            Hit hit = {"bug", hit_cost, {2, {rows[program][0], *culprit}}};
            steering_note_hit(steering, &hit);
            night.hits++;
            night.late_hits += run >= runs / 2;
        }
        steering_note_run(steering, &plans[program], !culprit);
    }
    Text text = {0};
    const SteeredBug *learnt = steering->bugs;
    for (size_t i = 0; i < learnt->trigger_count; i++) {
        text_add(&text, i ? "," : "");
        term_print(learnt->triggers[i].action, learnt->triggers[i].attributes, &text);
    }
    string_copy_plain(night.trigger, sizeof night.trigger, text_string(&text));
    night.rested = learnt->rested;
    text_free(&text);
    free(steering);
    return night;
}

static void the_trigger_is_learnt_exactly(void **state) {
    (void)state;
    static const char *const bugs[] = {"clEnqueueFillImage", "clEnqueueFillBuffer+over-256",
                                       "clEnqueueWriteBuffer+via=upload+offset+unaligned",
                                       "clEnqueueWriteImage+via=upload+uint"};
    for (size_t i = 0; i < COUNT_OF(bugs); i++) {
        Night night = spend(bugs[i], HIT_COST_RERUN, 1, 4000);
        assert_string_equal(night.trigger, bugs[i]);
        assert_in_range(night.hits, 10, 40);
    }
}

static void a_costly_bug_takes_little_and_is_still_tried(void **state) {
    (void)state;
    Night crash = spend("clEnqueueFillBuffer+over-256", HIT_COST_RESTART, 1, 24000);
    assert_in_range(crash.hits, 5, 24);
    assert_in_range(crash.late_hits, 1, 6);
    assert_string_equal(crash.trigger, "clEnqueueFillBuffer+over-256");
    Night hang = spend("clEnqueueFillImage", HIT_COST_TIMEOUT, 1, 4000);
    assert_in_range(hang.hits, 2, 6);
}

/* While a wide trigger is avoided, nothing among the latest passes speaks against it. */
static void a_pass_narrows_the_trigger_for_good(void **state) {
    (void)state;
    Steering *steering = memory_zeroed(1, sizeof *steering);
    Term image;
    assert_true(term_parse("image", &image, NULL));
    size_t with = 0;
    size_t without = 0;
    while (!find(with, &image, 1))
        with++;
    while (find(without, &image, 1))
        without++;
    StepAttributes culprit = {
        attribute_set_with(attribute_set_with((AttributeSet){0}, ATTRIBUTE_IMAGE),
                           ATTRIBUTE_EXACT_FIT),
        DECLARATION};
    steering_note_run(steering, &plans[without], true);
    steering_note_hit(steering, &(Hit){"bug", HIT_COST_TIMEOUT, {1, {culprit}}});
    assert_true(steering_is_set_off(steering->bugs, &plans[with]));
    steering_note_run(steering, &plans[with], true);
    for (int i = 0; i < 200; i++)
        steering_note_run(steering, &plans[without], true);
    assert_false(steering_is_set_off(steering->bugs, &plans[with]));
    free(steering);
}

static void a_rare_bug_is_hardly_avoided(void **state) {
    (void)state;
    Night night = spend("clEnqueueFillBuffer", HIT_COST_RERUN, 200, 8000);
    assert_true(night.hits >= 5);
    assert_true(night.rested < 8000 / 10);
}

/* With no pass to learn from, the trigger is the whole call, which a focus on it overrules. */
static void a_wide_trigger_comes_after_its_narrowest_form(void **state) {
    (void)state;
    static Steering fresh;
    static Terms terms;
    Term fault;
    assert_true(term_parse("copy", &fault, NULL));
    const StepAttributes *culprit = NULL;
    for (size_t program = 0; program < POOL && !culprit; program++)
        culprit = find(program, &fault, 1);
    assert_non_null(culprit);
    Hit hit = {"bug", HIT_COST_TIMEOUT, {1, {*culprit}}};
    steering_note_hit(&fresh, &hit);
    steering_add_terms(fresh.bugs, &(Random){1}, &terms);
    assert_int_equal(terms.count, 2);
    assert_true(attribute_set_covers(terms.items[0].attributes, culprit->attributes) &&
                term_matches(terms.items, culprit));
    assert_true(attribute_set_is_empty(terms.items[1].attributes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trigger_is_learnt_exactly),
        cmocka_unit_test(a_costly_bug_takes_little_and_is_still_tried),
        cmocka_unit_test(a_pass_narrows_the_trigger_for_good),
        cmocka_unit_test(a_rare_bug_is_hardly_avoided),
        cmocka_unit_test(a_wide_trigger_comes_after_its_narrowest_form),
    };
    return cmocka_run_group_tests(tests, fill_pool, empty_pool);
}
