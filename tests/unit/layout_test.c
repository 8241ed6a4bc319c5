/* Shapes, levels, views and pitches: where their bytes are, what is refused, and that the generator
 * reaches them and the shrinker removes them. */
#include "generator/filter/filter.h"
#include "generator/generate.h"
#include "oracle/explain/evidence.h"
#include "program/subresource.h"
#include "tests/unit/support.h"
#include "triage/minimize/concatenate.h"
#include "triage/minimize/passes.h"

static void levels_and_layers_have_their_own_bytes(void **state) {
    (void)state;
    expect_contents("image t r8ui 2d-array 3x2 layers=2 levels=2\n"
                    "gl0 fill t.layer1[1:3,1:2] value=11\ngl0 fill t.level1.layer1 value=22\n",
                    "000000 000000  000000 001111  00 22");
    expect_contents("image t r8ui 3d 2x1x4 levels=3\n"
                    "gl0 fill t.level1.layer1 value=11\ngl0 fill t.level2 value=22\n",
                    "0000 0000 0000 0000  00 11  22");
    expect_contents("image t r8ui cube 1x1\ngl0 fill t.layer4 value=11\n", "00 00 00 00 11 00");
    expect_contents("image t rg8ui 1d-array 2 layers=2\ncl0 fill t.layer1[1:2] value=1122\n",
                    "0000 0000  0000 1122");
}

static void a_view_has_the_bytes_of_its_object(void **state) {
    (void)state;
    expect_contents("buffer b 8\nview w sub-buffer b[4:7]\ncl0 fill w[1:3] value=11\n",
                    "00000000 00111100");
    expect_contents("buffer b 7\nview w buffer-image b[0:6] r16ui\ncl0 fill w[1:2] value=1122\n",
                    "0000 1122 0000 00");
    expect_contents("buffer b 8\nview w buffer-texture b[4:8] r16ui\ngl0 launch add w k=0x102\n",
                    "00000000 0201 0201");
    /* The carry shows that the kernel has the view's channels, and not the texture's. */
    expect_contents("image t rg8ui 2d 2x1 levels=2\nview w texture-view t.level1 r16ui\n"
                    "gl0 fill t.level1 value=ff00\ngl0 barrier all\ngl0 launch add w\n",
                    "0000 0000  0001");
}

static void each_api_has_its_own_parts(void **state) {
    (void)state;
    static const struct {
        const char *shape;
        uint32_t in_cl, in_cuda; /* the part that has level 1, layer 1 */
    } cases[] = {{"cube 4x4", 7, 7}, {"2d-array 4x4 layers=3", 1, 4}, {"3d 4x4x4", 1, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body =
            string_format("image t r8 %s levels=2\ngl0 fill t.level1.layer1\n", cases[i].shape);
        Program program = legal_program(body);
        Region region = program.steps->target;
        for (Api api = API_CL; api < API_COUNT; api++) {
            uint32_t part = api == API_CL ? cases[i].in_cl : cases[i].in_cuda;
            Region start = subresource_start(&program, 0, api, part);
            assert_int_equal(subresource_index(&program, region, api), part);
            assert_int_equal(start.level, 1);
            assert_int_equal(start.layer + subresource_locate(&program, region, api).layer, 1);
        }
        program_free(&program);
        free(body);
    }
}

static void a_flag_takes_steps_away(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"buffer b 8 on=cl0", "host-read-only", "cl0 fill b via=map", "cl0 fill b via=clear"},
        {"buffer b 8 on=cl0", "host-write-only", "cl0 check b via=read", "cl0 fill b"},
        {"buffer b 8 on=cl0", "host-no-access", "cl0 fill b via=recreate", "cl0 check b"},
        {"buffer b 8 bridge=cuda-gl", "map-read-only", "cu0 fill b", "cu0 check b"},
        {"buffer b 8 bridge=cuda-gl", "register-read-only", "cu0 launch add b", "gl0 fill b"},
        {"image b r8 2d 2x2 bridge=cuda-gl", "no-surface", "cu0 launch add b", "cu0 fill b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *refused = string_format("fencepost 1\n%s flag=%s\n%s\nend\n", cases[i][0],
                                      cases[i][1], cases[i][2]);
        char *allowed = string_format("%s flag=%s\n%s\n", cases[i][0], cases[i][1], cases[i][3]);
        expect_refused(refused, strlen(refused), 3, cases[i][1]);
        Program program = valid_program(allowed);
        program_free(&program);
        free(allowed);
        free(refused);
    }
}

static void rows_leave_their_padding_alone(void **state) {
    (void)state;
    expect_contents("buffer b 9\ncl0 fill b[1:3,3@3] value=11223344 via=rect\n",
                    "00 1122 00 3344 00 1122");
    expect_contents("buffer b 6\nimage t r8ui 2d 2x2\ngl0 fill t value=11223344\n"
                    "gl0 copy t -> b[0:2,2@4]\n",
                    "1122 0000 3344");
}

static void an_operand_can_have_several_layers(void **state) {
    (void)state;
    expect_contents("image t r8ui 3d 2x2x3\ngl0 fill t.layer1:3[1:2,0:1] value=1122\n",
                    "0000 0000  0011 0000  0022 0000");
    expect_contents("image t r8ui 1d-array 2 layers=4\ncl0 fill t.layer0:2 value=11223344\n"
                    "cl0 copy t.layer0:2[1:2] -> t.layer2:4[0:1]\n",
                    "1122 3344 2200 4400");
    expect_contents("buffer b 10\ncl0 fill b[1:2,2@2,2@6] value=11223344 via=rect\n",
                    "0011 0022 0000  0033 0044");
    expect_contents("buffer b 5\nimage t r8ui cube 2x2\ngl0 fill t.layer4 value=11223344\n"
                    "gl0 fill t.layer5 value=55667788\n"
                    "gl0 copy t.layer4:6[1:2,0:2] -> b[0:1,2@1,2@3] via=get-image\n",
                    "2244 00 6688");
}

static void offsets_and_indices_agree_across_layers(void **state) {
    (void)state;
    Program program = legal_program("buffer b 64\nimage t rg8ui 3d 4x3x4\n"
                                    "gl0 copy b[2:6,2@6,2@24] -> t.layer1:3[1:3,1:3]\n");
    const Region regions[] = {program.steps->source, program.steps->target};
    const size_t last_offsets[] = {35, 69};
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        size_t inside = 0;
        for (size_t offset = 0; offset < object_size(&program.objects[i]); offset++) {
            size_t index = region_index_of(&program, regions[i], offset);
            if (index == SIZE_MAX)
                continue;
            assert_int_equal(index, inside++);
            assert_int_equal(region_offset_of(&program, regions[i], index), offset);
        }
        assert_int_equal(inside, 16);
        assert_int_equal(region_offset_of(&program, regions[i], 15), last_offsets[i]);
    }
    program_free(&program);
}

static void evidence_is_of_the_first_wrong_layer(void **state) {
    (void)state;
    static Evidence evidence;
    const uint8_t expected[8] = {0};
    const uint8_t actual[8] = {[7] = 1};
    Program program = legal_program("buffer b 64\nimage t r8ui 3d 4x3x4\n"
                                    "gl0 copy b[2:4,2@6,2@24] -> t.layer1:3[1:3,1:3]\n");
    evidence_take(&evidence, &program, program.steps->source, expected, actual);
    assert_true(region_equal(evidence.compared, (Region){0, 32, 0, 2, 1}));
    assert_int_equal(evidence.actual[1], 1);
    evidence_take(&evidence, &program, program.steps->target, expected, actual);
    assert_true(region_equal(evidence.compared, (Region){1, 1, 1, 2, 2, .layer = 2}));
    assert_int_equal(evidence.actual[3], 1);
    program_free(&program);
}

static void a_witness_reads_through_the_object(void **state) {
    (void)state;
    Program program =
        legal_program("buffer b 1024\nview w sub-buffer b[512:640]\ncl0 fill w[8:16]\n");
    Plan plan;
    plan_build(&plan, &program, CHECK_STEP);
    assert_true(plan.operations[1].witness);
    assert_true(region_equal(plan.operations[1].step.source, (Region){0, 456, 0, 136, 1}));
    plan_free(&plan);
    program_free(&program);
}

static void a_write_from_elsewhere_needs_every_name_bound(void **state) {
    (void)state;
    static const char start[] = "image t r8ui 2d 2x2 bridge=gl-gl\nview w texture-view t r8i\n"
                                "gl0 fill t\ngl0 finish\n";
    for (int rebinds = 0; rebinds < 2; rebinds++) {
        char *body = string_format("%s%sgl1 check w\n", start, rebinds ? "gl1 rebind t\n" : "");
        Program program = valid_program(body);
        assert_int_equal(legality_holds(&program), rebinds);
        program_free(&program);
        free(body);
    }
}

static void mistakes_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char start[] = "buffer b 256 on=cl0\nbuffer c 256 on=gl0\n"
                                "image t r16ui 2d 8x4 levels=2 on=gl0\n"
                                "view w sub-buffer b[128:256]\n";
    static const struct {
        const char *lines, *cause;
    } mistakes[] = {
        {"image u r8 cube 4x2", "faces are square"},
        {"image u r8 3d 4x4", "WIDTHxHEIGHTxDEPTH"},
        {"image u r8 3d 4x4x1 on=cl0", "at least 2 deep"},
        {"image u r8 2d 4x4 levels=4", "at most 3"},
        {"image u r8 2d 4x4 levels=0", "from 1 to"},
        {"image u r8 rectangle 4x4 levels=2", "at most 1"},
        {"image u r8 2d 4x4 layers=2", "layers= does not apply"},
        {"image u r8 2d-array 4x4 layers=257", "limit of 256"},
        {"image u r8 cube 4x4 on=cl0", "OpenCL has 1d"},
        {"image u r8 1d 4 bridge=cuda-gl", "CUDA registers no 1d"},
        {"image u r8 2d 4x4 levels=2 bridge=cuda-egl", "no bridge but gl-gl, cuda-gl and cl-gl"},
        {"image u r8 3d 4x4x2 levels=2 bridge=cl-gl", "at least 2 deep, in every level"},
        {"buffer d 4 bridge=cl-gl flag=alloc-host", "OpenCL's own objects"},
        {"buffer d 4 bridge=cuda-gl flag=gather", "2d images on cuda-gl"},
        {"image u r8 2d 4x4 on=cl0 flag=host-no-access", "OpenCL's own buffers"},
        {"image u r8 2d 4x4 levels=2 shared-level=1", "share=egl-image"},
        {"image u r8 renderbuffer 4x4 storage=mutable", "for textures"},
        {"buffer d 4 offset=64", "opaque-fd"},
        {"view w sub-buffer b", "declared twice"},
        {"view v sub-buffer w", "not of another view"},
        {"view v sub-buffer b[0:257]", "outside 'b'"},
        {"view v sub-buffer c", "an object in OpenCL"},
        {"view v buffer-image b[128:256] r8", "starts where its buffer does"},
        {"view v buffer-texture c[0:6] rgba8", "whole texels"},
        {"view v texture-view t r8", "size of a texel"},
        {"view v texture-view t[0:1,0:1] rg8", "whole level"},
        {"gl0 fill t.level2", "last level of 't' is 1"},
        {"gl0 fill t.layer1", "last layer"},
        {"gl0 fill t.level1[0:5,0:1]", "which is 4x2"},
        {"gl0 fill c[0:4,2@8]", "rows with a pitch"},
        {"gl0 copy t[0:2,0:2] -> c[0:4,2@5]", "multiple of the texel"},
        {"gl0 copy t[0:2,0:2] -> c[0:2,4@4]", "rows have 4 bytes"},
        {"cl0 fill w[0:129]", "outside 'w', which has 128"},
        {"cl0 fill b[0:4,2@2] via=rect", "less than a row"},
        {"cl0 fill b[0:4,4000000000@4000000000] via=rect", "outside 'b'"},
        {"cl0 copy b[0:8] -> w[0:8]", "two names"},
        {"cl0 copy b[0:4,2@8] -> b[64:68,2@16] via=rect", "one pitch"},
        {"cl0 copy b[6:10,2@8] -> b[64:68,2@8] via=rect", "crosses a multiple"},
        {"cl0 acquire w", "is a view"},
        {"gl0 fill t.layer0:2", "last layer"},
        {"gl0 fill t.layer1:1", "is empty"},
        {"cl0 fill b[0:4,2@8,2] via=rect", "LAYERS@PITCH"},
        {"cl0 fill b[0:4,1@8,2@8] via=rect", "at least 2 rows"},
        {"cl0 fill b[0:4,2@8,2@20] via=rect", "multiple of the rows'"},
        {"cl0 fill b[0:4,2@8,2@8] via=rect", "at least 2 times"},
        {"cl0 fill b[0:4,2@8,2@248] via=rect", "outside 'b'"},
        {"cl0 copy b[0:4,2@8,2@16] -> b[64:68,4@8] via=rect", "has 2 layers"},
        {"cl0 copy b[0:4,2@8,2@16] -> b[96:100,2@8,2@24] via=rect", "one pitch"},
        {"cl0 copy b[8:12,2@8,2@16] -> b[64:68,2@8,2@16] via=rect", "crosses a multiple"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char *body = string_format("%s%s\n", start, mistakes[i].lines);
        expect_invalid(body, 6, mistakes[i].cause);
        free(body);
    }
}

static void some_steps_take_one_layer(void **state) {
    (void)state;
    static const char start[] = "image a r8 2d-array 4x4 layers=4 bridge=cuda-gl,cl-gl\n"
                                "image c r8 cube 4x4 bridge=cl-gl\nimage v r8 3d 4x4x2 on=cl0\n";
    static const struct {
        const char *lines, *cause;
    } mistakes[] = {
        {"gl0 check a.layer0:2 via=read-pixels", "glReadPixels takes one layer of 'a'"},
        {"gl0 launch add a.layer0:2", "takes one layer"},
        {"gl0 fill c.layer0:2", "takes one layer"},
        {"cl0 fill c.layer0:2", "takes one layer"},
        {"cu0 fill a.layer0:2", "takes one layer"},
        {"cl0 copy a.layer0:2 -> v.layer0:2", "images of one shape"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char *body = string_format("%s%s\n", start, mistakes[i].lines);
        expect_invalid(body, 5, mistakes[i].cause);
        free(body);
    }
}

static void a_device_can_refuse_a_views_offset(void **state) {
    (void)state;
    Capabilities device = capabilities_unlimited();
    Program program = legal_program("buffer b 512 on=cl0\nview w sub-buffer b[128:256]\n");
    assert_true(capabilities_suffice(&device, &program, NULL, NULL));
    device.apis[API_CL].view_alignment = 256;
    assert_false(capabilities_suffice(&device, &program, NULL, NULL));
    program_free(&program);
}

static void the_generator_reaches_every_layout(void **state) {
    (void)state;
    Capabilities device = capabilities_restrict(
        capabilities_unlimited(), ONLY(CL_HOST) | ONLY(GL_GL) | ONLY(OPAQUE_FD) | ONLY(CUDA_GL));
    AttributeSet seen = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        Program program;
        Plan plan;
        generate_from_seed(seed, &device, &program);
        plan_build(&plan, &program, CHECK_END);
        StepAttributes *rows = attributes_of_plan(&plan);
        for (size_t i = 0; i < plan.count; i++)
            seen = attribute_set_union(seen, rows[i].attributes);
        free(rows);
        plan_free(&plan);
        program_free(&program);
    }
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if ((attribute >= ATTRIBUTE_SHAPES && attribute < ATTRIBUTE_FORMATS) ||
            (attribute >= ATTRIBUTE_VIEW_KINDS && attribute <= ATTRIBUTE_PITCHED))
            EXPECT(attribute_set_has(seen, attribute), "no step is %s", attribute_name(attribute));
}

static ShrinkAnswer has_term(void *words, const Program *candidate) {
    static Terms terms = {.count = 1};
    Plan plan;
    assert_true(term_parse(words, terms.items, NULL));
    plan_build(&plan, candidate, CHECK_END);
    bool has = terms_match_any(&terms, &plan);
    plan_free(&plan);
    return has ? SHRINK_ACCEPT : SHRINK_REFUSE;
}

static Program shrunk_to(const char *words) {
    Capabilities device = capabilities_unlimited();
    Program program =
        legal_program("buffer b 4096\nimage t r32ui 2d-array 64x64 layers=4 levels=4\n"
                      "view w texture-view t.level1.layer2 r32ui\n"
                      "gl0 copy w[8:16,8:16] -> b[64:96,8@128] via=get-image\n");
    assert_true(shrink(&program, &(ShrinkOptions){has_term, (void *)words, &device}));
    return program;
}

static void shrinking_keeps_only_the_layout_that_matters(void **state) {
    (void)state;
    Program plain = shrunk_to("get-image");
    assert_int_equal(plain.view_count, 0);
    assert_false(object_is_shaped(&plain.objects[1]));
    assert_int_equal(object_size(&plain.objects[1]), 16);
    program_free(&plain);
    Program viewed = shrunk_to("get-image+from-view+upper-level");
    assert_int_equal(viewed.view_count, 1);
    assert_int_equal(viewed.objects[1].layout.last_level, 1);
    assert_in_range(viewed.objects[1].width * viewed.objects[1].height, 2, 16);
    program_free(&viewed);
}

static void shrinking_keeps_only_the_layers_that_matter(void **state) {
    (void)state;
    Capabilities device = capabilities_unlimited();
    for (int deep = 0; deep < 2; deep++) {
        Program program = legal_program(
            "buffer b 16384\nimage t r32ui 3d 16x16x16\n"
            "gl0 copy t.layer3:12[2:10,1:9] -> b[64:96,8@128,9@1280] via=get-image\n");
        const char *words = deep ? "get-image+several-layers" : "get-image";
        assert_true(shrink(&program, &(ShrinkOptions){has_term, (void *)words, &device}));
        assert_int_equal(program.steps->source.more_layers > 0, deep);
        assert_int_equal(program.steps->source.layer, 0);
        assert_int_equal(region_size(&program, program.steps->source), 16);
        program_free(&program);
    }
}

static void merged_programs_keep_their_views(void **state) {
    (void)state;
    Capabilities device = capabilities_unlimited();
    Program program = legal_program("buffer b 64\nview w0 sub-buffer b[16:32]\ncl0 fill w0\n");
    Program earlier = legal_program("buffer b 64\nview w0 sub-buffer b[32:48]\ncl0 fill w0\n");
    assert_int_equal(concatenate_programs(&program, &earlier, &device), MERGE_DONE);
    for (uint32_t i = 0; i < 2; i++)
        assert_true(region_equal(region_in_object(&program, program.steps[i].target),
                                 (Region){1 - i, 32 - 16 * i, 0, 16, 1}));
    program_free(&program);
    program_free(&earlier);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_and_layers_have_their_own_bytes),
        cmocka_unit_test(a_view_has_the_bytes_of_its_object),
        cmocka_unit_test(each_api_has_its_own_parts),
        cmocka_unit_test(a_flag_takes_steps_away),
        cmocka_unit_test(rows_leave_their_padding_alone),
        cmocka_unit_test(an_operand_can_have_several_layers),
        cmocka_unit_test(offsets_and_indices_agree_across_layers),
        cmocka_unit_test(evidence_is_of_the_first_wrong_layer),
        cmocka_unit_test(some_steps_take_one_layer),
        cmocka_unit_test(shrinking_keeps_only_the_layers_that_matter),
        cmocka_unit_test(a_witness_reads_through_the_object),
        cmocka_unit_test(a_write_from_elsewhere_needs_every_name_bound),
        cmocka_unit_test(mistakes_are_refused_with_their_cause),
        cmocka_unit_test(a_device_can_refuse_a_views_offset),
        cmocka_unit_test(the_generator_reaches_every_layout),
        cmocka_unit_test(shrinking_keeps_only_the_layout_that_matters),
        cmocka_unit_test(merged_programs_keep_their_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
