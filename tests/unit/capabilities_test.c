/* A program that a device cannot run is skipped with each unmet need and its line. */
#include "tests/unit/support.h"

static void note_need(void *context, uint32_t line, const char *need) {
    text_format(context, "%u: %s\n", line, need);
}

static void expect_needs_of(const char *body, const Capabilities *capabilities, const char *needs) {
    Program program = valid_program(body);
    Text text = {0};
    assert_int_equal(capabilities_suffice(capabilities, &program, note_need, &text), !*needs);
    assert_string_equal(text_string(&text), needs);
    text_free(&text);
    program_free(&program);
}

static void expect_needs(const Capabilities *capabilities, const char *needs) {
    expect_needs_of("timeline cl0\n"
                    "image t rg8 2d 8x9 bridge=gl-gl share=egl-image\n"
                    "buffer b 64 bridge=cuda-gl on=gl0,cu0\n"
                    "gl0 launch add b\n"
                    "gl0 signal f via=egl-fence\n",
                    capabilities, needs);
}

static void a_missing_api_matters_only_if_it_is_used(void **state) {
    (void)state;
    Capabilities capabilities =
        capabilities_restrict(capabilities_unlimited(), 1U << BRIDGE_GL_GL | 1U << BRIDGE_CUDA_GL);
    expect_needs(&capabilities, "");
    capabilities = capabilities_restrict(capabilities, 1U << BRIDGE_GL_GL);
    expect_needs(&capabilities, "4: CUDA\n4: the bridge cuda-gl\n");
}

static void every_unmet_need_is_listed(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    capabilities.apis[API_GL].max_image_side = 9;
    capabilities.apis[API_CUDA].max_buffer_size = capabilities.max_storage_size = 64;
    expect_needs(&capabilities, "");
    capabilities.apis[API_GL].max_image_side = 8;
    capabilities.apis[API_CUDA].max_buffer_size = capabilities.max_storage_size = 63;
    GlConfig *gl_config = &capabilities.gl_configs[PLATFORM_DEVICE][PROFILE_CORE];
    gl_config->formats = gl_config->shared_formats[BRIDGE_GL_GL] = 1;
    gl_config->abilities &= ~ABLE(EGL_FENCES);
    expect_needs(&capabilities, "3: rg8 images in OpenGL\n"
                                "3: an object as large as 't' in OpenGL\n"
                                "3: EGLImages of rg8 textures\n"
                                "4: an object as large as 'b' in CUDA\n"
                                "5: GL shader storage blocks of more than 63 bytes\n"
                                "6: EGL fences\n");
}

static void each_ability_is_asked_for_where_it_is_needed(void **state) {
    (void)state;
    static const struct {
        uint32_t line;
        const char *body;
    } users[ABILITY_COUNT] = {
        [ABILITY_EGL_FENCES] = {2, "gl0 signal f via=egl-fence\n"},
        [ABILITY_NATIVE_FENCES] = {2, "gl0 signal f via=native-fence\n"},
        [ABILITY_CLEAR_TEXTURE] = {3, "image t r8 2d 1x1\ngl0 fill t via=clear\n"},
        [ABILITY_COPY_IMAGE] = {3, "image t r8 2d 1x1\ngl0 copy t -> t\n"},
        [ABILITY_CL_GL_EVENT] = {3, "buffer b 4 bridge=cl-gl\ncl0 acquire b via=implicit\n"},
        [ABILITY_GL_SYNC_FROM_CL] = {4, "buffer b 4 bridge=cl-gl\ncl0 signal e\ngl0 wait e\n"},
        [ABILITY_CL_EVENT_FROM_EGL] =
            {4, "image t r8 2d 1x1 bridge=cl-egl\ngl0 signal f via=egl-fence\ncl0 wait f\n"},
        [ABILITY_EGL_SYNC_FROM_CL] =
            {4, "buffer b 4 bridge=cl-gl\ncl0 signal e\ngl0 wait e via=egl-host\n"},
        [ABILITY_WRITABLE_CL_EGL] =
            {3,
             "image t r8 2d 1x1 bridge=cl-egl access=read-only\nimage u r8 2d 1x1 bridge=cl-egl\n"},
        [ABILITY_CUDA_EVENT_FROM_EGL] =
            {4, "image t r8 2d 1x1 bridge=cuda-egl\ngl0 signal f via=egl-fence\ncu0 wait f\n"},
        [ABILITY_EGL_SYNC_FROM_CUDA] =
            {4, "image t r8 2d 1x1 bridge=cuda-egl\ncu0 signal e\ngl0 wait e\n"},
        [ABILITY_GL_SEMAPHORES] = {3, "buffer b 4 bridge=opaque-fd\ngl0 signal s via=semaphore\n"},
        [ABILITY_CL_IMPORT] = {2, "buffer b 4 bridge=opaque-fd on=cl0\n"},
        [ABILITY_CUDA_IMPORT] = {2, "buffer b 4 bridge=opaque-fd on=cu0\n"},
        [ABILITY_MAPPED_IMPORT] = {2, "buffer b 4 bridge=opaque-fd share=mapped\n"},
        [ABILITY_DMA_BUF_MMAP] =
            {4, "image t r8 2d 1x1 bridge=dma-buf\nhost fill t\nhost fill t via=mmap\n"},
        [ABILITY_CL_INT64] = {3, "buffer b 8\ncl0 launch add b type=i64\n"},
        [ABILITY_CL_FLOAT] = {3, "buffer b 8\ncl0 launch add b type=f32\n"},
        [ABILITY_READ_WRITE_IMAGES] = {3, "image t r8 2d 1x1\ncl0 launch add t via=read-write\n"},
        [ABILITY_OUT_OF_ORDER] = {2, "timeline cl0 order=any\ncl0 barrier\n"},
        [ABILITY_3D_WRITES] = {4,
                               "image t r8 3d 1x1x2\nimage u r8 3d 1x1x2\ncl0 launch add t -> u\n"},
        [ABILITY_GL_SHAPES] = {2, "image t r8 cube 1x1\n"},
        [ABILITY_CL_GL_LEVELS] = {2, "image t r8 2d 2x2 levels=2 bridge=cl-gl\n"},
        [ABILITY_IMAGE_TARGET] =
            {3, "image t r8 2d 1x1 bridge=gl-gl share=egl-image\ngl0 fill t via=image-target\n"},
        [ABILITY_COMPATIBILITY] = {0, "profile compatibility\ngl0 finish\n"},
        [ABILITY_CUDA_POOLS] = {3, "buffer b 8\ncu0 fill b via=recreate\n"},
        [ABILITY_GL_CONSUMER] = {3, "profile es\nstream s argb 1x1 from=cu0 to=gl0\nframe v s\n"},
    };
    for (Ability ability = ABILITY_NONE + 1; ability < ABILITY_COUNT; ability++) {
        Capabilities capabilities = capabilities_unlimited();
        EXPECT(users[ability].body, "no program needs %s", ability_phrases[ability]);
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            capabilities.gl_configs[PLATFORM_DEVICE][profile].abilities &=
                ~((AbilitySet)1 << ability);
        char *need = string_format("%u: %s\n", users[ability].line, ability_phrases[ability]);
        expect_needs_of(users[ability].body, &capabilities, need);
        capabilities.abilities = (AbilitySet)1 << ability;
        expect_needs_of(users[ability].body, &capabilities, "");
        free(need);
    }
}

static void an_image_target_needs_siblings_that_may_be_mutable(void **state) {
    (void)state;
    expect_invalid("image t r8 2d 1x1 bridge=gl-gl\ngl0 fill t via=image-target\n", 3,
                   "share=egl-image");
    expect_invalid(
        "profile es\nimage t r8 2d 1x1 bridge=gl-gl share=egl-image\ngl0 fill t via=image-target\n",
        4, "storage=mutable");
}

static void expect_platform(const char *body, const Capabilities *capabilities, Platform platform) {
    Program program = valid_program(body);
    assert_int_equal(capabilities_platform(capabilities, &program), platform);
    program_free(&program);
    expect_needs_of(body, capabilities, "");
}

static void all_of_a_program_runs_in_one_gl_config(void **state) {
    (void)state;
    Capabilities glx_only = device_number(DEVICE_COUNT - 1).capabilities;
    expect_platform("buffer b 4 bridge=cuda-gl\n", &glx_only, PLATFORM_DEVICE);
    expect_platform("buffer b 4 bridge=cuda-gl,cl-gl\n", &glx_only, PLATFORM_GLX);
    expect_needs_of(
        "buffer b 4 bridge=cl-gl\nbuffer c 4 bridge=opaque-fd\n", &glx_only,
        "2: the bridge cl-gl with this profile, on one GL platform with the rest of the program\n");
    expect_needs_of("profile es\ngl0 flush\n", &glx_only, "3: OpenGL ES 3.1\n");
}

static void each_way_of_using_an_image_has_its_own_formats(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    capabilities.gl_configs[PLATFORM_DEVICE][PROFILE_CORE].shared_formats[BRIDGE_DMA_BUF] = 0;
    capabilities.apis[API_CUDA].imported_formats = capabilities.read_write_formats = 0;
    expect_needs_of(
        "image t r8 2d 1x1 bridge=dma-buf\nimage u r8 2d 1x1 bridge=opaque-fd on=cu0\nimage v r8 "
        "2d 1x1 bridge=cuda-gl\nimage w r8 2d 1x1\ncl0 launch add w via=read-write\n",
        &capabilities,
        "2: r8 images on the bridge dma-buf\n3: r8 images in CUDA\n6: read_write images of r8 in "
        "OpenCL kernels\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_api_matters_only_if_it_is_used),
        cmocka_unit_test(every_unmet_need_is_listed),
        cmocka_unit_test(each_ability_is_asked_for_where_it_is_needed),
        cmocka_unit_test(an_image_target_needs_siblings_that_may_be_mutable),
        cmocka_unit_test(all_of_a_program_runs_in_one_gl_config),
        cmocka_unit_test(each_way_of_using_an_image_has_its_own_formats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
