/* A program that a device cannot run is skipped with each unmet need and its line. */
#include "tests/unit/support.h"

static void note_need(void *context, uint32_t line, const char *need) {
    text_format(context, "%u: %s\n", line, need);
}

static void expect_needs(const Capabilities *capabilities, const char *needs) {
    Program program = legal_program("timeline cl0\n"
                                    "image t rg8 2d 8x9 bridge=gl-gl share=egl-image\n"
                                    "buffer b 64 bridge=cuda-gl on=gl0,cu0\n"
                                    "gl0 launch add b\n"
                                    "gl0 signal f via=egl-fence\n");
    Text text = {0};
    assert_int_equal(capabilities_suffice(capabilities, &program, note_need, &text), !*needs);
    assert_string_equal(text_string(&text), needs);
    text_free(&text);
    program_free(&program);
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
    Flavour *flavour = &capabilities.flavours[PLATFORM_DEVICE][PROFILE_CORE];
    flavour->formats = flavour->shared_formats[BRIDGE_GL_GL] = 1;
    flavour->abilities &= ~ABLE(EGL_FENCES);
    expect_needs(&capabilities, "3: rg8 images in OpenGL\n"
                                "3: an object as large as 't' in OpenGL\n"
                                "3: EGLImages of rg8 textures\n"
                                "4: an object as large as 'b' in CUDA\n"
                                "5: GL shader storage blocks of more than 63 bytes\n"
                                "6: EGL fences\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_api_matters_only_if_it_is_used),
        cmocka_unit_test(every_unmet_need_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
