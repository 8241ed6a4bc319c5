/* Folding, against the model that takes one step at a time. */
#include "generator/generate.h"
#include "generator/ping_pong.h"
#include "oracle/model/fast_forward.h"
#include "tests/unit/support.h"

/* In two parts, as the judge does around a check. Returns the share that was folded. */
static double expect_same_contents(const Program *program, uint64_t seed) {
    double share = 0;
    Plan plan;
    Contents plain;
    Contents folded;
    plan_build(&plan, program, CHECK_END);
    contents_init(&plain, program, seed);
    contents_init(&folded, program, seed);
    size_t ends[] = {seed % 2 ? random_mix(seed, 0) % (plan.count + 1) : 0, plan.count};
    for (size_t part = 0, next = 0; part < COUNT_OF(ends); part++) {
        share += (double)fast_forward_apply(&folded, &plan, next, ends[part]) / (double)plan.count;
        for (; next < ends[part]; next++)
            contents_apply(&plain, &plan.operations[next], NULL);
        for (size_t i = 0; i < program->object_count; i++)
            EXPECT(memcmp(plain.objects[i], folded.objects[i], object_size(&program->objects[i])) ==
                       0,
                   "object %zu differs after %zu operations of\n%s", i, next, text_of(program));
    }
    contents_free(&plain);
    contents_free(&folded);
    plan_free(&plan);
    return share;
}

/* Mostly a half of a buffer, which can be folded; sometimes a range that cuts across both. */
static void write_region(Text *text, Random *random, uint32_t buffer, uint32_t half) {
    uint32_t start = 16 * half;
    if (random_one_in(random, 40))
        start = half ? 24 : 8;
    text_format(text, "b%u[%u:%u]", buffer, 2 * start, 2 * start + 16);
}

static void write_step(Text *text, Random *random, const char *usual_type) {
    static const char *const types[] = {"u8", "u16", "u32"};
    uint32_t kind = random_below(random, 50);
    uint32_t source = random_below(random, 6);
    uint32_t target = (source + random_between(random, 1, 5)) % 6;
    text_add(text, kind == 0   ? "cl0 fill "
                   : kind == 1 ? "cl0 launch xor "
                   : kind < 25 ? "cl0 launch add "
                               : "cl0 copy ");
    write_region(text, random, source / 2, source % 2);
    if (kind > 0 && (kind >= 25 || !random_one_in(random, 3))) {
        text_add(text, " -> ");
        write_region(text, random, target / 2, target % 2);
    }
    if (kind > 0 && kind < 25)
        text_format(text, " k=%u type=%s", (uint32_t)random_next(random),
                    random_one_in(random, 20) ? types[random_below(random, 3)] : usual_type);
    text_add(text, "\n");
}

static void chains_of_copies_and_additions_fold_to_the_same(void **state) {
    (void)state;
    static const char *const types[] = {"u8", "u16", "u32"};
    size_t mostly_folded = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        Random random = {seed};
        Text text = {0};
        text_format(&text, "buffer b0 64\nbuffer b1 64\nbuffer b2 64\nrepeat %u\n",
                    random_between(&random, 1, 40));
        for (uint32_t steps = random_between(&random, 1, 24); steps; steps--)
            write_step(&text, &random, types[seed % 3]);
        text_add(&text, "done\n");
        Program program = legal_program(text.bytes);
        mostly_folded += expect_same_contents(&program, seed) > 0.5;
        program_free(&program);
        text_free(&text);
    }
    EXPECT(mostly_folded > 100, "only %zu were mostly folded", mostly_folded);
}

static void sums_wrap_in_each_channel_and_in_wide_elements(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "image a rgba8ui 2d 3x3\nimage b rgba8ui 2d 3x3\nbuffer c 36\nrepeat 33\n"
        "cl0 launch add a -> b k=0xc7\ncl0 copy b -> c\ncl0 copy c -> a\ndone\n",
        "image a rg16ui 2d 4x4\nbuffer c 16\nrepeat 33\ncl0 copy a[1:3,1:3] -> c\n"
        "cl0 launch add c k=0xfffffff1\ncl0 copy c -> a[1:3,1:3]\ndone\n",
        "buffer a 64\nrepeat 33\ncl0 launch add a k=0xfffffff1 type=u64\ndone\n",
        "buffer a 64\nrepeat 33\ncl0 launch add a k=0xfffffff1 type=i64\ndone\n",
        "buffer a 64\nrepeat 33\ncl0 launch add a k=0xf1 type=i8\ndone\n",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Program program = legal_program(bodies[i]);
        expect_same_contents(&program, 2 * i);
        program_free(&program);
    }
}

static void ping_pongs_fold_to_the_same(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    for (uint32_t i = 0; i < 2 * BRIDGE_COUNT; i++) {
        Program program;
        assert_true(ping_pong_build((PingPong){i / 2, 3, 64, 21, .images = i % 2}, &capabilities,
                                    &program));
        double share = expect_same_contents(&program, i / 2);
        /* A stream's frames are filled, which does not fold. */
        EXPECT(share > 0.5 || i / 2 == BRIDGE_EGL_STREAM, "%f was folded of\n%s", share,
               text_of(&program));
        program_free(&program);
    }
}

static void so_do_generated_programs(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    for (uint64_t seed = 0; seed < 300; seed++) {
        Program program;
        generate_from_seed(seed, &capabilities, &program);
        expect_same_contents(&program, seed);
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_of_copies_and_additions_fold_to_the_same),
        cmocka_unit_test(sums_wrap_in_each_channel_and_in_wide_elements),
        cmocka_unit_test(ping_pongs_fold_to_the_same),
        cmocka_unit_test(so_do_generated_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
