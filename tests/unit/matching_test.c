/* Which devices are chosen, on machines that we do not have. */
#include "driver/device/pinning.h"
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

static void expect_choice(DeviceOptions device_options, int gl, int cl, int cuda) {
    Selection selection;
    assert_true(matching_select(workstation, &device_options, &selection, NULL));
    assert_int_equal(selection.index[API_GL], gl);
    assert_int_equal(selection.index[API_CL], cl);
    assert_int_equal(selection.index[API_CUDA], cuda);
}

static void the_default_is_one_card_that_every_api_has(void **state) {
    (void)state;
    expect_choice((DeviceOptions){0}, 2, 2, 1);
}

static void the_others_follow_a_chosen_device(void **state) {
    (void)state;
    expect_choice((DeviceOptions){{[API_CUDA] = "0"}}, 3, 1, 0);
    expect_choice((DeviceOptions){{[API_CL] = "portable"}}, 0, 0, 0);
    expect_choice((DeviceOptions){{[API_GL] = "IRIS"}}, 1, 3, 0);
    expect_choice((DeviceOptions){{[API_GL] = "nvidia b", [API_CL] = "cpu"}}, 3, 0, 0);
}

static void a_wish_for_no_device_lists_those_that_exist(void **state) {
    (void)state;
    Selection selection;
    Error error;
    assert_false(
        matching_select(workstation, &(DeviceOptions){{[API_CUDA] = "2"}}, &selection, &error));
    assert_non_null(strstr(error.message, "1  NVIDIA A"));
}

typedef struct {
    Listing listings[API_COUNT];
    Selection selection;
    Error error;
} Node;

/* As a job sees the workstation when it was given NVIDIA B. */
static void give_one_card(Node *node) {
    memcpy(node->listings, workstation, sizeof workstation);
    node->listings[API_CUDA].count = 1;
    node->listings[API_CL].count = 2;
}

static bool pin(Node *node, DeviceOptions device_options, unsigned used) {
    return pinning_select(node->listings, &device_options, used, &node->selection, &node->error);
}

static void expect_pinned(Node *node, DeviceOptions device_options, int gl, int cl, int cuda) {
    EXPECT(pin(node, device_options, ~0U), "%s", node->error.message);
    assert_int_equal(node->selection.index[API_GL], gl);
    assert_int_equal(node->selection.index[API_CL], cl);
    assert_int_equal(node->selection.index[API_CUDA], cuda);
}

static void expect_refusal(Node *node, DeviceOptions device_options, const char *words) {
    assert_false(pin(node, device_options, ~0U));
    EXPECT(strstr(node->error.message, words), "%s", node->error.message);
}

static const DeviceOptions visible = {.gpu = GPU_VISIBLE};
static const DeviceOptions visible_or_cpu = {.gpu = GPU_VISIBLE, .allows_cpu = true};

static void every_api_follows_the_card_that_cuda_shows(void **state) {
    (void)state;
    Node node;
    give_one_card(&node);
    expect_pinned(&node, visible, 3, 1, 0);
    assert_true(pinning_allows(&node.selection, API_GL, &workstation[API_GL].devices[3]));
    assert_false(pinning_allows(&node.selection, API_GL, &workstation[API_GL].devices[2]));
    node.listings[API_CUDA].count = 0;
    expect_pinned(&node, visible, 3, 1, NO_DEVICE);
}

static void several_cards_need_a_uuid_or_a_name(void **state) {
    (void)state;
    Node node;
    memcpy(node.listings, workstation, sizeof workstation);
    expect_refusal(&node, visible_or_cpu, "several GPUs");
    expect_refusal(&node, (DeviceOptions){{[API_GL] = "2"}, .gpu = "nvidia a"}, "cannot go with");
    expect_pinned(&node, (DeviceOptions){.gpu = "GPU-02000000-0000-0000-0000-000000000000"}, 2, 2,
                  1);
    expect_pinned(&node, (DeviceOptions){.gpu = "iris"}, 1, 3, NO_DEVICE);
}

static void an_api_that_lacks_the_card_never_takes_another(void **state) {
    (void)state;
    Node node;
    give_one_card(&node);
    node.listings[API_GL].count = 3;
    expect_refusal(&node, visible, "OpenGL has no device that is surely NVIDIA B");
    expect_pinned(&node, visible_or_cpu, 0, 1, 0);

    give_one_card(&node);
    node.listings[API_CL].devices[1] = workstation[API_CL].devices[2];
    expect_refusal(&node, visible, "OpenCL has no device");
    assert_true(pin(&node, visible, 1U << API_GL | 1U << API_CUDA));
    assert_int_equal(node.listings[API_CL].count, 0);
}

/* The card that was given has fallen off the bus, and EGL still shows its neighbour. */
static void egl_cannot_vouch_for_an_nvidia_card(void **state) {
    (void)state;
    Node node = {
        {[API_GL] = {{workstation[API_GL].devices[2], workstation[API_GL].devices[0]}, 2}}};
    expect_refusal(&node, visible_or_cpu, "no GPU is surely");
    node.listings[API_GL].devices[1] = workstation[API_GL].devices[1];
    expect_refusal(&node, (DeviceOptions){.gpu = "nvidia"}, "no GPU is surely");
}

static void without_a_uuid_only_a_vendors_sole_card_is_sure(void **state) {
    (void)state;
    Node node = {{[API_GL] = {{{"AMD", "Radeon", .uuid = {1}}, {"AMD", "Radeon", .uuid = {2}}}, 1},
                  [API_CL] = {{{"AMD Accelerated Parallel Processing", "gfx90a"}}, 1}}};
    expect_pinned(&node, visible, 0, 0, NO_DEVICE);
    node.listings[API_GL].count = 2;
    expect_refusal(&node, visible, "several GPUs");
    expect_refusal(&node, (DeviceOptions){.gpu = "02000000000000000000000000000000"},
                   "OpenCL has no");
}

static void cpu_drivers_are_used_only_when_asked_for(void **state) {
    (void)state;
    Node node;
    give_one_card(&node);
    expect_pinned(&node, (DeviceOptions){.gpu = GPU_NONE}, 0, 0, NO_DEVICE);
    node.listings[API_GL].count = node.listings[API_CL].count = 1;
    expect_refusal(&node, visible, "no driver shows a GPU");
    expect_pinned(&node, visible_or_cpu, 0, 0, NO_DEVICE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_one_card_that_every_api_has),
        cmocka_unit_test(the_others_follow_a_chosen_device),
        cmocka_unit_test(a_wish_for_no_device_lists_those_that_exist),
        cmocka_unit_test(every_api_follows_the_card_that_cuda_shows),
        cmocka_unit_test(several_cards_need_a_uuid_or_a_name),
        cmocka_unit_test(an_api_that_lacks_the_card_never_takes_another),
        cmocka_unit_test(egl_cannot_vouch_for_an_nvidia_card),
        cmocka_unit_test(without_a_uuid_only_a_vendors_sole_card_is_sure),
        cmocka_unit_test(cpu_drivers_are_used_only_when_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
