/* Which newly learnt triggers are taken for a variant of an old one. */
#include "tests/unit/support.h"
#include "triage/trigger/fit.h"

static Trigger trigger_of(const char *text) {
    Trigger trigger;
    Error error;
    EXPECT(trigger_parse(text, &trigger, &error), "%s: %s", text, error.message);
    return trigger;
}

static void expect_variant(const char *old_text, const char *new_text, bool is_strict, bool is) {
    Trigger old = trigger_of(old_text);
    Trigger new = trigger_of(new_text);
    EXPECT(fit_is_variant(&old, &new, is_strict) == is, "%s is %staken for a variant of %s",
           new_text, is ? "not " : "", old_text);
}

static void a_shape_or_a_common_size_is_not_enough(void **state __attribute__((unused))) {
    const char *old = "glTexSubImage2D+2d+upper-level+over-4";
    expect_variant(old, "glTexSubImage2D+2d+rg16ui+over-4", false, false);
    expect_variant(old, "glTexSubImage2D+cube+upper-level", false, true);
    expect_variant("glTexSubImage2D+cube", "glClearTexSubImage+cube", false, true);
}

static void another_call_may_need_nothing_more(void **state __attribute__((unused))) {
    const char *old = "glCopyTexSubImage2D+to-view+reinterpreted";
    expect_variant(old, "glTexSubImage2D+to-view+reinterpreted+upper-level", true, false);
    expect_variant(old, "glTexSubImage2D+to-view+reinterpreted", true, true);
}

static void steps_with_needs_of_their_own_are_two_bugs(void **state __attribute__((unused))) {
    const char *old = "glBlitFramebuffer+texture-view+from-view+upper-level";
    expect_variant(old, "glBlitFramebuffer+egl-image+shared-level+upper-level", false, false);
    expect_variant(old, "glBlitFramebuffer+texture-view+from-view+upper-layer", false, true);
}

static void another_lost_wait_is_another_bug(void **state __attribute__((unused))) {
    const char *old = "clEnqueueWriteBuffer then clFinish then clEnqueueCopyBuffer+hand-off";
    expect_variant(old,
                   "clEnqueueWriteBuffer then clWaitForEvents then clEnqueueCopyBuffer+hand-off",
                   false, false);
    expect_variant(old, "clEnqueueFillBuffer then clFinish then clEnqueueCopyBuffer+hand-off",
                   false, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shape_or_a_common_size_is_not_enough),
        cmocka_unit_test(another_call_may_need_nothing_more),
        cmocka_unit_test(steps_with_needs_of_their_own_are_two_bugs),
        cmocka_unit_test(another_lost_wait_is_another_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
