/* Which devices are chosen, on machines that we do not have. */
#include "driver/matching.h"
#include "tests/unit/support.h"

/* An integrated GPU and two NVIDIA cards, which each API lists in its own order. */
static const Listing workstation[API_COUNT] = {
    [API_GL] = {{{"Mesa", "llvmpipe", .software = true},
                 {"Intel", "Iris Xe", .uuid = {1}},
                 {"NVIDIA Corporation", "NVIDIA A", .uuid = {2}},
                 {"NVIDIA Corporation", "NVIDIA B", .uuid = {3}}},
                4},
    [API_CL] = {{{"Portable Computing Language", "cpu", .software = true},
                 {"NVIDIA CUDA", "NVIDIA B", .uuid = {3}},
                 {"NVIDIA CUDA", "NVIDIA A", .uuid = {2}},
                 {"Intel(R) OpenCL Graphics", "Iris"}},
                4},
    [API_CUDA] = {{{"NVIDIA", "NVIDIA B", .uuid = {3}}, {"NVIDIA", "NVIDIA A", .uuid = {2}}}, 2},
};

static void expect_choice(Wishes wishes, int gl, int cl, int cuda) {
    Selection selection;
    assert_true(matching_select(workstation, &wishes, &selection, NULL));
    assert_int_equal(selection.index[API_GL], gl);
    assert_int_equal(selection.index[API_CL], cl);
    assert_int_equal(selection.index[API_CUDA], cuda);
}

static void the_default_is_one_card_that_every_api_has(void **state) {
    (void)state;
    expect_choice((Wishes){0}, 2, 2, 1);
}

static void the_others_follow_a_chosen_device(void **state) {
    (void)state;
    expect_choice((Wishes){{[API_CUDA] = "0"}}, 3, 1, 0);
    expect_choice((Wishes){{[API_CL] = "portable"}}, 0, 0, 0);
    expect_choice((Wishes){{[API_GL] = "IRIS"}}, 1, 3, 0);
    expect_choice((Wishes){{[API_GL] = "nvidia b", [API_CL] = "cpu"}}, 3, 0, 0);
}

static void a_wish_for_no_device_lists_those_that_exist(void **state) {
    (void)state;
    Selection selection;
    Problem problem;
    assert_false(matching_select(workstation, &(Wishes){{[API_CUDA] = "2"}}, &selection, &problem));
    assert_non_null(strstr(problem.message, "1  NVIDIA A"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_one_card_that_every_api_has),
        cmocka_unit_test(the_others_follow_a_chosen_device),
        cmocka_unit_test(a_wish_for_no_device_lists_those_that_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
