/* Learning triggers and recognizing bugs, on model drivers whose faults know nothing of terms. */
#include "program/breach.h"
#include "program/surface.h"
#include "tests/unit/support.h"
#include "triage/trigger/fit.h"
#include "triage/trigger/generalize.h"
#include "triage/trigger/recognize.h"
#include "triage/trigger/widen.h"

#include <stdio.h>

/* So that only the number of experiments ends them. */
#define AMPLE_SECONDS 1e6

typedef struct {
    bool (*is_set_off)(const Program *program, const Step *step);
    FindingKind kind;
    const char *cause;
    bool is_cured_by_waits;
} Fault;

typedef struct {
    const Fault *faults[2];
    uint64_t runs;
    bool passes_first_run; /* of each worker */
} Driver;

static size_t size_of(const Program *program, const Step *step) {
    return region_size(program, step_subject(step));
}

static bool is_long_clear(const Program *program, const Step *step) {
    return step->action == CL_FILL_BUFFER && size_of(program, step) > 256;
}

static bool is_short_clear(const Program *program, const Step *step) {
    return step->action == CL_FILL_BUFFER && size_of(program, step) <= 16;
}

static bool is_copy(const Program *program __attribute__((unused)), const Step *step) {
    return step->action == CL_COPY_BUFFER;
}

static bool writes_half_floats(const Program *program, const Step *step) {
    return actions[step->action].api == API_CL && step_has_target(step) &&
           action_is_access(step->action) &&
           region_surface(program, step->target).kind == KIND_IMAGE &&
           formats[region_surface(program, step->target).format].type == CHANNEL_HALF;
}

static bool launches_on_a_cleared_buffer(const Program *program, const Step *step) {
    bool is_cleared = false;
    for (const Step *earlier = program->steps; earlier < step; earlier++)
        is_cleared |=
            earlier->action == CL_FILL_BUFFER && step_touches(step, earlier->target.object);
    return is_cleared && step->action == CL_LAUNCH_BUFFER;
}

static bool clears_past_the_end(const Program *program, const Step *step) {
    return step->action == CL_FILL_BUFFER && step_breach(program, step) == BREACH_TARGET_X;
}

static bool fills_past_an_odd_shape(const Program *program, const Step *step) {
    return actions[step->action].verb == VERB_FILL &&
           step_breach(program, step) == BREACH_TARGET_X &&
           program->objects[step->target.object].layout.shape != SHAPE_2D;
}

static bool copies_a_view_past_the_end(const Program *program, const Step *step) {
    return step->action == CL_COPY_BUFFER && step->source.view &&
           step_breach(program, step) == BREACH_TARGET_X;
}

static const Fault long_clear = {is_long_clear, FINDING_MISMATCH, "stale"};
static const Fault long_clear_crashes = {is_long_clear, FINDING_CRASH, "SIGSEGV"};
static const Fault short_clear = {is_short_clear, FINDING_MISMATCH, "stale"};
static const Fault any_copy = {is_copy, FINDING_MISMATCH, "stale"};
static const Fault half_floats = {writes_half_floats, FINDING_MISMATCH, "garbage"};
static const Fault clear_then_launch = {launches_on_a_cleared_buffer, FINDING_MISMATCH, "garbage"};
static const Fault missing_check = {clears_past_the_end, FINDING_ERROR, "no error for target-x"};

static Finding finding_at(const Fault *fault, const Program *program, const Step *step) {
    Finding finding = {fault->kind, .api = API_CL, .serial = !fault->is_cured_by_waits,
                       .step = (uint32_t)(step - program->steps) + 1};
    string_copy_plain(finding.call, sizeof finding.call, actions[step->action].call);
    string_copy_plain(finding.cause, sizeof finding.cause, fault->cause);
    snprintf(finding.signature, sizeof finding.signature, "%s:%s:%s",
             finding_kind_names[fault->kind], finding.call, fault->cause);
    for (char *space = finding.signature; (space = strchr(space, ' '));)
        *space = '-';
    return finding;
}

static bool fails(const Driver *driver, const Program *program, Finding *finding) {
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        for (size_t i = 0; i < COUNT_OF(driver->faults) && driver->faults[i]; i++) {
            if (driver->faults[i]->is_set_off(program, step)) {
                *finding = finding_at(driver->faults[i], program, step);
                return true;
            }
        }
    }
    return false;
}

static bool run(void *context, const Job *job, ReplayResult *result) {
    Driver *driver = context;
    Finding finding;
    EXPECT(legality_holds(job->program), "this is not legal:\n%s", text_of(job->program));
    bool has_failed = fails(driver, job->program, &finding);
    uint64_t failures = 0;
    for (uint64_t i = 0; i < MAX(job->runs, 1) && (!job->failures || failures < job->failures);
         i++) {
        driver->runs++;
        result->runs++;
        bool is_spared = driver->passes_first_run && job->fresh && !i;
        if (has_failed && !is_spared && (!job->counts || job->counts(job->context, &finding))) {
            replay_count_failure(result, &finding);
            failures++;
        }
    }
    return true;
}

static const Description *description_of(const char *version) {
    static Description description;
    DeviceInfo *device = &description.drivers[API_CL].device;
    description.capabilities = device_number(BRIDGE_CL_HOST).capabilities;
    string_copy_plain(device->vendor, sizeof device->vendor, "Acme");
    string_copy_plain(device->version, sizeof device->version, version);
    return &description;
}

static Lesson learn(Driver driver, const char *body, uint64_t salt) {
    Program program = legal_program(body);
    Finding finding;
    Lesson lesson;
    program.salt = salt;
    program.has_salt = true;
    assert_true(fails(&driver, &program, &finding));
    generalize(&program, &finding,
               &(GeneralizeOptions){
                   {run, &driver}, &description_of("1.0")->capabilities, NULL, 1, AMPLE_SECONDS},
               &lesson);
    assert_true(variant_has_way(&lesson.variant, &finding));
    program_free(&program);
    return lesson;
}

static void expect_has(const Lesson *lesson, const char *body, bool expected) {
    Program program = legal_program(body);
    Text text = {0};
    bool has = false;
    for (size_t i = 0; i < lesson->variant.triggers.count; i++) {
        has |= trigger_is_in(&lesson->variant.triggers.items[i], &program);
        trigger_print(&lesson->variant.triggers.items[i], &text);
        text_add(&text, "\n");
    }
    EXPECT(has == expected, "%sis%s in\n%s", text_string(&text), has ? "" : " not", body);
    text_free(&text);
    program_free(&program);
}

#define LONG_CLEAR "buffer b 512 on=cl0\ncl0 fill b via=clear\n"
#define OTHER_LONG_CLEAR "buffer x 9000 on=cl0\ncl0 fill x[16:400] via=clear\n"
#define SHORT_CLEAR "buffer b 16 on=cl0\ncl0 fill b via=clear\n"

static void a_size_that_matters_is_learnt(void **state) {
    (void)state;
    for (uint64_t salt = 0; salt < 4; salt++) {
        Lesson lesson =
            learn((Driver){{salt % 2 ? &long_clear_crashes : &long_clear}}, LONG_CLEAR, salt);
        expect_has(&lesson, OTHER_LONG_CLEAR, true);
        expect_has(&lesson, SHORT_CLEAR, false);
        expect_has(&lesson, "buffer b 512 on=cl0\ncl0 fill b via=upload\n", false);
        EXPECT(strstr(lesson.extent, "offset") && !strstr(lesson.extent, "size"), "%s",
               lesson.extent);
        lesson_free(&lesson);
    }
}

static bool clears_after_a_finish(const Program *program, const Step *step) {
    return step->action == CL_FILL_BUFFER && step > program->steps &&
           actions[step[-1].action].verb == VERB_FINISH;
}

static void a_timeline_orders_itself_so_its_finish_is_not_blamed(void **state) {
    (void)state;
    static const Fault fault = {clears_after_a_finish, FINDING_MISMATCH, "stale", true};
    static const char *const cases[][2] = {{"cl0", "mismatch:clEnqueueFillBuffer:stale"},
                                           {"cl1", "mismatch:clFinish:race"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = string_format(
            "check end\nbuffer b 16 on=cl0\ncl0 fill b\ncl0 finish\n%s fill b via=clear\n",
            cases[i][0]);
        Program program = legal_program(body);
        Driver driver = {{&fault}};
        Finding finding;
        Lesson lesson;
        assert_true(fails(&driver, &program, &finding));
        generalize(
            &program, &finding,
            &(GeneralizeOptions){
                {run, &driver}, &description_of("1.0")->capabilities, NULL, 1, AMPLE_SECONDS},
            &lesson);
        assert_string_equal(finding.signature, cases[i][1]);
        lesson_free(&lesson);
        program_free(&program);
        free(body);
    }
}

static void one_cause_in_several_calls_is_one_trigger(void **state) {
    (void)state;
    Lesson lesson =
        learn((Driver){{&half_floats}}, "image t r16f 2d 4x4 on=cl0\ncl0 fill t via=clear\n", 1);
    expect_has(&lesson, "image t rgba16f 2d 9x2 on=cl0\ncl0 fill t via=upload\n", true);
    expect_has(&lesson, "image t rgba8 2d 4x4 on=cl0\ncl0 fill t via=clear\n", false);
    expect_has(&lesson, "image t r16f 2d 4x4 on=gl0\ngl0 fill t via=clear\n", false);
    lesson_free(&lesson);
}

static void two_steps_keep_their_order_and_their_object(void **state) {
    (void)state;
#define BUFFERS "buffer a 64 on=cl0\nbuffer b 64 on=cl0\n"
    Lesson lesson = learn((Driver){{&clear_then_launch}},
                          "buffer a 16 on=cl0\ncl0 fill a via=clear\ncl0 launch add a\n", 1);
    expect_has(&lesson, BUFFERS "cl0 fill b via=clear\ncl0 fill a\ncl0 launch add b\n", true);
    expect_has(&lesson, BUFFERS "cl0 fill a via=clear\ncl0 launch add b\n", false);
    expect_has(&lesson, BUFFERS "cl0 launch add a\ncl0 fill a via=clear\n", false);
    expect_has(&lesson, BUFFERS "cl0 fill a via=upload\ncl0 launch add a\n", false);
    lesson_free(&lesson);
}

static void another_bug_in_the_call_is_a_lead_and_no_part_of_the_trigger(void **state) {
    (void)state;
    Driver driver = {{&short_clear, &long_clear_crashes}};
    Lesson lesson = learn(driver, SHORT_CLEAR, 1);
    expect_has(&lesson, "buffer b 512 on=cl0\ncl0 fill b[8:16] via=clear\n", true);
    expect_has(&lesson, LONG_CLEAR, false);
    size_t crashes = 0;
    for (size_t i = 0; i < lesson.leads.count; i++)
        crashes += fails(&(Driver){{&long_clear_crashes}}, &lesson.leads.items[i], &(Finding){0});
    assert_true(crashes > 0);
    lesson_free(&lesson);
}

static void a_missing_check_covers_only_its_invalid_calls(void **state) {
    (void)state;
    Lesson lesson = learn((Driver){{&missing_check}},
                          "buffer b 16 on=cl0\ncl0 fill b via=clear breach=target-x\n", 1);
    expect_has(&lesson, "buffer b 512 on=cl0\ncl0 fill b[0:64] via=clear breach=target-x\n", true);
    expect_has(&lesson, "buffer b 16 on=cl0\ncl0 fill b via=upload breach=target-x\n", false);
    expect_has(&lesson, SHORT_CLEAR, false);
    lesson_free(&lesson);
}

static void a_missing_check_is_tried_on_other_shapes(void **state) {
    (void)state;
    static const Fault fault = {fills_past_an_odd_shape, FINDING_ERROR, "no error for target-x"};
    Lesson lesson = learn((Driver){{&fault}},
                          "image t rgba8 1d 8 on=cl0\ncl0 fill t via=clear breach=target-x\n", 1);
    expect_has(&lesson, "image t rgba8 3d 4x4x4 on=cl0\ncl0 fill t via=upload breach=target-x\n",
               true);
    lesson_free(&lesson);
}

static void a_missing_check_may_need_a_view_as_the_other_operand(void **state) {
    (void)state;
    static const Fault fault = {copies_a_view_past_the_end, FINDING_ERROR, "no error for target-x"};
    static const char body[] = "buffer a 64 on=cl0\nbuffer b 16 on=cl0\nview w sub-buffer "
                               "a[0:16]\ncl0 copy w -> b breach=target-x\n";
    Lesson lesson = learn((Driver){{&fault}}, body, 1);
    expect_has(&lesson, body, true);
    lesson_free(&lesson);
}

static Trigger trigger_from(const char *text) {
    Trigger trigger;
    assert_true(trigger_parse(text, &trigger, NULL));
    return trigger;
}

/* It fails with the first attribute and without the second. As in real experiments, most examples
 * are like the first in most things. */
static void a_fit_adds_what_is_needed_and_drops_what_is_not(void **state) {
    (void)state;
    static const Attribute varied[] = {ATTRIBUTE_UNALIGNED, ATTRIBUTE_TYPED, ATTRIBUTE_MIPMAPPED,
                                       ATTRIBUTE_OFFSET};
    Example examples[100] = {0};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        unsigned bits = 0xd;
        for (size_t j = 0; i && j < COUNT_OF(varied); j++)
            bits ^= (unsigned)random_one_in(&random, 5) << j;
        for (size_t j = 0; j < COUNT_OF(varied); j++)
            if (bits >> j & 1U)
                examples[i].steps[0] = attribute_set_with(examples[i].steps[0], varied[j]);
        examples[i].fails = (bits & 3) == 1;
    }
    Trigger trigger = trigger_from("fill+mipmapped");
    fit_trigger(&trigger, examples, 1);
    assert_true(attribute_set_has(trigger.steps->attributes, ATTRIBUTE_MIPMAPPED));
    fit_trigger(&trigger, examples, COUNT_OF(examples));
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        EXPECT(fit_covers(&trigger, &examples[i]) == examples[i].fails, "example %zu", i);
}

static void a_variant_differs_in_little_and_shares_a_cure(void **state) {
    (void)state;
    static const struct {
        const char *old, *new;
        bool is_variant;
    } cases[] = {
        {"glCopyImageSubData+upper-level+3d", "glCopyImageSubData+upper-level+2d", true},
        {"clEnqueueFillBuffer+over-4k", "clEnqueueFillBuffer+over-256+unaligned", true},
        {"clEnqueueCopyBufferRect+sub-buffer", "clEnqueueCopyBufferToImage+sub-buffer", true},
        {"clEnqueueFillBuffer+over-1k", "clEnqueueFillBuffer+up-to-16", false},
        {"clEnqueueFillImage+buffer-image", "clEnqueueFillImage+excess", false},
        {"clEnqueueFillBuffer", "clEnqueueCopyBuffer", false},
        {"glTexSubImage2D then glDispatchCompute+hand-off",
         "glTexSubImage2D then glDispatchCompute", false},
        {"glClearTexSubImage+mapped+import-offset",
         "glBlitFramebuffer+mapped then glClearTexSubImage+mapped", false},
        {"glCopyTexSubImage2D+reinterpreted", "glClearTexSubImage then gl+copy|check+reinterpreted",
         false},
        {"glTexSubImage2D then glDispatchCompute", "glTexSubImage2D then glDispatchCompute+2d",
         true},
        {"glTexSubImage2D then glDispatchCompute",
         "glTexSubImage2D then glDispatchCompute+unflushed", false},
        {"glTexSubImage2D then glDispatchCompute", "gl+fill then gl+fill|copy|launch|check", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trigger old = trigger_from(cases[i].old);
        Trigger new = trigger_from(cases[i].new);
        EXPECT(fit_is_variant(&old, &new, true) == cases[i].is_variant, "%s and %s", cases[i].old,
               cases[i].new);
    }
}

static void triggers_in_the_same_calls_are_joined_to_what_they_both_need(void **state) {
    (void)state;
    static const struct {
        const char *first, *second, *joined;
    } cases[] = {
        {"glClearTexSubImage+to-view+cube+not-offset", "glClearTexSubImage+to-view+literal",
         "glClearTexSubImage+to-view"},
        {"glClearTexSubImage+to-view", "glBlitFramebuffer+to-view", NULL},
        {"glClearTexSubImage+to-view", "glClearTexSubImage+upper-level", NULL},
        {"glClearTexSubImage+to-view", "glClearTexSubImage+to-view then glReadPixels", NULL},
        {"glClearTexSubImage+part+same-object then glBlitFramebuffer+same-object",
         "glClearTexSubImage+same-object then glBlitFramebuffer+upper-layer+same-object",
         "glClearTexSubImage+same-object then glBlitFramebuffer+same-object"},
        {"glClearTexSubImage+part+same-object then glBlitFramebuffer+same-object",
         "glClearTexSubImage+same-object then glCopyImageSubData+same-object",
         "glClearTexSubImage+same-object then glCopyImageSubData|glBlitFramebuffer+same-object"},
        {"glClearTexSubImage+same-object then glBlitFramebuffer+same-object",
         "glDispatchCompute+same-object then glCopyImageSubData+same-object", NULL},
        {"glClearTexSubImage+part then glBlitFramebuffer",
         "glClearTexSubImage then glBlitFramebuffer+upper-layer", NULL},
        {"glClearTexSubImage+mapped then glFinish then glBlitFramebuffer+cube",
         "glBlitFramebuffer+mapped then glCopyImageSubData then glFinish then glBlitFramebuffer",
         NULL},
        {"glClearTexSubImage+mapped then glFinish then glBlitFramebuffer+cube",
         "glBlitFramebuffer+mapped then glFinish then glBlitFramebuffer",
         "gl+fill|copy|launch|check+mapped then glFinish then gl+fill|copy|launch|check"},
        {"glReadPixels+shared+same-object then glBlitFramebuffer+hand-off+same-object",
         "glClearTexSubImage+shared+same-object then glDispatchCompute+hand-off+cube+same-object",
         "gl+fill|copy|launch|check+shared+same-object then "
         "gl+fill|copy|launch|check+hand-off+same-object"},
        {"glFlush+flush then glFinish", "glFenceSync+signal then glFinish",
         "glFenceSync|glFlush+signal|flush then glFinish"},
        {"glFlush+flush then glFinish", "glFenceSync+signal then eglClientWaitSync", NULL},
        {"glClearTexSubImage+mapped then glFinish then glBlitFramebuffer",
         "glClearTexSubImage+mapped then glWaitSync then glBlitFramebuffer", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trigger trigger = trigger_from(cases[i].first);
        Trigger other = trigger_from(cases[i].second);
        Text text = {0};
        assert_int_equal(fit_join(&trigger, &other), cases[i].joined != NULL);
        trigger_print(&trigger, &text);
        assert_string_equal(text.bytes, cases[i].joined ? cases[i].joined : cases[i].first);
        text_free(&text);
    }
}

static KnownList list_with(const char *lines) {
    KnownList list = {0};
    char *text = string_format("fencepost-known 2\nbug long\ndriver cl Acme\nversion 1.0\n"
                               "fails mismatch:data\ntrigger clEnqueueFillBuffer+over-256\n%s"
                               "fencepost 1\n" LONG_CLEAR "end\n",
                               lines);
    assert_true(known_parse(text, strlen(text), &list, &(Error){0}));
    free(text);
    return list;
}

static void a_third_crash_after_one_churn_leaves_only_that_in_the_trigger(void **state) {
    (void)state;
#define CRASH(trigger, step)                                                                       \
    "fails crash:signal\ntrigger " trigger                                                         \
    "\nfencepost 1\nbuffer b 64 on=cl0\nview w sub-buffer b[0:32]\n" step "\nend\n"
    static const char text[] = "fencepost-known 2\nbug early\ndriver cl Acme\nversion 1.0\n" CRASH(
        "clEnqueueFillBuffer+new-view", "cl0 fill w via=clear churn=view")
        CRASH("clEnqueueReadBuffer", "cl0 check w via=read churn=view")
            CRASH("clEnqueueNDRangeKernel+whole", "cl0 launch add w churn=view");
    KnownList list = {0};
    assert_true(known_parse(text, strlen(text), &list, &(Error){0}));
    KnownBug *bug = list.items[0];
    for (size_t earlier = 1; earlier <= 2; earlier++) {
        Text trigger = {0};
        bug->variants.count = earlier;
        widen_trigger(bug, &bug->variants.items[earlier], true);
        variant_print_triggers(&bug->variants.items[earlier], &trigger);
        assert_string_equal(trigger.bytes,
                            earlier == 1 ? "clEnqueueReadBuffer" : "cl+sub-buffer+new-view");
        text_free(&trigger);
    }
    bug->variants.count = 3;
    known_free(&list);
}

static void a_third_crash_leaves_the_call_that_all_three_have(void **state) {
    (void)state;
#define STEPS "cl0 fill w via=clear\ncl0 launch add w\ncl0 check w via=read"
    static const char text[] = "fencepost-known 2\nbug early\ndriver cl Acme\nversion 1.0\n" CRASH(
        "clEnqueueFillBuffer+sub-buffer then clEnqueueNDRangeKernel+sub-buffer",
        STEPS) CRASH("clEnqueueNDRangeKernel+sub-buffer+to-view", STEPS)
        CRASH("clEnqueueNDRangeKernel+sub-buffer+whole then clEnqueueReadBuffer+sub-buffer", STEPS);
    KnownList list = {0};
    Text trigger = {0};
    assert_true(known_parse(text, strlen(text), &list, &(Error){0}));
    KnownBug *bug = list.items[0];
    bug->variants.count = 2;
    widen_trigger(bug, &bug->variants.items[bug->variants.count], true);
    variant_print_triggers(&bug->variants.items[bug->variants.count++], &trigger);
    assert_string_equal(trigger.bytes, "clEnqueueNDRangeKernel+sub-buffer");
    text_free(&trigger);
    known_free(&list);
}

static bool launches_after_a_clear_of_a_view(const Program *program, const Step *step) {
    bool is_damaged = false;
    for (const Step *earlier = program->steps; earlier < step; earlier++)
        is_damaged |= earlier->action == CL_FILL_BUFFER && earlier->target.view;
    return is_damaged && step->action == CL_LAUNCH_BUFFER;
}

static void a_crash_that_needs_earlier_runs_is_cured_of_what_does_the_damage(void **state) {
    (void)state;
#define DAMAGE "buffer a 64 on=cl0\nview w sub-buffer a[0:32]\ncl0 fill w via=clear\n"
#define VICTIM "buffer b 64 on=cl0\ncl0 launch add b\n"
    static const Fault fault = {launches_after_a_clear_of_a_view, FINDING_CRASH, "SIGSEGV", true};
    for (int is_late = 0; is_late <= 1; is_late++) {
        Lesson lesson = learn((Driver){{&fault}, .passes_first_run = is_late}, DAMAGE VICTIM, 1);
        expect_has(&lesson, DAMAGE VICTIM, true);
        expect_has(&lesson, DAMAGE, is_late);
        expect_has(&lesson, VICTIM, false);
        lesson_free(&lesson);
    }
}

static bool follows_flush_and_finish(const Program *program, const Step *step) {
    return action_is_access(step->action) && step - program->steps > 1 &&
           actions[step[-1].action].verb == VERB_FINISH &&
           actions[step[-2].action].verb == VERB_FLUSH;
}

static void a_wait_that_is_lost_after_a_flush_is_lost_for_any_access(void **state) {
    (void)state;
    static const Fault fault = {follows_flush_and_finish, FINDING_MISMATCH, "stale", true};
    Lesson lesson = learn((Driver){{&fault}},
                          "check end\nbuffer b 16 on=cl0\ncl0 fill b via=clear\ncl0 flush\n"
                          "cl0 finish\ncl1 check b via=read\n",
                          1);
#define IMAGE_FILL "image t rgba8 2d 4x4 on=cl0\ncl0 fill t via=upload\n"
    expect_has(&lesson, IMAGE_FILL "cl0 flush\ncl0 finish\ncl1 fill t via=clear\n", true);
    expect_has(&lesson, IMAGE_FILL "cl0 finish\ncl1 fill t via=clear\n", false);
    Trigger two_writes = trigger_from("clEnqueueWriteBuffer then clEnqueueFillBuffer then "
                                      "clFlush+flush then clFinish then clEnqueueReadBuffer");
    assert_false(fit_keep_synchronization(&two_writes));
    lesson_free(&lesson);
}

static bool launches_on_a_second_queue(const Program *program, const Step *step) {
    return step->action == CL_LAUNCH_BUFFER && program->objects[step->target.object].bridges &&
           step->timeline != program->steps->timeline;
}

static void a_race_within_one_api_needs_sharing_and_no_one_bridge(void **state) {
    (void)state;
    static const Fault fault = {launches_on_a_second_queue, FINDING_MISMATCH, "stale", true};
    Lesson lesson = learn((Driver){{&fault}},
                          "check end\nbuffer b 16 bridge=cl-host\ncl0 acquire b\ncl0 finish\n"
                          "cl1 launch add b\n",
                          1);
    const Trigger *trigger = lesson.variant.triggers.items;
    AttributeSet needs = trigger->steps[trigger->count - 1].attributes;
    assert_true(attribute_set_has(needs, ATTRIBUTE_SHARED));
    assert_false(attribute_set_has(needs, ATTRIBUTE_BRIDGES + BRIDGE_CL_HOST));
    lesson_free(&lesson);
}

#define RACE(trigger)                                                                              \
    "fails mismatch:race\ntrigger " trigger "\nfencepost 1\nbuffer b 64 on=cl0\n"                  \
    "cl0 launch add b\ncl0 fill b via=clear\ncl0 check b via=read\ncl0 fill b via=upload\nend\n"

static void expect_widened(const char *variants, bool is_sure, const char *expected) {
    KnownList list = {0};
    Text trigger = {0};
    char *text = string_format("fencepost-known 2\nbug b\ndriver cl Acme\nversion 1\n%s", variants);
    assert_true(known_parse(text, strlen(text), &list, &(Error){0}));
    KnownBug *bug = list.items[0];
    Variant *last = &bug->variants.items[--bug->variants.count];
    widen_trigger(bug, last, is_sure);
    bug->variants.count++;
    variant_print_triggers(last, &trigger);
    assert_string_equal(trigger.bytes, expected);
    text_free(&trigger);
    known_free(&list);
    free(text);
}

static void a_second_variant_widens_only_what_depends_on_timing(void **state) {
    (void)state;
    static const char two[] = CRASH("clEnqueueFillBuffer+shared+sub-buffer", STEPS)
        CRASH("clEnqueueNDRangeKernel+sub-buffer+whole", STEPS);
    expect_widened(two, true, "clEnqueueNDRangeKernel+whole+sub-buffer");
    expect_widened(two, false, "clEnqueueFillBuffer|clEnqueueNDRangeKernel+sub-buffer");
}

static void a_third_race_keeps_the_two_steps_that_it_has_in_common(void **state) {
    (void)state;
#define PAIR "clEnqueueFillBuffer+same-object then clEnqueueReadBuffer+same-object"
#define LONG "clEnqueueNDRangeKernel+same-object then " PAIR
    expect_widened(RACE(PAIR " then clEnqueueCopyBuffer then clEnqueueCopyBuffer") RACE(LONG),
                   false, LONG);
    expect_widened(RACE(PAIR " then clEnqueueCopyBuffer then clEnqueueCopyBuffer")
                       RACE("clEnqueueCopyBuffer") RACE(LONG),
                   false, PAIR);
    expect_widened(RACE("cl+same-object then clEnqueueReadBuffer+same-object")
                       RACE("clEnqueueCopyBuffer") RACE(LONG),
                   false, LONG);
}

static void a_failure_resembles_a_bug_only_with_its_trigger_and_its_kind(void **state) {
    (void)state;
    static const Fault race = {is_long_clear, FINDING_MISMATCH, "stale", true};
    static const Fault short_race = {is_short_clear, FINDING_MISMATCH, "stale", true};
    static const struct {
        const Fault *fault;
        const char *body;
        bool resembles;
    } cases[] = {{&race, OTHER_LONG_CLEAR, true},
                 {&short_race, SHORT_CLEAR, false},
                 {&long_clear_crashes, OTHER_LONG_CLEAR, false}};
    KnownList list = list_with("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Program program = legal_program(cases[i].body);
        Finding finding;
        assert_true(fails(&(Driver){{cases[i].fault}}, &program, &finding));
        assert_int_equal(recognize_resembles(list.items[0], &program, &finding),
                         cases[i].resembles);
        program_free(&program);
    }
    known_free(&list);
}

static bool is_at_an_offset(const Program *program, const Step *step) {
    return is_long_clear(program, step) && step->target.x;
}

static void a_failure_is_known_by_its_trigger_its_way_and_its_cure(void **state) {
    (void)state;
#define BOTH "buffer a 512 on=cl0\nbuffer b 512 on=cl0\ncl0 fill a via=clear\ncl0 copy a -> b\n"
    static const Fault at_an_offset = {is_at_an_offset, FINDING_MISMATCH, "stale"};
    static const struct {
        const char *lines, *version, *body;
        Driver driver;
        bool is_known;
        const char *rest;
    } cases[] = {
        {"", "1.0", OTHER_LONG_CLEAR, {{&long_clear}}, true, ""},
        {"", "1.0", BOTH, {{&long_clear}}, true, ""},
        {"", "1.0", SHORT_CLEAR, {{&long_clear, &short_clear}}, false, ""},
        {"", "1.0", OTHER_LONG_CLEAR, {{&long_clear_crashes}}, false, ""},
        {"", "1.0", BOTH, {{&any_copy}}, false, ""},
        {"", "1.0", BOTH, {{&long_clear, &any_copy}}, false, "mismatch:clEnqueueCopyBuffer:stale"},
        {"", "2.0", OTHER_LONG_CLEAR, {{&long_clear}}, true, ""},
        /* The entry's own program passes on this version. */
        {"", "2.0", OTHER_LONG_CLEAR, {{&at_an_offset}}, false, ""},
        {"status fixed\n", "1.0", LONG_CLEAR, {{&long_clear}}, false, ""},
        {"replay never\n", "1.0", OTHER_LONG_CLEAR, {{&long_clear}}, true, ""},
        {"replay never\n", "2.0", OTHER_LONG_CLEAR, {{&long_clear}}, false, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Driver driver = cases[i].driver;
        KnownList list = list_with(cases[i].lines);
        Program program = legal_program(cases[i].body);
        Finding finding;
        Finding rest;
        assert_true(fails(&driver, &program, &finding));
        const KnownBug *bug =
            recognize(&(Recognizer){&list, description_of(cases[i].version), {run, &driver}},
                      &program, &finding, &rest);
        EXPECT((bug != NULL) == cases[i].is_known && known_of(&list, &finding) == bug &&
                   strcmp(rest.signature, cases[i].rest) == 0,
               "case %zu: known as '%s', leaving '%s'", i, finding.known_as, rest.signature);
        program_free(&program);
        known_free(&list);
    }
}

static void count_other(void *count, const Finding *finding __attribute__((unused))) {
    ++*(size_t *)count;
}

static void a_check_says_what_became_of_a_bug(void **state) {
    (void)state;
    static const struct {
        const char *lines;
        Driver driver;
        bool is_quick;
        CheckStatus status;
        size_t others;
    } cases[] = {
        {"", {{&long_clear}}, true, CHECK_OCCURS, 0},
        {"", {{&short_clear}}, true, CHECK_UNDECIDED, 0},
        {"", {{&short_clear}}, false, CHECK_GONE, 0},
        {"", {{&long_clear_crashes}}, false, CHECK_FAILS_OTHERWISE, 1},
        {"status fixed\n", {{&long_clear}}, false, CHECK_OCCURS, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Driver driver = cases[i].driver;
        KnownList list = list_with(cases[i].lines);
        Variant *variant = list.items[0]->variants.items;
        size_t others = 0;
        recognize_check(&(Recognizer){&list, description_of("2.0"), {run, &driver}}, variant,
                        cases[i].is_quick, 0, count_other, &others);
        EXPECT(variant->check.status == cases[i].status && others == cases[i].others &&
                   variant->check.runs == driver.runs,
               "case %zu: %s, with %zu other failures", i,
               check_status_names[variant->check.status], others);
        assert_int_equal(recognize_check_is_open(variant), cases[i].status == CHECK_UNDECIDED);
        known_free(&list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_that_matters_is_learnt),
        cmocka_unit_test(a_timeline_orders_itself_so_its_finish_is_not_blamed),
        cmocka_unit_test(one_cause_in_several_calls_is_one_trigger),
        cmocka_unit_test(two_steps_keep_their_order_and_their_object),
        cmocka_unit_test(another_bug_in_the_call_is_a_lead_and_no_part_of_the_trigger),
        cmocka_unit_test(a_missing_check_is_tried_on_other_shapes),
        cmocka_unit_test(a_missing_check_may_need_a_view_as_the_other_operand),
        cmocka_unit_test(a_missing_check_covers_only_its_invalid_calls),
        cmocka_unit_test(a_fit_adds_what_is_needed_and_drops_what_is_not),
        cmocka_unit_test(a_variant_differs_in_little_and_shares_a_cure),
        cmocka_unit_test(triggers_in_the_same_calls_are_joined_to_what_they_both_need),
        cmocka_unit_test(a_third_crash_after_one_churn_leaves_only_that_in_the_trigger),
        cmocka_unit_test(a_third_crash_leaves_the_call_that_all_three_have),
        cmocka_unit_test(a_crash_that_needs_earlier_runs_is_cured_of_what_does_the_damage),
        cmocka_unit_test(a_wait_that_is_lost_after_a_flush_is_lost_for_any_access),
        cmocka_unit_test(a_race_within_one_api_needs_sharing_and_no_one_bridge),
        cmocka_unit_test(a_second_variant_widens_only_what_depends_on_timing),
        cmocka_unit_test(a_third_race_keeps_the_two_steps_that_it_has_in_common),
        cmocka_unit_test(a_failure_resembles_a_bug_only_with_its_trigger_and_its_kind),
        cmocka_unit_test(a_failure_is_known_by_its_trigger_its_way_and_its_cure),
        cmocka_unit_test(a_check_says_what_became_of_a_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
