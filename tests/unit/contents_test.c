/* The contents model, against values that follow from each step's definition. */
#include "oracle/model/contents.h"
#include "program/frames.h"
#include "program/surface.h"
#include "tests/unit/support.h"

static void fills_repeat_their_value_inside_their_region(void **state) {
    (void)state;
    expect_contents("buffer b 8\ncl0 fill b value=00\ncl0 fill b[1:6] value=a1b2\n",
                    "00 a1b2a1b2a1 0000");
    expect_contents("image t rg8ui 2d 3x3\ncl0 fill t value=00\n"
                    "cl0 fill t[1:3,0:2] value=010203\n",
                    "0000 0102 0301  0000 0203 0102  0000 0000 0000");
    expect_contents("image t rg8ui 2d 2x2\ncl0 fill t value=ff via=clear\n"
                    "cl0 fill t[0:1,0:2] value=1234 via=clear\n",
                    "1234 ffff  1234 ffff");
}

static void copies_go_row_after_row(void **state) {
    (void)state;
    expect_contents("buffer b 8\ncu0 fill b value=0001020304050607\ncu0 copy b[0:3] -> b[4:7]\n",
                    "00010203 000102 07");
    expect_contents("image t r8ui 2d 3x3\nbuffer b 6\ncu0 fill t value=ee\n"
                    "cu0 fill b value=000102030405\ncu0 copy b[1:5] -> t[1:3,1:3]\n",
                    "eeeeee ee0102 ee0304");
    expect_contents("buffer b 6\nimage t r8ui 2d 3x3\ncu0 fill b value=ee\n"
                    "cu0 fill t value=000102030405060708\ncu0 copy t[0:2,1:3] -> b[1:5]\n",
                    "ee 0304 0607 ee");
    expect_contents("image t r16i 2d 2x2\nimage u rg8 2d 2x2\ngl0 fill t value=ee\n"
                    "gl0 fill u value=0001020304050607\ngl0 copy u[1:2,0:2] -> t[0:1,0:2]\n",
                    "0203 eeee 0607 eeee");
}

static void kernels_wrap_at_the_width_of_an_element_or_channel(void **state) {
    (void)state;
#define FILLED(declaration) declaration "\ncu0 fill x value=ffff00ff\n"
    expect_contents(FILLED("buffer x 4") "cu0 launch add x k=0x102 type=u8\n", "01 01 02 01");
    expect_contents(FILLED("buffer x 4") "cu0 launch add x k=0x102 type=u16\n", "0101 0200");
    expect_contents(FILLED("buffer x 4") "cu0 launch add x k=0x102\n", "010101ff");
    expect_contents(FILLED("buffer x 4") "cu0 launch xor x k=0x12345678\n", "87a934ed");
    expect_contents(FILLED("image x rgba8 2d 1x1") "cu0 launch add x\n", "00 00 01 00");
    expect_contents(FILLED("image x rg16i 2d 1x1") "cu0 launch xor x k=0x18001\n", "fe7f 017f");
    expect_contents(FILLED("buffer x 4") "cu0 launch add x[2:4] -> x[0:2] type=u16\n", "01ff 00ff");
    expect_contents(
        FILLED("buffer x 4") "repeat 3\nrepeat 5\ncu0 launch add x type=u8\ndone\ndone\n",
        "0e 0e 0f 0e");
}

static void typed_kernels_work_element_by_element(void **state) {
    (void)state;
#define TYPED(size, value, launch)                                                                 \
    "buffer x " size "\ncl0 fill x value=" value "\ncl0 launch " launch "\n"
    expect_contents(TYPED("8", "ffffffff00000000", "add x k=2 type=u64"), "01000000 01000000");
    expect_contents(TYPED("8", "00", "add x k=0xffffffff type=i64"), "ffffffff 00000000");
    expect_contents(TYPED("8", "ff", "xor x k=1 type=u64"), "feffffff ffffffff");
    expect_contents(TYPED("4", "7fff0080", "add x type=i8x4"), "80 00 01 81");
    /* 1.5, -2 and 2^24 + 2, whose sum is a tie. */
    expect_contents(TYPED("8", "0000c03f000000c0", "add x k=2 type=f32x2"), "00006040 00000000");
    expect_contents(TYPED("4", "0100804b", "add x type=f32"), "0200804b");
    /* Minus zero, a denormal, infinity and a signalling NaN. */
    expect_contents(TYPED("16", "00000080010000000000807f0100807f", "add x type=f32x4"),
                    "00000080 01000000 0000807f 0100807f");
}

static void a_file_of_frames_replaces_whole_salted_fills_in_order(void **state) {
    (void)state;
    Program program =
        legal_program("stream s yuv420 2x2 from=cu0 to=cu1\nframe v s\nrepeat 2\ncu0 fill "
                      "v.y[0:1,0:1]\ncu0 fill v.y\ncu0 fill v.u\ncu0 fill v.v value=ee\ndone\n");
    Plan plan;
    Contents contents;
    assert_int_equal(frame_file_size(&program), 10);
    program.frame_file = (const uint8_t *)"0123456789";
    plan_build(&plan, &program, CHECK_STEP);
    contents_init(&contents, &program, 1);
    for (size_t i = 0; i < plan.count; i++)
        contents_apply(&contents, &plan.operations[i], NULL);
    assert_memory_equal(contents.objects[0], "5678", 4);
    assert_int_equal(contents.objects[1][0], '9');
    assert_int_equal(contents.objects[2][0], 0xee);
    contents_free(&contents);
    plan_free(&plan);
    program_free(&program);
}

static void packed_indices_and_offsets_correspond(void **state) {
    (void)state;
    Program program = legal_program("image t r16ui 2d 4x4\n");
    Region region = {0, 1, 2, 2, 2};
    static const size_t offsets[] = {18, 19, 20, 21, 26, 27, 28, 29};
    size_t index = 0;
    for (size_t offset = 0; offset < 32; offset++) {
        bool inside = index < COUNT_OF(offsets) && offsets[index] == offset;
        assert_int_equal(region_index_of(&program, region, offset), inside ? index : SIZE_MAX);
        if (inside)
            assert_int_equal(region_offset_of(&program, region, index++), offset);
    }
    Contents contents;
    uint8_t packed[COUNT_OF(offsets)];
    contents_init(&contents, &program, 1);
    contents_pack(&program, region, contents.objects[0], packed);
    assert_true(contents_match(&contents, (Reading){region, packed}));
    for (size_t i = 0; i < sizeof packed; i++) {
        packed[i] ^= 1U;
        assert_false(contents_match(&contents, (Reading){region, packed}));
        packed[i] ^= 1U;
    }
    contents_free(&contents);
    program_free(&program);
}

static Color color_of(const char *name, const char *texel) {
    return format_color(format_named(name), (const uint8_t *)texel, EXCESS_NONE);
}

static void a_texel_becomes_the_color_that_clears_to_it(void **state) {
    (void)state;
    assert_int_equal(color_of("rg8ui", "\x01\xfe").as_uint[1], 254);
    assert_true(color_of("rg8i", "\x01\xfe").as_int[1] == -2);
    assert_true(color_of("r32i", "\x00\x00\x00\x80").as_int[0] == INT32_MIN);
    assert_true(color_of("r16", "\xff\xff").as_float[0] == 1.0F);
    assert_true(color_of("rgba8", "\x00\x00\x00\x33").as_float[3] == 0.2F);
    assert_true(color_of("bgra8", "\x33\x00\xff\x00").as_float[2] == 0.2F);
    assert_true(color_of("rg8_snorm", "\x7f\x81").as_float[1] == -1.0F);
    assert_true(color_of("r16f", "\x00\xc1").as_float[0] == -2.5F);
    assert_true(color_of("r32f", "\x00\x00\x20\xc0").as_float[0] == -2.5F);
    const uint8_t one[] = {0x00, 0x3c};
    assert_true(format_color(format_named("r16f"), one, EXCESS_HALF).as_float[0] == 1 + 0x1p-11F);
    assert_true(format_color(format_named("r8"), one, EXCESS_MOST).as_float[0] == 0.75F / 255);
    assert_int_equal(format_named("rgba8"), FORMAT_RGBA8);
    assert_int_equal(format_named("bgra8"), FORMAT_BGRA8);
    assert_int_equal(format_named("rgba32f"), COMMON_FORMAT_COUNT - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_repeat_their_value_inside_their_region),
        cmocka_unit_test(copies_go_row_after_row),
        cmocka_unit_test(kernels_wrap_at_the_width_of_an_element_or_channel),
        cmocka_unit_test(typed_kernels_work_element_by_element),
        cmocka_unit_test(a_file_of_frames_replaces_whole_salted_fills_in_order),
        cmocka_unit_test(packed_indices_and_offsets_correspond),
        cmocka_unit_test(a_texel_becomes_the_color_that_clears_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
